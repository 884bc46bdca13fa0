import type { ToolSet } from "ai";
import { triggerOf } from "../contract/trigger.ts";
import { factInput, forget, forgetInput, remember } from "./facts.ts";
import { lookUpPerson } from "./person.ts";
import { readInput } from "./read/input.ts";
import { readConversation } from "./read/tool.ts";
import { scheduleInput } from "./schedule.ts";
import type { Scope } from "./scope.ts";
import { searchInput } from "./search/input.ts";
import { searchHistory } from "./search/tool.ts";

export const memoryTools = (scope: Scope): ToolSet => ({
  // One event's body could plant a fact for all later ones, which no person could list or delete.
  ...(!triggerOf(scope.question.author) && { remember: remember(scope), forget: forget(scope) }),
  search_history: searchHistory(scope),
  ...(scope.adapter.history?.read && { read_conversation: readConversation(scope) }),
  ...(scope.sharesWorkspace && scope.adapter.directory?.people && { look_up_person: lookUpPerson(scope) }),
});

/** Of the tools that nearly every prompt has. */
export const USUAL_SCHEMAS = [factInput, forgetInput, searchInput, readInput, scheduleInput];

/**
 * Whether later prompts get what a tool returned. These return people's words, or keep them, and a copy would outlast
 * an edit, a deletion or a `forget`. The last two only lead to other tools and results.
 */
export const isRemembered = (toolName: string): boolean =>
  ![
    "remember",
    "forget",
    "search_history",
    "read_conversation",
    "look_up_person",
    "read_attachment",
    "search_tools",
    "read_result",
  ].includes(toolName);
