import type { ActionHandler, Handler } from "../config/options.ts";
import { handlerFor, type Settings } from "../config/settings.ts";
import type { Action } from "../contract/message.ts";
import { BOT_LIMIT, STOPPED, WHY } from "../reply/notices.ts";
import type { Run } from "../store/run.ts";
import { LAST_ATTEMPT } from "./capacity.ts";
import type { Turn } from "./claim.ts";
import { endJob, type JobParts } from "./decide/job.ts";
import { applyClick, findOpen, type RequestParts, withdraw } from "./decide/requests.ts";
import { screenTurn } from "./decide/screen.ts";
import { type FailParts, failed } from "./fail.ts";
import { type Outcome, saying } from "./outcome.ts";
import { tellPrivately } from "./refusals.ts";

const STALE_AFTER_MS = 3_600_000;

export type DecideParts = FailParts &
  JobParts &
  RequestParts & { settings: Pick<Settings, "maxBotTurns" | "onReaction" | "onAction"> };

export type Plan =
  | { kind: "end"; outcome: Outcome }
  /** Goes on with a run that has waited. */
  | { kind: "resume"; run: Run }
  /** Shows a trigger's event, and starts its work under that post. */
  | { kind: "open-thread" }
  /** Without a handler, the bot does what it does by default. */
  | { kind: "respond"; handler: Handler | undefined };

const end = (outcome: Outcome): Plan => ({ kind: "end", outcome });

/** A text that is shown as it is, such as a reminder. */
function posted({ question: { proactive, author, isDM, redo }, delivery }: Turn, text: string): Outcome {
  if (redo?.partIds?.length) delivery.adopt("post", ...redo.partIds);
  const isReminder = proactive?.scheduleId && !author.isBot && !isDM;
  const post = { text, ping: isReminder ? { user: author.userId } : undefined, isAnswer: Boolean(redo?.answerOf) };
  return { status: "answered", answer: text, hideQuestion: true, posts: { post } };
}

async function onClick(parts: RequestParts & JobParts, turn: Turn): Promise<Plan> {
  const { kind, click, isWithdrawal } = turn.question;
  const found = await findOpen(parts, turn, click?.requestId ?? "");
  if (found?.request.kind === "job" && kind === "expiry" && !isWithdrawal && !found.run.isWithdrawn) {
    const ended = await endJob(parts, turn, found);
    return "run" in ended ? { kind: "resume", run: ended.run } : end(ended.outcome);
  }
  const result = await applyClick(parts, turn, found);
  if (typeof result === "object") return { kind: "resume", run: result };
  return end(
    result ? saying(await tellPrivately(turn, result), WHY.clickRefused(result)) : saying(undefined, WHY.closed),
  );
}

/** No second expiry comes, so the request would stay open for good. */
async function giveUpRequest(parts: RequestParts, turn: Turn): Promise<void> {
  const found = await findOpen(parts, turn, turn.question.click?.requestId ?? "");
  if (found) await withdraw(turn, found);
}

function handlerOfAction(onAction: ActionHandler, action: Action): Handler {
  return (thread, { author: user }, byDefault, ctx) => {
    const event = { ...action, user, thread, threadId: thread.id, adapter: { name: ctx.platform } };
    // A click has no words of its own to answer.
    return onAction(event, (_, message) => (message?.text ? byDefault(thread, message) : Promise.resolve()), ctx);
  };
}

/** Step 2. The rules on whether and how a turn is answered, in the order in which they hold. */
export async function decide(parts: DecideParts, turn: Turn): Promise<Plan> {
  const { settings } = parts;
  const { claim, journal, question } = turn;
  const { handoff, run } = journal.state;
  const { attempts, startedAt, reference } = claim.turn;
  const { kind, author, action, reaction, proactive } = question;

  if (attempts > LAST_ATTEMPT) {
    if (kind === "expiry" && !run) await giveUpRequest(parts, turn);
    return end(await failed(parts, turn, "interrupted", new Error("Several attempts made no progress")));
  }
  if (claim.messages.every((each) => each.kind !== "expiry" && startedAt - each.sentAt > STALE_AFTER_MS))
    return end(
      await failed(parts, turn, "stale", new Error("The message was over an hour old before its first attempt")),
    );
  if (run?.paused && run.id !== reference) return { kind: "resume", run };
  if (proactive?.opensThread) return { kind: "open-thread" };
  if (proactive?.post !== undefined) return end(posted(turn, proactive.post));

  const refusal = await screenTurn(parts, turn);
  if (refusal) return end(refusal);
  if ((kind === "click" && !action) || kind === "expiry") return onClick(parts, turn);
  if (claim.messages.every(({ isCancelled }) => isCancelled)) {
    if (!claim.turn.isStopped) return end(saying(undefined, WHY.cancelled));
    // An earlier attempt may have shown some words. A run that is on record also says which of its tools have run.
    if (!run) return end({ ...saying(STOPPED), status: "stopped" });
  }
  const { botTurns } = claim.conversation;
  if (author.isBot && botTurns >= settings.maxBotTurns) {
    const posts = botTurns === settings.maxBotTurns ? { notice: { text: BOT_LIMIT } } : {};
    return end({ status: "skipped", reason: WHY.botLimit, hideQuestion: false, posts });
  }

  // A handler that had passed the message on before a crash is skipped.
  if (handoff) return { kind: "respond", handler: undefined };
  const { onAction, onReaction } = settings;
  if (action)
    return onAction
      ? { kind: "respond", handler: handlerOfAction(onAction, action) }
      : end(saying(undefined, WHY.noActionHandler));
  if (!reaction) return { kind: "respond", handler: handlerFor(settings, question) || undefined };
  if (!onReaction) return end(saying(undefined, WHY.noReactionHandler));
  return {
    kind: "respond",
    handler: (thread, _message, _byDefault, ctx) => onReaction(thread, { ...reaction, author: ctx.requester }, ctx),
  };
}
