import type { ToolSet } from "ai";
import type { BotParts } from "../config/bot.ts";
import type { Turn } from "../turns/turn.ts";

export interface Schedules {
  toolsFor(turn: Turn): ToolSet | undefined;
  /** Decides the turn of a message that has `proactive.post`. */
  post(turn: Turn): void;
}

export function createSchedules(_parts: BotParts): Schedules {
  return { toolsFor: () => undefined, post() {} };
}
