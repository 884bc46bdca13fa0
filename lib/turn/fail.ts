import { ModelError } from "../model/error.ts";
import { RequestContext } from "../contract/request-context.ts";
import { labelOf } from "../support/label.ts";
import { Halt } from "../policy/halt.ts";
import { type Content, toContent } from "../reply/content.ts";
import { clip } from "../support/text.ts";
import { within } from "../support/time.ts";
import { REASONS, WHY } from "../reply/notices.ts";
import { endEarly } from "./outcome.ts";
import { halt } from "./decide/screen.ts";
import type { Turn } from "./claim.ts";

const FORMAT_ERROR_WITHIN_MS = 5000;
const MAX_REASON_CHARS = 600;

type Failure = "model" | "fault" | "interrupted" | "stale";

async function reasonFor(turn: Turn, reason: Failure, error: Error): Promise<Content> {
  const { bot, channel, claim, journal, log } = turn;
  const { reference } = claim.turn;
  const { handoff, run } = journal.state;
  if (channel.formatError) {
    try {
      const requestContext = new RequestContext(run?.paused?.requestContext ?? handoff?.requestContext);
      const formatting = Promise.resolve(channel.formatError(Object.assign(error, { reference }), { requestContext }));
      const content = toContent(await within(FORMAT_ERROR_WITHIN_MS, "formatError", formatting));
      if (content.text.trim()) return content;
    } catch (failure) {
      log.error("formatError failed, so the default sentence is used", { error: failure });
    }
  }
  return { text: REASONS[reason](bot.userName, reference) };
}

/** Of a private conversation the operator learns no words, not even the provider's. */
function whyOf({ bot }: Turn, failure: Failure, error: Error, isPublic: boolean): string {
  if (failure !== "model" || !(error instanceof ModelError)) return WHY[failure](labelOf(error));
  const reason = isPublic ? clip(error.reason(bot.blankSecrets), MAX_REASON_CHARS) : undefined;
  return WHY.model([error.model, labelOf(error)].filter(Boolean).join(", "), reason);
}

/** Ends the turn with a visible reason. */
export async function fail(turn: Turn, failure: Failure, cause: unknown): Promise<void> {
  turn.signal.throwIfAborted();
  if (cause instanceof Halt) return halt(turn, cause.obstacle);
  const error = cause instanceof Error ? cause : new Error(String(cause));
  const isPublic =
    error instanceof ModelError && !(await turn.bot.observer.isPrivate(turn.channel.name, turn.question));
  turn.log.error("The turn failed", { reason: failure, error, isPublic });
  const content = await reasonFor(turn, failure, error);
  // A message that the provider refuses would otherwise fail every later turn of its thread.
  const hideQuestion =
    failure === "stale" || failure === "fault" || (error instanceof ModelError && error.refusedPrompt);
  endEarly(turn, content, {
    status: "failed",
    reason: whyOf(turn, failure, error, isPublic),
    hideQuestion,
  });
}
