import type { Run } from "../store/run.ts";
import { RUN_VERSION } from "../agent/stored-run.ts";
import { clip } from "../support/text.ts";
import { pickAgent } from "./decide/addressing.ts";
import { named } from "./names.ts";
import type { Turn } from "./claim.ts";

const MAX_TRACED_QUESTION_CHARS = 2000;

/** A run for the turn's messages, whose words are `text`. */
export function newRun(turn: Turn, text: string): Run {
  const { claim, question } = turn;
  return {
    version: RUN_VERSION,
    id: claim.turn.reference,
    agent: pickAgent(turn).key,
    model: question.given?.model,
    requester: named(turn, question.author),
    asked: { id: claim.messages.at(-1)?.id ?? question.id, text: clip(text, MAX_TRACED_QUESTION_CHARS) },
    payer: question.standing?.payer,
    steps: [],
    usage: { inputTokens: 0, outputTokens: 0, lastInputTokens: 0 },
  };
}
