import type { Platform } from "../../config/platforms.ts";
import type { Inspection } from "../../contract/history.ts";
import { isOneToOne, type Message } from "../../contract/message.ts";
import type { Privacy } from "../../policy/privacy.ts";
import { messageKey } from "../../store/keys.ts";
import type { Database } from "../../store/postgres/index.ts";
import { createStories, type Question, type Stories, type TurnRow } from "../../store/stories.ts";
import { labelOf } from "../../support/label.ts";
import { within } from "../../support/time.ts";
import { withAttempt } from "../../turn/timeline.ts";
import { causeOf, type Family, familyOf, hasAnswer, whyNoRerun, whyNoResend } from "./family.ts";
import { type Received, receivedOf } from "./received.ts";
import type { Story, StoryTurn } from "./story.ts";
import { summaryOfQueue, summaryOfTurn } from "./summary.ts";
import { explainUnstored, type UnstoredParts } from "./unstored.ts";

const INSPECT_WITHIN_MS = 25_000;

const NO_TURN =
  'No turn has that reference. If the person was told that their message could not be saved, Postgres did not answer in time and no turn began: the log has the cause under "A message was not stored" with this reference, and they should send it again. Otherwise the turn was pruned or erased, or belongs to another deployment.';
const NOT_UNDERSTOOD =
  "That is not the link or id of a message on a platform that is on, or a reference of 12 letters and digits.";

interface WhyParts extends UnstoredParts {
  id: string;
  db: Database;
  privacy: Privacy;
}

const unknown = (summary: string): Story => ({ outcome: "unknown", summary, turns: [] });

/** A running turn has its timeline in its checkpoint, which the attempt under way may not have written yet. */
function progressOf(turn: TurnRow) {
  const { status, fence, stampedAt, attempts, startedAt } = turn;
  const timeline = turn.checkpoint?.timeline;
  if (status !== "running") return turn;
  if (timeline && (timeline.fence === fence || stampedAt === null)) return timeline;
  const began = timeline || attempts > 1 ? (stampedAt ?? startedAt) : startedAt;
  return withAttempt(timeline, { fence, turn }, began);
}

function storyTurn(family: Family, turn: TurnRow, received: Received | undefined): StoryTurn {
  const { events, inputTokens, outputTokens, cachedTokens = 0, costUsd, firstTextMs } = progressOf(turn);
  return {
    reference: turn.reference,
    status: turn.status,
    reason: turn.reason ?? undefined,
    cause: causeOf(turn),
    agent: turn.agent ?? undefined,
    startedAt: turn.startedAt,
    finishedAt: turn.finishedAt ?? undefined,
    firstTextMs: firstTextMs ?? undefined,
    inputTokens,
    outputTokens,
    cachedTokens,
    costUsd: costUsd ?? undefined,
    events: events ?? [],
    answer: (hasAnswer(turn) && turn.answer) || undefined,
    sideEffects: turn.sideEffects ?? undefined,
    dealtWithBy: turn.dealtWithBy ?? undefined,
    received: received && { sentence: received.sentence, needsForce: Boolean(received.by) },
    canResend: !whyNoResend(family, turn),
    canRerun: !whyNoRerun(family, turn),
  };
}

async function storyMessage(parts: WhyParts, adapter: string, message: Message & { storedAt?: number }) {
  const { workspaceId, channelId, id, author, sentAt, storedAt, text } = message;
  const whole: NonNullable<Story["message"]> = {
    ...{ adapter, workspaceId, channelId, id, isDM: isOneToOne(message), storedAt, text },
    sentAt: sentAt || undefined,
    author: { userId: author.userId, name: author.name },
  };
  return (await parts.privacy.veil([whole], (each) => ({ ...each, text: undefined })))[0];
}

async function storyOfTurn(parts: WhyParts, stories: Stories, turn: TurnRow, asked?: Question): Promise<Story> {
  const family = await familyOf(stories, turn);
  const question = asked ?? family.first.questions.at(-1);
  const [received, message, showsAnswers] = await Promise.all([
    receivedOf(stories, family),
    question && storyMessage(parts, turn.adapter, question),
    parts.privacy.showsDMs || parts.privacy.isPrivate(turn.adapter, turn).then((isPrivate) => !isPrivate),
  ]);
  const turns = family.turns.map((each) => ({
    ...storyTurn(family, each, received),
    ...(!showsAnswers && { answer: undefined }),
  }));
  const waiting = family.redos.find(({ turnId }) => turnId === null);
  const latest = turns.at(-1);
  if (latest && !waiting) return { outcome: latest.status, summary: summaryOfTurn(latest, family), message, turns };
  const queue = summaryOfQueue(await stories.queueOf(waiting?.key ?? ""));
  return {
    outcome: "queued",
    summary: `An operator has asked for a ${waiting?.redo?.action}. ${queue}`,
    message,
    turns,
  };
}

