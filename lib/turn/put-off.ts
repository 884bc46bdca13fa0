import type { Settings } from "../config/settings.ts";
import { ModelError } from "../model/error.ts";
import { mustWait } from "../policy/hold.ts";
import { TAKING_LONGER } from "../reply/notices.ts";
import { Busy, HOLD_MS } from "../support/limiter.ts";
import type { Turn } from "./claim.ts";
import type { Outcome } from "./outcome.ts";

const SHORTEST_MS = 1000;
const LONGEST_MS = 15_000;
/** The instance's own queue is sure to move. */
const PATIENCE_WITH_INSTANCE_MS = 3_600_000;
/** From the first `Doubt` on, so that an outage before it does not use this up. */
const PATIENCE_WITH_PROMPT_MS = 15_000;
/** A shorter wait is not worth a message. */
const TELL_AFTER_MS = HOLD_MS / 2;

export interface PutOffParts {
  settings: Pick<Settings, "maxWaitMs" | "userName">;
}

/** The provider answers other prompts, so it is unlikely to change its mind about this one. */
class Doubt extends Busy {}

function busyOf(error: unknown): Busy | undefined {
  if (error instanceof Busy) return error;
  if (mustWait(error)) return new Busy("budget", error);
  return error instanceof ModelError && error.mayPass ? new Doubt("model", error) : undefined;
}

function timesOf({ settings }: PutOffParts, { claim, journal }: Turn, busy: Busy) {
  const { waiting } = journal.state;
  const ageMs = claim.turn.ageMs + Math.round(performance.now() - claim.askedAt);
  const sinceAgeMs = waiting?.sinceAgeMs ?? ageMs;
  const waitedMs = ageMs - sinceAgeMs;
  const patienceMs =
    busy.code === "instance" ? PATIENCE_WITH_INSTANCE_MS : Math.min(settings.maxWaitMs, busy.patienceMs ?? Infinity);
  const doubtedAtAgeMs = busy instanceof Doubt ? (waiting?.doubtedAtAgeMs ?? ageMs) : undefined;
  const endsAtAgeMs = Math.min(sinceAgeMs + patienceMs, (doubtedAtAgeMs ?? Infinity) + PATIENCE_WITH_PROMPT_MS);
  return { ageMs, sinceAgeMs, doubtedAtAgeMs, waitedMs, leftMs: endsAtAgeMs - ageMs };
}

/** Whether `putOff` will still agree to wait a moment from now. */
export const hasTimeFor = (parts: PutOffParts, turn: Turn, busy: Busy): boolean =>
  timesOf(parts, turn, busy).leftMs > busy.retryAfterMs + SHORTEST_MS;

/** An outcome that leaves the turn to a later attempt, if what is in its way will pass and there is time left to wait. */
export function putOff(parts: PutOffParts, turn: Turn, error: unknown): Outcome | undefined {
  const busy = busyOf(error);
  if (!busy) return undefined;
  const { journal, question } = turn;
  const { run } = journal.state;
  const { ageMs, sinceAgeMs, doubtedAtAgeMs, waitedMs, leftMs } = timesOf(parts, turn, busy);
  if (leftMs <= busy.retryAfterMs) return undefined;

  journal.noteWaiting({ sinceAgeMs, doubtedAtAgeMs, cause: busy.code, limit: busy.limit });
  // A quarter of the wait so far, so that a long outage is not hammered and a short one ends soon.
  const backoffMs = Math.min(LONGEST_MS, Math.max(SHORTEST_MS, waitedMs / 4));
  const ms = Math.ceil(Math.min(leftMs, Math.max(busy.retryAfterMs, backoffMs) + (Math.random() * backoffMs) / 2));
  const isAwaited =
    !question.author.isBot && !question.proactive && (run ? !run.maySkip : question.kind !== "subscribed");
  const note = isAwaited && ageMs + ms > TELL_AFTER_MS ? TAKING_LONGER[busy.code](parts.settings.userName) : undefined;
  return { status: "waiting", hideQuestion: false, putOff: { ms, note, why: busy } };
}
