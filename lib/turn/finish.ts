import type { Readied } from "../agent/ready.ts";
import { type SummaryParts, summariseIfDue } from "../agent/summarise.ts";
import type { Settings } from "../config/settings.ts";
import { type Alerts, type Host, type Log, OutOfTime } from "../contract/host.ts";
import { Postponed, Undeliverable } from "../reply/delivery.ts";
import { showSeen } from "../reply/seen.ts";
import type { Claim } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { backoffMs, retrying, within } from "../support/time.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { Handover, type Turn } from "./claim.ts";
import { aftermath, endingOf, type TurnEnding, type Unshown, withEffects } from "./ending.ts";
import type { Outcome } from "./outcome.ts";
import { Timeline } from "./timeline.ts";

export const GIVE_UP_AFTER_MS = 24 * 3_600_000;
const FINISH_TRIES = 12;
const LAST_CALL_WITHIN_MS = 2000;
const CLEAR_WITHIN_MS = 1000;
const SHOW_DELAY_WITHIN_MS = 3000;

export type FinishParts = SummaryParts & {
  settings: Pick<Settings, "requestTtlMs">;
  store: Pick<Store, "finish">;
  alerts: Alerts;
};

/** A quarter of the turn's age, so that a long outage is not hammered and a short one ends soon. */
export const postponementMs = (claim: Claim) => Math.round(Math.min(300_000, Math.max(15_000, claim.turn.ageMs / 4)));

function alertOf({ conversation, turn }: Claim, { status, reason, timeline }: TurnEnding): string {
  const where = `in ${conversation.adapter}:${conversation.channelId} (Reference: ${turn.reference}).`;
  if (status === "undeliverable") return `A reply could not be delivered ${where} ${reason}`;
  const last = timeline.events.findLast(({ kind }) => kind === "model");
  return `A turn failed ${where}${last?.error ? ` Its last model call gave: ${last.error}.` : ""}`;
}

/** One fenced call stores the ending, settles the budget and claims the messages that wait. */
async function storeEnding(
  parts: FinishParts,
  claim: Claim,
  ending: TurnEnding,
  host: Host,
  log: Log,
  answeredBy?: Readied,
) {
  const { status, timeline } = ending;
  const { inputTokens, outputTokens, cachedTokens = 0 } = timeline;
  const owner = crypto.randomUUID();
  const waitMs = (error: unknown, failures: number) => {
    if (failures === FINISH_TRIES) return undefined;
    log.warn("The turn's end was not stored", { error });
    return backoffMs(failures);
  };
  const next = await retrying(() => parts.store.finish(claim, withEffects(claim, ending), owner), waitMs, host.signal);
  const ms = Math.round(performance.now() - claim.askedAt);
  log.info("The turn ended", { status, ms, inputTokens, outputTokens, cachedTokens });
  if (status === "failed" || status === "undeliverable") parts.alerts.send(status, alertOf(claim, ending), host);
  summariseIfDue(parts, claim, ending, answeredBy, host, log);
  return next;
}

/** Takes away what says that its messages wait. It comes before the turn's end is stored, so a successor does it again. */
export async function clearSigns({ claim, platform, host, log }: Turn): Promise<void> {
  const clearing = claim.messages.flatMap((message) => [
    ...(message.hasSign && !message.isDeleted ? [showSeen(platform, message, false, log, host)] : []),
    // A command that has joined the turn is answered in the turn's place, and would go on "thinking" in its own.
    ...(message.correction ? [platform.adapter.lifecycle?.dismiss?.(message.place).catch(() => {})] : []),
  ]);
  if (!clearing.length) return;
  const cleared = Promise.all(clearing);
  host.waitUntil(cleared);
  await within(CLEAR_WITHIN_MS, "Clearing signs", cleared).catch(() => {});
}

