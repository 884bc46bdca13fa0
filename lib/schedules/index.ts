import type { ToolSet } from "ai";
import type { BotParts } from "../config/bot.ts";
import { decide } from "../turns/outcome.ts";
import type { Turn } from "../turns/turn.ts";

export interface Schedules {
  toolsFor(turn: Turn): ToolSet | undefined;
  /** Decides the turn of a message that has `proactive.post`. */
  post(turn: Turn): void;
}

function post(turn: Turn): void {
  const text = turn.question.proactive?.post ?? "";
  turn.delivery.set("post", { text }, true);
  decide(turn, { status: "answered", answer: text, hideQuestion: true });
}

export function createSchedules(_parts: BotParts): Schedules {
  return { toolsFor: () => undefined, post };
}
