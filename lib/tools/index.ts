import type { ToolSet } from "ai";
import { forget, remember } from "./facts.ts";
import { searchKnowledge } from "./knowledge/tool.ts";
import { readConversation } from "./read.ts";
import { searchHistory } from "./search/tool.ts";

export const memoryTools = (has: { memory: boolean; reading: boolean; knowledge: boolean }): ToolSet => ({
  ...(has.memory && { remember, forget, search_history: searchHistory }),
  ...(has.memory && has.reading && { read_conversation: readConversation }),
  ...(has.knowledge && { search_knowledge: searchKnowledge }),
});

/**
 * Whether later prompts get what a tool returned. These return people's words, or keep them, and a copy would outlast
 * an edit, a deletion or a `forget`. The last two only lead to other tools and results.
 */
export const isRemembered = (toolName: string): boolean =>
  !["remember", "forget", "search_history", "read_conversation", "search_tools", "read_result"].includes(toolName);
