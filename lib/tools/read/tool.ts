import type { Tool } from "ai";
import type { Scope } from "../scope.ts";
import { readInput } from "./input.ts";

export const readConversation = (scope: Scope): Tool => ({
  title: "Read the conversation",
  description: "Reads a whole thread, or a channel with its threads. Follow `cursor` for more.",
  inputSchema: readInput,
  metadata: { readOnly: true },
  execute: async (input: unknown) => (await import("./read.ts")).read(readInput.parse(input), scope),
});
