import { labelOf } from "../../support/label.ts";
import type { Obstacle } from "../../policy/halt.ts";
import { ALL_TURNS } from "../../store/pauses.ts";
import { backoffMs, retrying, unlessAborted, within } from "../../support/time.ts";
import { controlOf } from "./addressing.ts";
import { handlerFor } from "../../inbox/arrival.ts";
import { manners } from "../manners.ts";
import { REASONS } from "../../reply/notices.ts";
import { type Refusal, refusalFor } from "./obstacles.ts";
import { decide, endEarly, tellPrivately } from "../outcome.ts";
import { untilStored, whileOwned } from "../run/budget.ts";
import { isWritten, ratesFor } from "../../policy/admission.ts";
import { catchUp } from "../run/thread-context.ts";
import type { Turn } from "../claim.ts";

const CHECK_TRIES = 4;
const CHECK_WITHIN_MS = 5000;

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

/** Judges a message that was stored without a verdict. */
async function judgeLate(turn: Turn): Promise<void> {
  const { bot, channel, claim, question, signal } = turn;
  const judging = within(CHECK_WITHIN_MS, "Checking access", bot.policy.judge(channel, question));
  const standing = await unlessAborted(judging, signal);
  if (question.standing && !standing.refusal) question.control = controlOf(bot, question);
  const rates = ratesFor(bot, question, standing);
  const admitted = await whileOwned(turn, signal, () =>
    bot.store.admit(claim, question.key, standing, rates, isWritten(question)),
  );
  const opensNow = admitted.opens && !question.opens;
  Object.assign(question, admitted);
  // Replies were ignored while it waited.
  if (opensNow) await catchUp({ ...turn, question: { ...question, maybeOvertaken: true } });
}

/** Returns what went wrong, if every try at a verdict fails. */
async function check(turn: Turn): Promise<unknown> {
  const { log, signal } = turn;
  const waitMs = (error: unknown, tries: number) => {
    signal.throwIfAborted();
    log[tries < CHECK_TRIES ? "warn" : "error"]("Access could not be checked", { error });
    return tries < CHECK_TRIES ? backoffMs(tries) : undefined;
  };
  return retrying(() => judgeLate(turn), waitMs, signal).catch((error: unknown) => signal.throwIfAborted() ?? error);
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