/** Step 4. Ends a turn whose reply is delivered, or never will be. Returns the lane's next claim. */
export async function finish(
  parts: FinishParts,
  turn: Turn,
  outcome: Outcome | undefined,
  failure?: Unshown,
): Promise<Claim | undefined> {
  const { claim, platform, delivery, journal, timeline, host, log } = turn;
  if (failure) log.error("The reply is undeliverable", { error: failure });
  if (delivery.wasRefused) log.error("The platform refused the reply's text, so a notice was shown instead");
  const ending = endingOf(turn, failure, parts.settings.requestTtlMs);
  timeline.end(ending.status);
  const next = await storeEnding(parts, claim, ending, host, log, outcome?.answeredBy).finally(() => journal.cancel());
  const touched = ending.run?.requests ?? [];
  const isWaiting =
    touched.some(({ status }) => status === "open") ||
    claim.openRequests.some(({ id }) => !touched.some((request) => request.id === id));
  const wasWaiting = claim.openRequests.length > 0;
  const telling = platform.adapter.lifecycle?.ended?.(delivery.place, {
    question: turn.question,
    isWaiting,
    wasWaiting,
  });
  if (telling) host.waitUntil(telling);
  return next;
}

async function release(
  { journal, delivery, timeline, host }: Turn,
  why: Error,
  releaseMs: number,
  { blameless = true, yields = false } = {},
): Promise<undefined> {
  // A successor writes at once after a release, so no call of ours may still be under way.
  await within(LAST_CALL_WITHIN_MS, "The last platform call", delivery.idle()).catch(async (error: unknown) => {
    // The lease is left to lapse instead, which is no fault of the turn's.
    await journal.release({ blameless });
    throw error;
  });
  timeline.release(why);
  const isWanted = await journal.release({ releaseMs, blameless, yields });
  await host.wakeIn(isWanted && yields ? 0 : releaseMs);
}

/** Leaves a turn that must wait to a later attempt. Meanwhile it holds no process, and clicks and stops reach it. */
export async function stepAside(
  turn: Turn,
  { ms, why }: NonNullable<Outcome["putOff"]>,
  caughtUp: Promise<void>,
): Promise<undefined> {
  const { delivery, log, signal } = turn;
  log.warn("The turn is put off", { ms, reason: why.message, error: why.cause });
  // A platform that is failing too gets the rest from the next attempt.
  await within(SHOW_DELAY_WITHIN_MS, "Showing the delay", Promise.all([delivery.rest(), caughtUp])).catch(() => {});
  signal.throwIfAborted();
  turn.abort(why);
  delivery.abandon();
  return release(turn, why, ms, { yields: true });
}

/** For an attempt that broke off: leaves the turn to a later one, or ends it if that would be of no use. */
export async function breakOff(
  parts: FinishParts,
  turn: Turn,
  outcome: Outcome | undefined,
  error: unknown,
): Promise<Claim | undefined> {
  const { claim, delivery, journal, log } = turn;
  delivery.abandon();
  if (error instanceof Handover) return release(turn, error, 0);
  // Unless it made progress, this attempt counts, or a step that always outlasts the limit would run for ever.
  if (error instanceof OutOfTime) return release(turn, error, 0, { blameless: Boolean(journal.state.outcome) });
  if (error instanceof Postponed && claim.turn.ageMs < GIVE_UP_AFTER_MS) {
    log.warn("Delivery is put off", { error });
    return release(turn, error, Math.max(Math.ceil(error.retryAfterMs), postponementMs(claim)));
  }
  if (error instanceof Undeliverable || error instanceof Postponed) return finish(parts, turn, outcome, error);
  throw error;
}

/** Ends a turn that cannot even give a reason. */
export function giveUp(
  parts: FinishParts,
  claim: Claim,
  reason: string,
  host: Host,
  log: Log,
): Promise<Claim | undefined> {
  log.error("The reply is undeliverable", { attempts: claim.turn.attempts });
  const saved: Partial<Checkpoint> = claim.turn.checkpoint ?? {};
  const timeline = new Timeline(claim, saved.timeline);
  const status = "undeliverable";
  timeline.end(status);
  const rest = { timeline: timeline.saved, spend: saved.spend, ...aftermath(saved, false) };
  return storeEnding(parts, claim, { status, reason, hideQuestion: true, shownIds: [], ...rest }, host, log);
}
