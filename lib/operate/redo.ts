import type { Platforms } from "../config/platforms.ts";
import type { Host } from "../contract/host.ts";
import { type ExpiryMessage, isText, type TextMessage } from "../contract/message.ts";
import type { Inbox } from "../inbox/inbox.ts";
import type { Database } from "../store/postgres/index.ts";
import type { Redo } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { createStories, type Question, type Stories, type TurnRow } from "../store/stories.ts";
import { redoId } from "../turn/redo.ts";
import {
  type Family,
  familyOf,
  isUnanswered,
  repeatable,
  sideEffectsOf,
  whyNoRerun,
  whyNoResend,
} from "./why/family.ts";
import { receivedOf } from "./why/received.ts";

/** Asking again this soon is taken for a double click. */
const REPEAT_WITHIN_MS = 10_000;

interface RedoParts {
  id: string;
  db: Database;
  platforms: Platforms;
  inbox: Inbox;
  store: Pick<Store, "pauses">;
}

export type Redone =
  | { status: 200 | 202; body: { summary: string; isRepeat: boolean } }
  | { status: 404 | 409 | 503; body: { error: string; sideEffects?: string[]; receivedFrom?: string } };

const STARTED = {
  resend: "The stored answer is being sent again, with no model call.",
  rest: "The rest of the stored answer is being sent, with no model call.",
  rerun: "The message is put to the bot again. Access, limits and pauses apply to it as to a new one.",
};

const NO_TURN = "No turn has that reference.";

const refuse = (status: 404 | 409 | 503, error: string): Redone => ({ status, body: { error } });

/** The bot's note to itself, which no handler sees. It keeps the asker's name, so that it is erased with them. */
function resendOf(question: Question, { answer }: TurnRow): ExpiryMessage {
  const { position, author, workspaceId, channelId, threadId, isDM, place } = question;
  return {
    ...{ position, author, workspaceId, channelId, threadId, isDM, place, inThread: false },
    ...{ kind: "expiry", id: "", sentAt: 0, text: "", attachments: [], quotes: [] },
    proactive: { post: answer ?? "" },
  };
}

/** Messages that shared a turn become one, or the first would start a turn without the others. */
function rerunOf(last: Question & TextMessage, all: TextMessage[]): TextMessage {
  // As it arrived, without what the store and its first turn added.
  const { key, turnId, storedAt, redo, maybeOvertaken, isCancelled, isEdit, ...arrived } = last;
  return {
    ...arrived,
    kind: all.find(({ kind }) => kind !== "subscribed")?.kind ?? last.kind,
    text: all.map(({ text }) => text).join("\n"),
    bareText: all.map(({ bareText, text }) => bareText ?? text).join("\n"),
    attachments: all.flatMap(({ attachments }) => attachments),
    quotes: all.flatMap(({ quotes }) => quotes),
  };
}

function isRepeat({ redos, turns, first }: Family, action: Redo["action"]): boolean {
  const latest = redos.at(-1);
  if (latest?.redo?.action !== action) return false;
  const isOpen = latest.turnId === null || turns.some(({ id, status }) => id === latest.turnId && status === "running");
  return isOpen || first.now - latest.storedAt < REPEAT_WITHIN_MS;
}

async function familyNamed(stories: Stories, reference: string) {
  const named = /^[\da-f]{12}$/.test(reference) && (await stories.turn([reference]));
  return named ? { named, family: await familyOf(stories, named) } : undefined;
}

const failuresOf = ({ turns }: Family) => turns.filter(isUnanswered).map(({ id }) => id);

/** What is known to refuse a rerun before its turn has run. A budget shows only then. */
async function refusalOf(store: RedoParts["store"], { standing }: Question): Promise<string | undefined> {
  if (standing?.refusal) return standing.refusal;
  if (standing?.exhausted) return "A limit on messages is used up.";
  return (await store.pauses()).turns ? "The bot is paused." : undefined;
}

