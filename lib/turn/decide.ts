import type { Run } from "../store/run.ts";
import type { Context, Handler } from "../config/options.ts";
import { ALL_TURNS } from "../store/pauses.ts";
import { answer } from "./run/answer.ts";
import { handlerFor } from "../inbox/arrival.ts";
import { obey } from "../commands/obey.ts";
import { fail } from "./fail.ts";
import { ownCode, runHandler } from "./run/handler.ts";
import { manners } from "./manners.ts";
import { resolveMemory } from "./run/memory-thread.ts";
import { newRun } from "./new-run.ts";
import { BOT_LIMIT, WHY } from "../reply/notices.ts";
import { decide, say, tellPrivately } from "./outcome.ts";
import { applyClick, applyTypedAnswer } from "./decide/requests.ts";
import { spendingOf } from "./run/budget.ts";
import { isExempt } from "../policy/admission.ts";
import { contextOf, threadOf } from "./run/thread.ts";
import type { Turn } from "./claim.ts";

export const MAX_ATTEMPTS = 3;
const STALE_AFTER_MS = 3_600_000;

async function context(turn: Turn, run?: Run): Promise<Context> {
  const { memoryThreadId: threadId, resourceId } = turn.claim.conversation;
  const memory =
    threadId && resourceId ? { threadId, resourceId } : await ownCode(turn, "A resolver", resolveMemory(turn));
  return contextOf(turn, memory, run);
}

/** Tools post under keys of their own, as the handler's posts are not counted again after a crash. */
const forAgent = (turn: Turn, ctx: Context): Context => ({
  ...ctx,
  thread: threadOf(turn, `tool-${turn.claim.fence}`),
});

const resume = async (turn: Turn, run: Run) => answer(turn, run, forAgent(turn, await context(turn, run)));

function whyListening({ bot, claim }: Turn): string {
  if (claim.conversation.muted) return WHY.muted;
  return bot.options.channels.threadReplies === "mentions" ? WHY.mentionsOnly : WHY.forOthers;
}

/** Decides the turn if the budgets have no room for it. A stop that ends the wait is served as any other. */
async function secure(turn: Turn): Promise<void> {
  try {
    await spendingOf(turn).secure();
  } catch (error) {
    if (!turn.workSignal.aborted) await fail(turn, "fault", error);
  }
}

function needsScreening({ claim, question }: Turn): boolean {
  const { standing } = question;
  const isInGoodStanding = standing && !(standing.refusal || standing.isUnchecked || standing.exhausted);
  return !isExempt(question) && (!isInGoodStanding || claim.pauses.includes(ALL_TURNS));
}

/** What the bot does with a written message when no handler does otherwise. */
async function byDefault(turn: Turn, ctx: Context): Promise<void> {
  const { claim, journal, question } = turn;
  const text = journal.state.handoff?.text ?? claim.messages.map((each) => each.bareText ?? each.text).join("\n");
  const waiting = journal.state.run || !claim.openRequests.length ? undefined : await applyTypedAnswer(turn, text);
  if (waiting) return resume(turn, waiting);
  if (question.control) return obey(turn, question.control);

  const manner = manners(turn);
  if (manner === "listen") return decide(turn, { status: "skipped", reason: whyListening(turn), hideQuestion: false });
  if (!journal.state.run) await secure(turn);
  if (journal.state.outcome) return;
  const run = journal.state.run ?? { ...newRun(turn, text), maySkip: manner === "may-answer" };
  await answer(turn, run, forAgent(turn, ctx));
}

async function onClick(turn: Turn): Promise<void> {
  const result = await applyClick(turn);
  if (typeof result === "object") return resume(turn, result);
  say(turn, result && (await tellPrivately(turn, result)), result ? WHY.clickRefused(result) : WHY.closed);
}

async function dispatch(turn: Turn): Promise<void> {
  const { bot, claim, journal, question } = turn;
  const { handoff, run } = journal.state;
  const { reaction, author, kind } = question;
  if (run?.paused && run.id !== claim.turn.reference) return resume(turn, run);
  if (question.proactive?.post !== undefined) return bot.schedules.post(turn);
  if (needsScreening(turn)) await (await import("./decide/screen.ts")).screen(turn);
  if (journal.state.outcome) return;
  if (kind === "click" || kind === "expiry") return onClick(turn);
  if (claim.messages.every(({ isCancelled }) => isCancelled)) return say(turn, undefined, WHY.cancelled);
  const { botTurns } = claim.conversation;
  if (author.isBot && botTurns >= bot.maxBotTurns) {
    if (botTurns === bot.maxBotTurns) turn.delivery.set("notice", { text: BOT_LIMIT }, true);
    return decide(turn, { status: "skipped", reason: WHY.botLimit, hideQuestion: false });
  }

  const ctx = await context(turn);
  const { onReaction } = bot.options.channels.handlers ?? {};
  if (reaction && !onReaction) return say(turn, undefined, WHY.noReactionHandler);
  const handler: Handler | false | undefined =
    reaction && onReaction
      ? (thread) => onReaction(thread, { ...reaction, author: ctx.requester }, ctx)
      : handlerFor(bot, question);
  await (handler && !handoff ? runHandler(turn, handler, ctx, () => byDefault(turn, ctx)) : byDefault(turn, ctx));
}

/** Decides all that the turn will say. It throws only when the turn is aborted. */
export async function respond(turn: Turn): Promise<void> {
  const { claim, journal, log, signal } = turn;
  if (journal.state.outcome) return;
  const { attempts, startedAt } = claim.turn;
  if (attempts > MAX_ATTEMPTS) return fail(turn, "interrupted", new Error(`${MAX_ATTEMPTS} attempts made no progress`));
  if (claim.messages.every(({ sentAt, kind }) => kind !== "expiry" && startedAt - sentAt > STALE_AFTER_MS)) {
    return fail(turn, "stale", new Error("The message was over an hour old before its first attempt"));
  }
  try {
    await dispatch(turn);
  } catch (error) {
    signal.throwIfAborted();
    if (journal.state.outcome) log.error("A handler failed after the agent had answered", { error });
    else await fail(turn, "fault", error);
  }
}
