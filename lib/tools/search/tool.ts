import type { Tool } from "ai";
import type { Scope } from "../scope.ts";
import { searchInput } from "./input.ts";

export const searchHistory = (scope: Scope): Tool => ({
  title: "Search history",
  description: "Searches earlier conversations, newest first.",
  inputSchema: searchInput,
  metadata: { readOnly: true },
  async execute(input: unknown, { context }) {
    const { search } = await import("./search.ts");
    const { idempotencyKey } = context as { idempotencyKey: string };
    return search(searchInput.parse(input), scope, idempotencyKey);
  },
});
