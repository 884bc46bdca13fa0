import { isText } from "../../contract/message.ts";
import type { Question, Stories, TurnRow } from "../../store/stories.ts";

/** All the turns of one question. */
export interface Family {
  first: TurnRow;
  /** Oldest first. */
  turns: TurnRow[];
  /** The operator's resends and reruns, oldest first. One without a turn is still waiting. */
  redos: Question[];
}

export const isUnanswered = ({ status }: TurnRow) => ["failed", "refused", "undeliverable"].includes(status);

export const causeOf = (turn: TurnRow) => (turn.continues ? "decision" : turn.questions[0]?.redo?.action);

async function firstOf(stories: Stories, turn: TurnRow): Promise<TurnRow> {
  const reference = turn.continues ?? turn.questions[0]?.redo?.of;
  const earlier = reference && (await stories.turn([reference]));
  return earlier && earlier.id < turn.id ? firstOf(stories, earlier) : turn;
}

export async function familyOf(stories: Stories, turn: TurnRow): Promise<Family> {
  const first = await firstOf(stories, turn);
  const redos = await stories.redos(first.reference);
  const ids = redos.flatMap(({ turnId }) => turnId ?? []);
  const begun = [first, ...(ids.length ? await stories.turnsById(ids) : [])];
  const references = begun.map(({ reference }) => reference);
  const all = [turn, ...begun, ...(await stories.continuing(first, references))];
  const turns = [...new Map(all.map((each) => [each.id, each])).values()].sort((a, b) => a.id - b.id);
  return { first, turns, redos };
}

const isBusy = ({ turns, redos }: Family): boolean =>
  turns.some(({ status }) => status === "running") || redos.some(({ turnId }) => turnId === null);

export const sideEffectsOf = ({ turns }: Family): string[] => [
  ...new Set(turns.flatMap((turn) => turn.sideEffects ?? [])),
];

/** A whole answer, as opposed to what stands in the history for one that waited, stopped or failed. */
export const hasAnswer = ({ answer, status, isAnswerUnseen }: TurnRow): boolean =>
  Boolean(answer && (status === "answered" || isAnswerUnseen));

export const repeatable = ({ first }: Family): Question[] =>
  first.questions
    .filter(isText)
    .filter(
      ({ control, isDeleted, text, attachments, quotes, proactive }) =>
        !control && !isDeleted && (text || attachments.length || quotes.length || proactive?.post),
    );

const BUSY = "A turn for this message is still waiting or running. Try again when it has ended.";

export function whyNoResend(family: Family, turn: TurnRow): string | undefined {
  if (isBusy(family)) return BUSY;
  if (!family.first.questions.length) return "Its message is no longer stored, so there is nowhere to send it.";
  return hasAnswer(turn) ? undefined : "This turn has no stored answer to send.";
}

export function whyNoRerun(family: Family, turn: TurnRow): string | undefined {
  if (isBusy(family)) return BUSY;
  if (!isUnanswered(turn))
    return `Only a failed, refused or undeliverable turn can be run again, and this one is ${turn.status}.`;
  const other = family.turns.findLast(({ status }) => status === "answered" || status === "stopped");
  const waits = family.turns.at(-1)?.status === "waiting";
  if (other || waits) return `Turn ${(other ?? family.turns.at(-1))?.reference} has taken this message up.`;
  if (repeatable(family).length) return undefined;
  return "There is no question to ask again: it was deleted, or it was a click, a reaction or a word such as stop.";
}
