import type { Tool } from "ai";
import * as z from "zod";
import type { ToolCaller } from "../../lib/contract/adapter.ts";
import type { Web } from "../../web/server/context.ts";

const inputSchema = z.object({
  action: z.enum(["list", "add", "complete", "reopen", "remove"]),
  text: z.string().trim().min(1).max(500).optional().describe("For add"),
  id: z.string().max(100).optional().describe("For complete, reopen and remove"),
});

export const todoTool = (open: () => Promise<Web>): Tool => ({
  title: "To-do list",
  description: "Reads or changes this channel's to-do list, which people see and change too. Returns the list.",
  inputSchema,
  // An item is named after its call, so running a call again changes nothing.
  metadata: { readOnly: true },
  async execute({ action, text, id }: z.infer<typeof inputSchema>, { context }) {
    const { thread, requester, idempotencyKey } = context as ToolCaller;
    const { channels, todos, news } = await open();
    const key = channels.keyOf(thread.workspaceId, thread.channelId);
    if (action === "list") return todos.list(key);
    if (action === "add" ? !text : !id) throw new Error(`${action} needs ${action === "add" ? "text" : "id"}.`);
    const result =
      action === "remove"
        ? await todos.remove(key, id ?? "")
        : action === "add"
          ? await todos.put(key, idempotencyKey, requester.userId, { text })
          : await todos.put(key, id ?? "", requester.userId, { done: action === "complete" });
    if (result === "missing") throw new Error("There is no item with that id.");
    if (result === "full") throw new Error("The list is full. Remove an item first.");
    await news.tell(key, { type: "changed" });
    return todos.list(key);
  },
});
