import type { Tool } from "ai";
import * as z from "zod";

const reason = z.object({ reason: z.string().min(1).max(1000).describe("A summary for the person who takes over.") });

export const handOff = (notify: (reason: string) => Promise<void>): Tool => ({
  title: "Hand off",
  description: "Calls a person on the team into this conversation. Use it when asked for one, or when you cannot help.",
  inputSchema: reason,
  // Its post is keyed, so running it again notifies nobody twice.
  metadata: { readOnly: true },
  execute: (input: z.infer<typeof reason>) => notify(input.reason).then(() => "They have been notified."),
});
