import type { Content } from "../contract/content.ts";
import { RequestContext } from "../contract/request-context.ts";
import { ModelError } from "../model/error.ts";
import { Halt } from "../policy/hold.ts";
import type { Privacy } from "../policy/privacy.ts";
import { toContent } from "../reply/content.ts";
import { REASONS, WHY } from "../reply/notices.ts";
import { labelOf } from "../support/label.ts";
import { Busy } from "../support/limiter.ts";
import type { Blank } from "../support/log.ts";
import { clip } from "../support/text.ts";
import { within } from "../support/time.ts";
import type { Turn } from "./claim.ts";
import { endingEarly, type Outcome } from "./outcome.ts";
import { type PutOffParts, putOff } from "./put-off.ts";
import { halted, type RefusalParts } from "./refusals.ts";

const FORMAT_ERROR_WITHIN_MS = 5000;
const MAX_REASON_CHARS = 600;

type Failure = "model" | "fault" | "interrupted" | "stale" | "overloaded";

export interface FailParts extends RefusalParts {
  settings: RefusalParts["settings"] & PutOffParts["settings"];
  privacy: Pick<Privacy, "isPrivate">;
  blankSecrets: Blank;
}

async function reasonFor(userName: string, turn: Turn, reason: Failure, error: Error): Promise<Content> {
  const { platform, claim, journal, log } = turn;
  const { reference } = claim.turn;
  const { handoff, run } = journal.state;
  if (platform.formatError) {
    try {
      const requestContext = new RequestContext(run?.paused?.requestContext ?? handoff?.requestContext);
      const formatting = Promise.resolve(platform.formatError(Object.assign(error, { reference }), { requestContext }));
      const content = toContent(await within(FORMAT_ERROR_WITHIN_MS, "formatError", formatting));
      if (content.text.trim()) return content;
    } catch (failure) {
      log.error("formatError failed, so the default sentence is used", { error: failure });
    }
  }
  // Spent credit or a wrong key would meet the next message too.
  const isTurnedAway = error instanceof ModelError && error.isAboutAccount && !error.isBusy;
  return { text: REASONS[isTurnedAway ? "turnedAway" : reason](userName, reference) };
}

/** Of a private conversation the operator learns no words, not even the provider's. */
function whyOf(blankSecrets: Blank, failure: Failure, error: Error, isPublic: boolean): string {
  if (failure === "model" && error instanceof Busy) return WHY.unavailable;
  if (failure !== "model" || !(error instanceof ModelError)) return WHY[failure](labelOf(error));
  const reason = isPublic ? clip(error.reason(blankSecrets), MAX_REASON_CHARS) : undefined;
  return WHY.model([error.model, labelOf(error)].filter(Boolean).join(", "), reason);
}

/** An outcome with a visible reason, unless waiting will help. It throws if the turn is aborted. */
export async function failed(parts: FailParts, turn: Turn, failure: Failure, cause: unknown): Promise<Outcome> {
  turn.signal.throwIfAborted();
  return putOff(parts, turn, cause) ?? withReason(parts, turn, ...behind(failure, cause));
}

/** What a wait that has lasted too long was for. */
function behind(failure: Failure, error: unknown): [Failure, unknown] {
  if (!(error instanceof Busy)) return [failure, error];
  return [error.code === "instance" ? "overloaded" : "model", error.cause ?? error];
}

async function withReason(parts: FailParts, turn: Turn, failure: Failure, cause: unknown): Promise<Outcome> {
  if (cause instanceof Halt) return halted(parts, turn, cause.obstacle);
  const error = cause instanceof Error ? cause : new Error(String(cause));
  const isPublic = error instanceof ModelError && !(await parts.privacy.isPrivate(turn.platform.name, turn.question));
  turn.log.error("The turn failed", { reason: failure, error, isPublic });
  const content = await reasonFor(parts.settings.userName, turn, failure, error);
  // A message that the provider refuses would otherwise fail every later turn of its thread.
  const hideQuestion =
    failure === "stale" || failure === "fault" || (error instanceof ModelError && error.refusedPrompt);
  return endingEarly(turn, content, {
    status: "failed",
    reason: whyOf(parts.blankSecrets, failure, error, isPublic),
    hideQuestion,
  });
}
