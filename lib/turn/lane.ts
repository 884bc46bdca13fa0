import { toolsInDoubt, toolsThatRan } from "../store/run.ts";
import type { Bot } from "../config/bot.ts";
import { fixOf } from "../contract/errors.ts";
import { type Host, type Log, OutOfTime } from "../contract/host.ts";
import { labelOf } from "../support/label.ts";
import { asOriginal } from "./redo.ts";
import { Timeline } from "./timeline.ts";
import { Postponed, Undeliverable } from "../reply/delivery.ts";
import type { Claim, Ending } from "../store/records.ts";
import type { SavedTimeline } from "../store/timeline.ts";
import { backoffMs, onAbort, retrying, unlessAborted, within } from "../support/time.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Readied } from "../agent/ready.ts";
import { LeaseLost, laneKey } from "./lease.ts";
import { learnName, named } from "./names.ts";
import { runEnding } from "./decide/requests.ts";
import { MAX_ATTEMPTS, respond } from "./decide.ts";
import { isWritten } from "../policy/admission.ts";
import { summariseIfDue } from "../agent/summarise.ts";
import { catchUp } from "./run/thread-context.ts";
import { Handover, openTurn, type Turn } from "./claim.ts";
import { turnLog } from "./turn-log.ts";

const GIVE_UP_AFTER_MS = 24 * 3_600_000;
/** The later ones run no model, tool or handler, so it is far likelier that they meet another's crash than cause one. */
const MAX_ATTEMPTS_WITH_REASON = 4 * MAX_ATTEMPTS;
const FINISH_TRIES = 12;
const LAST_CALL_WITHIN_MS = 2000;

const ENDED = new Error("The turn has ended");

const WHY = {
  refusedText: "The platform refused the reply's text in every form, so a notice was shown instead.",
  forbidden: (cause: unknown) =>
    `The platform would not take the reply (${labelOf(cause)}). ${fixOf(cause) ?? "Check that the bot is in the channel and may write there."}`,
  unavailable: (cause: unknown) => `The platform took no writes for 24 hours (${labelOf(cause)}).`,
  fatal: (attempts: number) => `The process ended during each of ${attempts} attempts, even those at giving a reason.`,
  noAdapter: (adapter: string) => `The adapter "${adapter}" has not been configured for 24 hours.`,
};

type Report = Ending & { timeline: SavedTimeline };

/** A quarter of the turn's age, so that a long outage is not hammered and a short one ends soon. */
const postponementMs = (claim: Claim) => Math.round(Math.min(300_000, Math.max(15_000, claim.turn.ageMs / 4)));

/** What the operator needs in order to send the answer again, or to judge whether the turn may run again. */
function aftermath({ outcome, run }: Partial<Checkpoint>, isShown: boolean) {
  const tools = run ? [...toolsThatRan(run), ...toolsInDoubt(run)] : [];
  return {
    unseenAnswer: !isShown && outcome?.status === "answered" ? outcome.answer : undefined,
    sideEffects: tools.length ? [...new Set(tools)] : undefined,
  };
}

function endingOf(turn: Turn, failure: Undeliverable | Postponed | undefined): Report {
  const { journal, delivery, question, timeline } = turn;
  const isDelivered = !failure;
  const whyUnseen = failure
    ? WHY[failure instanceof Postponed ? "unavailable" : "forbidden"](failure.cause)
    : WHY.refusedText;
  const { outcome, handoff, context, changes, files, spend, streamed } = journal.state;
  const answer = [...Object.values(streamed ?? {}), outcome?.answer].filter(Boolean).join("\n\n") || undefined;
  const isShown = isDelivered && !delivery.wasRefused;
  return {
    status: isDelivered ? (isShown && outcome?.status) || "failed" : "undeliverable",
    answer: isShown ? answer : undefined,
    results: outcome?.results,
    hideQuestion: !streamed && (outcome?.hideQuestion ?? true),
    questionText: handoff?.text,
    author: named(turn, question.author),
    context,
    changes,
    files,
    trace: outcome?.trace,
    reason: isShown ? outcome?.reason : whyUnseen,
    timeline: timeline.saved,
    ...aftermath(journal.state, isShown),
    spend,
    run: runEnding(turn, isShown && outcome?.status === "waiting"),
    shownIds: delivery.shownIds,
  };
}

function alertOf({ conversation, turn }: Claim, { status, reason, timeline }: Report): string {
  const where = `in ${conversation.adapter}:${conversation.channelId} (Reference: ${turn.reference}).`;
  if (status === "undeliverable") return `A reply could not be delivered ${where} ${reason}`;
  const last = timeline.events.findLast(({ kind }) => kind === "model");
  return `A turn failed ${where}${last?.error ? ` Its last model call gave: ${last.error}.` : ""}`;
}

/** What the ending means for the conversation and its messages. */
function withEffects({ messages: [first] }: Claim, ending: Ending): Ending {
  // Someone who was refused has not joined the conversation.
  const hasJoined = isWritten(first) && ending.status !== "refused";
  return {
    ...ending,
    hideQuestion: ending.hideQuestion || !hasJoined,
    speaker: hasJoined && !first.author.isBot ? first.author.userId : undefined,
    countsBotTurn: hasJoined && Boolean(first.author.isBot),
    servesStops: ending.status === "stopped",
    // A resent answer is stored as this turn's own, where its deletion finds it.
    dropsPost: first.redo?.action === "resend",
  };
}