/** Takes a question's failed turns off the list of failures, and sends nothing. */
export async function dismiss({ id: botId, db }: RedoParts, reference: string): Promise<Redone> {
  const stories = createStories(db, botId);
  const found = await familyNamed(stories, reference);
  if (!found) return refuse(404, NO_TURN);
  if (!isUnanswered(found.named)) return refuse(409, `That turn is no failure: it is ${found.named.status}.`);
  await stories.markDealtWith(failuresOf(found.family), "operator");
  return { status: 200, body: { summary: "It is marked as dealt with.", isRepeat: Boolean(found.named.dealtWithBy) } };
}

/**
 * Puts a turn's answer or its question in the lane again. `force` accepts that the person gets a second answer, and
 * that tools with side effects may repeat.
 */
export async function redo(
  { id: botId, db, platforms, inbox, store }: RedoParts,
  host: Host,
  { action, reference, force }: { action: Redo["action"]; reference: string; force: boolean },
): Promise<Redone> {
  const stories = createStories(db, botId);
  const found = await familyNamed(stories, reference);
  if (!found) return refuse(404, NO_TURN);
  const { named, family } = found;
  // The reference of a turn that waited stands for what came of its run.
  const turn = (named.status === "waiting" && family.turns.findLast(({ continues }) => continues)) || named;
  if (isRepeat(family, action))
    return { status: 200, body: { summary: "That was just asked for, so it is not done twice.", isRepeat: true } };

  const obstacle = (action === "resend" ? whyNoResend : whyNoRerun)(family, turn);
  const questions = action === "resend" ? family.first.questions : repeatable(family);
  const last = questions.at(-1);
  if (obstacle || !last) return refuse(409, obstacle ?? "Its message is no longer stored.");
  const platform = platforms.get(turn.adapter);
  if (!platform) return refuse(409, `The adapter "${turn.adapter}" is not on.`);
  const received = await receivedOf(stories, family);
  const sideEffects = sideEffectsOf(family);
  if (received?.by && !force) {
    await stories.markDealtWith(failuresOf(family), received.by);
    const mayRepeat =
      action === "rerun" && sideEffects.length ? ` ${sideEffects.join(", ")} may then run a second time.` : "";
    const error = `${received.sentence} Nothing was sent. Force the ${action} to give them a second one.${mayRepeat}`;
    return { status: 409, body: { error, receivedFrom: received.by } };
  }
  if (action === "rerun" && sideEffects.length && !force) {
    const error = `${sideEffects.join(", ")} had already begun for this message, and may run a second time. Check what was done, and force the rerun if that is safe.`;
    return { status: 409, body: { error, sideEffects } };
  }

  const of = family.first.reference;
  const answerOf =
    turn.questions[0]?.redo?.answerOf ?? (turn.questions[0]?.proactive?.post ? undefined : turn.reference);
  const note: Redo =
    action === "rerun"
      ? { action, of, ids: questions.map(({ id }) => id) }
      : { action, of, ids: [], answerOf, partIds: received?.partIds };
  const message = {
    ...(action === "rerun" && isText(last) ? rerunOf(last, questions.filter(isText)) : resendOf(last, turn)),
    // Two requests at once choose the same id, and the store takes it once.
    id: redoId(of, family.redos.length + 1),
    sentAt: Date.now(),
    redo: note,
  };
  const { status } = await inbox(platform, { message }, host);
  if (status !== 200) return refuse(503, "The request could not be stored. Try again.");
  const stored = (await stories.redos(of)).find(({ id }) => id === message.id);
  if (!stored)
    return refuse(409, "The bot ignores such a message now: its handler is off, or its thread is no longer followed.");
  if (stored.redo?.action !== action) return refuse(409, `A ${stored.redo?.action} was asked for at the same moment.`);
  const refusal = action === "rerun" && (await refusalOf(store, stored));
  const started = refusal ? `The message is refused. ${refusal}` : STARTED[note.partIds ? "rest" : action];
  return { status: 202, body: { summary: [received?.sentence, started].filter(Boolean).join(" "), isRepeat: false } };
}
