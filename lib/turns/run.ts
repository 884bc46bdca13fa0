import type { Bot } from "../config/bot.ts";
import { type Host, type Log, OutOfTime } from "../contract/host.ts";
import { Postponed, Undeliverable } from "../reply/delivery.ts";
import type { Claim, Ending } from "../store/records.ts";
import { withFields } from "../support/log.ts";
import { backoffMs, onAbort, sleep, unlessAborted, within } from "../support/time.ts";
import { LeaseLost, laneKey } from "./lease.ts";
import { learnName, named } from "./names.ts";
import { runEnding } from "./requests.ts";
import { MAX_ATTEMPTS, respond } from "./respond.ts";
import { summariseIfDue } from "./summarise.ts";
import { catchUp } from "./thread-context.ts";
import { Handover, openTurn, type Turn } from "./turn.ts";

const GIVE_UP_AFTER_MS = 24 * 3_600_000;
const FINISH_TRIES = 12;
const LAST_CALL_WITHIN_MS = 2000;

const ENDED = new Error("The turn has ended");

/** A quarter of the turn's age, so that a long outage is not hammered and a short one ends soon. */
const postponementMs = (claim: Claim) => Math.round(Math.min(300_000, Math.max(15_000, claim.turn.ageMs / 4)));

function endingOf(turn: Turn, isDelivered: boolean): Ending {
  const { journal, delivery, question } = turn;
  const { outcome, handoff, context, changes, files, spend } = journal.state;
  const isShown = isDelivered && !delivery.wasRefused;
  return {
    status: isDelivered ? (isShown && outcome?.status) || "failed" : "undeliverable",
    answer: isShown ? outcome?.answer : undefined,
    hideQuestion: outcome?.hideQuestion ?? true,
    questionText: handoff?.text,
    author: named(turn, question.author),
    context,
    changes,
    files,
    trace: outcome?.trace,
    reason: outcome?.reason,
    spend,
    run: runEnding(turn, isShown && outcome?.status === "waiting"),
    shownIds: delivery.shownIds,
  };
}

async function finish(bot: Bot, claim: Claim, ending: Ending, host: Host, log: Log): Promise<Claim | undefined> {
  const owner = crypto.randomUUID();
  for (let tries = 1; ; tries++) {
    try {
      const next = await bot.store.finish(claim, ending, owner);
      log.info("The turn ended", { status: ending.status, ms: Math.round(performance.now() - claim.askedAt) });
      summariseIfDue(bot, claim, ending, host, log);
      return next;
    } catch (error) {
      if (tries === FINISH_TRIES) throw error;
      log.warn("The turn's end was not stored", { error });
      await sleep(backoffMs(tries), host.signal);
    }
  }
}

async function release(
  { journal, delivery }: Turn,
  host: Host,
  releaseMs: number,
  blameless = true,
): Promise<undefined> {
  // A successor writes at once after a release, so no call of ours may still be under way.
  await within(LAST_CALL_WITHIN_MS, "The last platform call", delivery.idle());
  await journal.release({ releaseMs, blameless });
  await host.wakeIn(releaseMs);
}

async function attempt(turn: Turn, host: Host): Promise<Claim | undefined> {
  const { bot, claim, delivery, journal, log, signal } = turn;
  let isDelivered = false;
  try {
    turn.mayGoOn();
    const responding = respond(turn);
    const caughtUp = catchUp(turn);
    setTimeout(() => void learnName(turn, turn.question.author));
    await responding;
    await delivery.close();
    await unlessAborted(caughtUp, signal);
    isDelivered = true;
  } catch (thrown) {
    const error = signal.aborted ? signal.reason : thrown;
    delivery.abandon();
    if (error instanceof Handover) return release(turn, host, 0);
    // Unless it made progress, this attempt counts, or a step that always outlasts the limit would run for ever.
    if (error instanceof OutOfTime) return release(turn, host, 0, Boolean(journal.state.outcome));
    if (error instanceof Postponed && claim.turn.ageMs < GIVE_UP_AFTER_MS) {
      log.warn("Delivery is put off", { error });
      return release(turn, host, Math.max(Math.ceil(error.retryAfterMs), postponementMs(claim)));
    }
    if (!(error instanceof Undeliverable || error instanceof Postponed)) throw error;
    log.error("The reply is undeliverable", { error });
  }
  if (delivery.wasRefused) log.error("The platform refused the reply's text, so a notice was shown instead");
  return finish(bot, claim, endingOf(turn, isDelivered), host, log).finally(() => journal.cancel());
}

async function runTurn(bot: Bot, claim: Claim, host: Host, log: Log, isContested: boolean): Promise<Claim | undefined> {
  const channel = bot.channels.get(claim.conversation.adapter);
  // Even the visible reason has had its attempts, so something in this turn kills the process.
  if (claim.turn.attempts > 2 * MAX_ATTEMPTS || (!channel && claim.turn.ageMs > GIVE_UP_AFTER_MS)) {
    log.error("The reply is undeliverable", { attempts: claim.turn.attempts });
    return finish(bot, claim, { status: "undeliverable", hideQuestion: true, shownIds: [] }, host, log);
  }
  if (!channel) {
    log.error("The turn's adapter is not configured here, so it is put off", { adapter: claim.conversation.adapter });
    await bot.store.save(claim, { releaseMs: postponementMs(claim), blameless: true });
    return undefined;
  }

  const turn = openTurn(bot, channel, claim, host, log, isContested);
  const stopWatching = onAbort(host.signal, (reason) =>
    turn.abort(reason instanceof OutOfTime ? reason : new Handover("The host is stopping")),
  );
  bot.ownLanes.set(laneKey(claim), turn.stop);
  try {
    return await attempt(turn, host);
  } finally {
    bot.ownLanes.delete(laneKey(claim));
    stopWatching();
    turn.abort(ENDED);
    turn.lease.stop();
    turn.journal.cancel();
    turn.delivery.abandon();
  }
}

/** Runs a claimed turn and those that wait behind it. It never rejects: what it leaves undone, a wake-up resumes. */
export async function runLane(bot: Bot, first: Claim, host: Host, isContested = false): Promise<void> {
  for (let claim: Claim | undefined = first; claim; ) {
    const log = withFields(bot.log, { reference: claim.turn.reference, conversation: claim.conversation.id });
    try {
      claim = await runTurn(bot, claim, host, log, isContested && claim === first);
    } catch (error) {
      log[error instanceof LeaseLost ? "warn" : "error"]("The turn stopped here and goes on elsewhere", { error });
      return;
    }
  }
}