async function finish(
  bot: Bot,
  claim: Claim,
  ending: Report,
  host: Host,
  log: Log,
  answeredBy?: Readied,
): Promise<Claim | undefined> {
  const { status, timeline } = ending;
  const { inputTokens, outputTokens, cachedTokens = 0 } = timeline;
  const owner = crypto.randomUUID();
  const waitMs = (error: unknown, failures: number) => {
    if (failures === FINISH_TRIES) return undefined;
    log.warn("The turn's end was not stored", { error });
    return backoffMs(failures);
  };
  const next = await retrying(() => bot.store.finish(claim, withEffects(claim, ending), owner), waitMs, host.signal);
  const ms = Math.round(performance.now() - claim.askedAt);
  log.info("The turn ended", { status, ms, inputTokens, outputTokens, cachedTokens });
  if (status === "failed" || status === "undeliverable") bot.observer.alert(status, alertOf(claim, ending), host);
  summariseIfDue(bot, claim, ending, answeredBy, host, log);
  return next;
}

async function release(
  { journal, delivery, timeline }: Turn,
  host: Host,
  why: Error,
  releaseMs: number,
  blameless = true,
): Promise<undefined> {
  // A successor writes at once after a release, so no call of ours may still be under way.
  await within(LAST_CALL_WITHIN_MS, "The last platform call", delivery.idle()).catch(async (error: unknown) => {
    // The lease is left to lapse instead, which is no fault of the turn's.
    await journal.release({ blameless });
    throw error;
  });
  timeline.release(why);
  await journal.release({ releaseMs, blameless });
  await host.wakeIn(releaseMs);
}

async function attempt(turn: Turn, host: Host): Promise<Claim | undefined> {
  const { bot, claim, delivery, journal, log, signal } = turn;
  let failure: Undeliverable | Postponed | undefined;
  try {
    turn.mayGoOn();
    const responding = respond(turn);
    const caughtUp = catchUp(turn);
    setTimeout(() => void learnName(turn, turn.question.author));
    await responding;
    await delivery.close();
    await unlessAborted(caughtUp, signal);
  } catch (thrown) {
    const error = signal.aborted ? signal.reason : thrown;
    delivery.abandon();
    if (error instanceof Handover) return release(turn, host, error, 0);
    // Unless it made progress, this attempt counts, or a step that always outlasts the limit would run for ever.
    if (error instanceof OutOfTime) return release(turn, host, error, 0, Boolean(journal.state.outcome));
    if (error instanceof Postponed && claim.turn.ageMs < GIVE_UP_AFTER_MS) {
      log.warn("Delivery is put off", { error });
      return release(turn, host, error, Math.max(Math.ceil(error.retryAfterMs), postponementMs(claim)));
    }
    if (!(error instanceof Undeliverable || error instanceof Postponed)) throw error;
    log.error("The reply is undeliverable", { error });
    failure = error;
  }
  if (delivery.wasRefused) log.error("The platform refused the reply's text, so a notice was shown instead");
  const ending = endingOf(turn, failure);
  turn.timeline.end(ending.status);
  const next = await finish(bot, claim, ending, host, log, turn.answeredBy).finally(() => journal.cancel());
  const telling = turn.channel.adapter.lifecycle?.ended?.(delivery.place);
  if (telling) host.waitUntil(telling);
  return next;
}

/** Ends a turn that cannot even give a reason. */
function giveUp(bot: Bot, claim: Claim, reason: string, host: Host, log: Log): Promise<Claim | undefined> {
  log.error("The reply is undeliverable", { attempts: claim.turn.attempts });
  const saved: Partial<Checkpoint> = claim.turn.checkpoint ?? {};
  const timeline = new Timeline(claim, saved.timeline);
  const status = "undeliverable";
  timeline.end(status);
  const rest = { timeline: timeline.saved, spend: saved.spend, ...aftermath(saved, false) };
  return finish(bot, claim, { status, reason, hideQuestion: true, shownIds: [], ...rest }, host, log);
}

async function runTurn(bot: Bot, claim: Claim, host: Host, log: Log, isContested: boolean): Promise<Claim | undefined> {
  const channel = bot.channels.get(claim.conversation.adapter);
  // Even the visible reason has had its attempts, so something in this turn kills the process.
  if (claim.turn.attempts > MAX_ATTEMPTS_WITH_REASON)
    return giveUp(bot, claim, WHY.fatal(claim.turn.attempts - 1), host, log);
  if (!channel) {
    if (claim.turn.ageMs > GIVE_UP_AFTER_MS)
      return giveUp(bot, claim, WHY.noAdapter(claim.conversation.adapter), host, log);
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
    return await turn.timeline.within(() => attempt(turn, host));
  } catch (error) {
    turn.timeline.interrupt(error);
    throw error;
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
    const log = turnLog(bot, claim, host);
    try {
      const mayClash: boolean = isContested && claim === first;
      claim = await bot.schedules.around(bot, asOriginal(claim), host, (due) => runTurn(bot, due, host, log, mayClash));
    } catch (error) {
      log[error instanceof LeaseLost ? "warn" : "error"]("The turn stopped here and goes on elsewhere", { error });
      return;
    }
  }
}
