import type { Pauses } from "../../lib/store/pauses.ts";
import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { segment, withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";

export default command({
  args: {
    tool: { type: "string", valueHint: "name", description: "One tool, in place of all turns" },
    undo: { type: "boolean", description: "End that pause" },
    status: { type: "boolean", description: "Only show what is paused" },
    ...OPERATOR_ARGS,
  },
  examples: ["--url https://bot.example.com", "--tool refund", "--tool refund --undo", "--status"],
  async run(args) {
    const { tool, undo, status } = args;
    if (status && (tool || undo)) throw new CommandError("--status goes with neither --tool nor --undo.", "usage");
    const path = status ? "/pauses" : `/pauses/${tool ? `tools/${segment(tool)}` : "turns"}`;
    const method = status ? "GET" : undo ? "DELETE" : "PUT";
    const data = await withApi(args, (api) => api.json<Pauses & { warning?: string }>(method, path));
    const turns = data.turns ? "All turns are paused. End that with: threadline pause --undo" : "Turns are running.";
    const tools = data.tools.length ? `Paused tools: ${data.tools.join(", ")}` : "No tool is paused.";
    return { data, text: [turns, tools, data.warning].filter(Boolean).join("\n") };
  },
});
