import { labelOf } from "../observe/label.ts";
import type { Obstacle } from "../policy/halt.ts";
import { type Limit, prefixOf } from "../policy/limits.ts";
import type { Exhausted } from "../store/budgets.ts";
import { ALL_TURNS } from "../store/pauses.ts";
import { backoffMs, sleep, unlessAborted, within } from "../support/time.ts";
import { controlOf } from "./addressing.ts";
import { defaultResourceId, handlerFor } from "./arrival.ts";
import { manners } from "./manners.ts";
import { REASONS } from "./notices.ts";
import { decide, endEarly, tellPrivately } from "./outcome.ts";
import { payerOf, untilStored, whileOwned } from "./spending.ts";
import { ratesFor } from "./standing.ts";
import { catchUp } from "./thread-context.ts";
import type { Turn } from "./turn.ts";

const CHECK_TRIES = 4;
const CHECK_WITHIN_MS = 5000;

const WHOSE = { user: "You have", channel: "This channel has", workspace: "This workspace has" };

interface Refusal {
  /** For the operator. */
  reason: string;
  /** For the person. Missing when they have been told before. */
  sentence: string | undefined;
}

function inAbout(ms: number): string {
  const seconds = Math.max(1, Math.ceil(ms / 1000));
  const [size, unit] = (
    [
      [86_400, "day"],
      [3600, "hour"],
      [60, "minute"],
    ] as const
  ).find(([each]) => seconds >= 2 * each) ?? [1, "second"];
  const count = Math.ceil(seconds / size);
  return `in ${count} ${unit}${count === 1 ? "" : "s"}`;
}

function whenToTry(until: number): string {
  const leftMs = until - Date.now();
  const moment = new Date(Math.ceil(until / 60_000) * 60_000).toISOString();
  return leftMs < 120_000
    ? inAbout(leftMs)
    : `${inAbout(leftMs)}, at ${moment.slice(11, 16)} UTC on ${moment.slice(0, 10)}`;
}

const amountOf = ({ unit, max, period }: Limit) =>
  `${unit === "usd" ? `$${max}` : `${max.toLocaleString("en-US")} ${max === 1 ? unit.slice(0, -1) : unit}`} per ${period}`;

/** A deploy may have removed the limit since the message met it. */
function describe({ bot }: Turn, key: string) {
  const limit = bot.policy.limits.find((each) => key.startsWith(prefixOf(bot.id, each)));
  if (!limit) return { what: "a limit", whose: WHOSE.user, forOperator: "A limit", period: undefined };
  const subject = key.slice(prefixOf(bot.id, limit).length);
  const forOperator = `${limit.setting} (${amountOf(limit)}) of the ${limit.scope} ${subject}`;
  return { what: `the limit of ${amountOf(limit)}`, whose: WHOSE[limit.scope], forOperator, period: limit.period };
}

/** `isHeard`: the sentence would reach the person, who is then not told again in this window. */
async function spent(turn: Turn, { key, until }: Exhausted, isHeard: boolean, mustTell: boolean): Promise<Refusal> {
  const { bot, channel, claim, question } = turn;
  const { what, whose, forOperator, period } = describe(turn, key);
  const reason = `${forOperator} is used up until ${new Date(until).toISOString()}.`;
  const person = isHeard ? (payerOf(turn).user ?? defaultResourceId(channel, question)) : "";
  const { isDue, isFirst } = await untilStored(turn, turn.signal, () =>
    bot.store.tell(key, person, claim.turn.reference),
  );
  // A minute's limit mends itself before anyone could act.
  if (isFirst && period !== "minute")
    bot.observer.alert("budget", `${reason} (Reference: ${claim.turn.reference})`, turn.host);
  // A caller of the API waits for a response to each message, and on the page one with none would look lost.
  const isCall = Boolean(question.given);
  if (isDue || mustTell || isCall)
    return { reason, sentence: `${whose} reached ${what}. Please try again ${whenToTry(until)}.` };
  return { reason: isHeard ? `${reason} The person had been told already.` : reason, sentence: undefined };
}

function refusalFor(turn: Turn, obstacle: Obstacle, isHeard: boolean, mustTell = false): Refusal | Promise<Refusal> {
  const { userName } = turn.bot;
  switch (obstacle.kind) {
    case "spent":
      return spent(turn, obstacle, isHeard, mustTell);
    case "paused":
      return {
        reason: "All turns were paused by the operator.",
        sentence: `${userName} has been paused by the people who run it. Please try again later.`,
      };
    case "busy":
      return {
        reason: "What was left of a budget stayed reserved by other turns for over a minute.",
        sentence: `${userName} is writing as many answers as its budget allows at once. Please try again in a moment.`,
      };
    case "tooLarge": {
      const { what, forOperator } = describe(turn, obstacle.key);
      return {
        reason: `${forOperator} is too small for this one model call.`,
        sentence: `This needs more than ${what} allows. A shorter message or a new conversation may fit.`,
      };
    }
  }
}