async function storyOfLink(parts: WhyParts, platform: Platform, stories: Stories, found: Inspection): Promise<Story> {
  const { workspaceId, channelId, messageId: id, message, why } = found;
  const workspaces = workspaceId ? [workspaceId] : await stories.workspacesOf(platform.name, channelId);
  const keys = workspaces.map((each) => messageKey(platform, { workspaceId: each, channelId, id }));
  // A mention that an edit added is a question of its own.
  const question = await stories.question(keys.flatMap((key) => [key, `${key}/mention`]));
  if (question?.turnId === null) {
    const summary = summaryOfQueue(await stories.queueOf(question.key));
    return { outcome: "queued", summary, message: await storyMessage(parts, platform.name, question), turns: [] };
  }
  const turn = question
    ? (await stories.turnsById([question.turnId])).at(0)
    : await stories.turnShowing(platform.name, channelId, id);
  if (turn) return storyOfTurn(parts, stories, turn, question);
  if (found.isUnread)
    return unknown(`${why} Nothing is stored of it, so it was either not for the bot or has not arrived.`);
  if (!message) return { outcome: "ignored", summary: why ?? "It is not addressed to the bot.", turns: [] };
  const explained = await explainUnstored(parts, platform, stories, message);
  return { ...explained, message: await storyMessage(parts, platform.name, message), turns: [] };
}

async function storyOfTarget(parts: WhyParts, stories: Stories, target: string): Promise<Story | undefined> {
  let best: Story | undefined;
  // Two adapters of one platform both know its links, and only one has the message.
  for (const platform of parts.platforms.values()) {
    const inspecting = platform.adapter.history?.inspect?.(target);
    if (!inspecting) continue;
    const found = await within(INSPECT_WITHIN_MS, platform.label, inspecting).catch(labelOf);
    const story =
      typeof found === "string"
        ? unknown(
            `${platform.label} could not be asked about that message (${found}). Try again, or give its reference.`,
          )
        : await storyOfLink(parts, platform, stories, found);
    if (story.message?.storedAt || story.turns.length) return story;
    if (!best?.message) best = story;
  }
  return best;
}

/** What became of the message that a link, an id or a reference names. */
export async function why(parts: WhyParts, query: string): Promise<Story> {
  const stories = createStories(parts.db, parts.id);
  const { targets, references } = readQuery(query);
  const turn = references.length ? await stories.turn(references) : undefined;
  if (turn) return storyOfTurn(parts, stories, turn);
  for (const target of targets) {
    const story = await storyOfTarget(parts, stories, target);
    if (story && (story.message || !references.length)) return story;
  }
  return unknown(references.length ? NO_TURN : NOT_UNDERSTOOD);
}

const MAX_CANDIDATES = 10;

/** Up to a space, a bracket or a quote, or the bar of Slack's `<address|label>`. */
const LINK = /https?:\/\/[^\s<>|()[\]"'`\u201c\u201d]+/gi;
/** Not the end of a UUID. */
const REFERENCE = /(?<![\da-z]|[\da-f]{4}-)[\da-f]{12}(?![\da-z])/gi;

/** What an operator pasted, which may be a whole message with the link or the reference somewhere in it. */
function readQuery(query: string): { targets: string[]; references: string[] } {
  const links = (query.match(LINK) ?? []).map((link) => link.replace(/[.,;:!?*_]{1,8}$/, "").replaceAll("&amp;", "&"));
  const rest = query.replace(LINK, " ");
  const id = /^[\s<"'`]*([^\s/<>"'`]{1,300})[\s>"'`]*$/.exec(query)?.[1];
  return {
    targets: (id ? [id] : links).slice(0, MAX_CANDIDATES),
    references: (rest.toLowerCase().match(REFERENCE) ?? []).slice(0, MAX_CANDIDATES),
  };
}
