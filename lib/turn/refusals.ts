import { handlerFor, type Settings } from "../config/settings.ts";
import { triggerOf } from "../contract/trigger.ts";
import type { Obstacle } from "../policy/hold.ts";
import type { Store } from "../store/store.ts";
import { untilStored } from "../support/time.ts";
import { type Turn, whisper } from "./claim.ts";
import { type MannerParts, mannerOf } from "./decide/manner.ts";
import { type ObstacleParts, type Refusal, refusalFor } from "./decide/obstacles.ts";
import { endingEarly, notice, type Outcome } from "./outcome.ts";
import { UNREACHED } from "./run/budget.ts";

export type RefusalParts = ObstacleParts &
  MannerParts & {
    settings: Pick<Settings, "handlers">;
    store: Pick<Store, "setSubscribed">;
  };

/** Returns the sentence if it could not be private. These give nothing away, so they are then better than silence. */
export async function tellPrivately(turn: Turn, sentence: string): Promise<string | undefined> {
  try {
    turn.signal.throwIfAborted();
    return void (await whisper(turn, sentence));
  } catch {
    return sentence;
  }
}

/** Whether the turn's messages ask the bot for something, unlike talk among people that it merely hears. */
function isAsking(parts: RefusalParts, { claim, question }: Turn): boolean {
  const { kind, control, isForOthers, isAutomatic } = question;
  if (kind === "reaction") return false;
  const manner = mannerOf(parts, claim);
  return Boolean(control) || (manner === "answer" && !isForOthers) || (manner === "may-answer" && Boolean(isAutomatic));
}

/** A trigger counts, as people read its thread. */
export function isPersonAsking(parts: RefusalParts, turn: Turn): boolean {
  const { author } = turn.question;
  return isAsking(parts, turn) && (!author.isBot || Boolean(triggerOf(author)));
}

/** Without a sentence, the person is not told. */
export async function refused(
  { store }: RefusalParts,
  turn: Turn,
  { reason, sentence }: Refusal,
  isPersonal = true,
): Promise<Outcome> {
  const { claim, question, signal, log } = turn;
  // The next mention then opens the thread afresh, and reads what came before it.
  if (claim.messages.some(({ opens }) => opens))
    await untilStored(UNREACHED, () => store.setSubscribed(claim, false), signal, log);
  const isPrivate = question.kind === "click" || (isPersonal && !question.isDM && !question.author.isBot);
  const text = sentence && (isPrivate ? await tellPrivately(turn, sentence) : sentence);
  return { status: "refused", reason, hideQuestion: true, posts: notice(text) };
}

/** For a turn that a limit or a pause keeps from starting. Chatter stays part of its conversation. */
export async function turnedAway(parts: RefusalParts, turn: Turn, obstacle: Obstacle): Promise<Outcome> {
  const { question, journal } = turn;
  const isHeard = isPersonAsking(parts, turn);
  const { reason, sentence } = await refusalFor(parts, turn, obstacle, isHeard);
  if (isAsking(parts, turn) || question.reaction)
    return refused(parts, turn, { reason, sentence: isHeard ? sentence : undefined }, obstacle.kind !== "paused");
  // A handler that never saw it might have withheld it.
  const hideQuestion = Boolean(handlerFor(parts.settings, question)) && !journal.state.handoff;
  return { status: "skipped", reason: `The bot only listened. ${reason}`, hideQuestion };
}

/** For a turn whose agent may make no further call. */
export async function halted(parts: RefusalParts, turn: Turn, obstacle: Obstacle): Promise<Outcome> {
  const { run } = turn.journal.state;
  const hasBegun = Boolean(run?.steps.length || run?.begun || turn.claim.isResumed);
  if (!hasBegun) return turnedAway(parts, turn, obstacle);
  const { reason, sentence = "" } = await refusalFor(parts, turn, obstacle, true, true);
  return endingEarly(turn, { text: sentence }, { status: "refused", reason, hideQuestion: true });
}