/** Whether the turn's messages ask the bot for something, unlike talk among people that it merely hears. */
function isAsking(turn: Turn): boolean {
  const { kind, control, isForOthers } = turn.question;
  return kind !== "reaction" && (Boolean(control) || (manners(turn) === "answer" && !isForOthers));
}

const isPersonAsking = (turn: Turn) => isAsking(turn) && !turn.question.author.isBot;

async function refuse(turn: Turn, { reason, sentence }: Refusal, isHeard: boolean, isPersonal = true): Promise<void> {
  const { bot, claim, question, delivery, signal } = turn;
  // The next mention then opens the thread afresh, and reads what came before it.
  if (claim.messages.some(({ opens }) => opens))
    await untilStored(turn, signal, () => bot.store.setSubscribed(claim, false));
  const isPrivate = question.kind === "click" || (isPersonal && !question.isDM);
  const text = isHeard && sentence && (isPrivate ? await tellPrivately(turn, sentence) : sentence);
  if (text) delivery.set("notice", { text, plain: false }, true);
  decide(turn, { status: "refused", reason, hideQuestion: true });
}

/** Ends a turn that a limit or a pause keeps from starting. Chatter stays part of its conversation. */
async function turnAway(turn: Turn, obstacle: Obstacle): Promise<void> {
  const { bot, question, journal } = turn;
  const isHeard = isPersonAsking(turn);
  const refusal = await refusalFor(turn, obstacle, isHeard);
  if (isAsking(turn) || question.reaction) return refuse(turn, refusal, isHeard, obstacle.kind !== "paused");
  // A handler that never saw it might have withheld it.
  const hideQuestion = Boolean(handlerFor(bot, question)) && !journal.state.handoff;
  decide(turn, { status: "skipped", reason: `The bot only listened. ${refusal.reason}`, hideQuestion });
}

/** Ends a turn whose agent may make no further call. */
export async function halt(turn: Turn, obstacle: Obstacle): Promise<void> {
  const { run } = turn.journal.state;
  const hasBegun = Boolean(run?.steps.length || run?.begun || turn.claim.isResumed);
  if (!hasBegun) return turnAway(turn, obstacle);
  const { reason, sentence = "" } = await refusalFor(turn, obstacle, true, true);
  endEarly(turn, { text: sentence }, { status: "refused", reason, hideQuestion: true });
}

/** Judges a message that was stored without a verdict. Returns what went wrong, if that fails too. */
async function check(turn: Turn): Promise<Error | undefined> {
  const { bot, channel, claim, question, log, signal } = turn;
  for (let tries = 1; ; tries++) {
    try {
      const judging = within(CHECK_WITHIN_MS, "Checking access", bot.policy.judge(channel, question));
      const standing = await unlessAborted(judging, signal);
      if (question.standing && !standing.refusal) question.control = controlOf(bot, question);
      const rates = ratesFor(bot, question, standing);
      const admitted = await whileOwned(turn, signal, () => bot.store.admit(claim, question.key, standing, rates));
      const opensNow = admitted.opens && !question.opens;
      Object.assign(question, admitted);
      // Replies were ignored while it waited.
      if (opensNow) await catchUp({ ...turn, question: { ...question, maybeOvertaken: true } });
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      log[tries < CHECK_TRIES ? "warn" : "error"]("Access could not be checked", { error });
      if (tries === CHECK_TRIES) return error as Error;
      await sleep(backoffMs(tries), signal);
    }
  }
}

/** Decides the turn if the access policy, a limit on messages or a pause keeps it from running. */
export async function screen(turn: Turn): Promise<void> {
  const { bot, claim, question, journal } = turn;
  const { reference } = claim.turn;
  const failure = !question.standing || question.standing.isUnchecked ? await check(turn) : undefined;
  if (failure) {
    const reason = `The look-up that the access rules need kept failing (${labelOf(failure)}). Check the bot's scopes and permissions.`;
    return refuse(turn, { reason, sentence: REASONS.unchecked(bot.userName, reference) }, isPersonAsking(turn));
  }
  const { refusal, exhausted } = question.standing ?? {};
  if (refusal) {
    const isHeard = isPersonAsking(turn) && !exhausted && !question.isAutomatic;
    return refuse(turn, { reason: refusal, sentence: REASONS.noAccess(bot.userName, reference) }, isHeard);
  }
  if (exhausted) return turnAway(turn, { kind: "spent", ...exhausted });
  // A run that has begun is halted at its next call, where what it has done is reported.
  const isPaused = claim.pauses.includes(ALL_TURNS) && !journal.state.run;
  if (isPaused && question.control !== "stop") return turnAway(turn, { kind: "paused" });
}
