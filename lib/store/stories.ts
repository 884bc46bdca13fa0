import { and, eq, inArray, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { type StoredPost, wholeCheckpoint } from "./checkpoints.ts";
import { millis } from "./console/shared.ts";
import { BLIND_TAKEOVER_MS } from "./coordinator.ts";
import { type Database, encode, rethrow } from "./postgres/index.ts";
import type { IncomingMessage, StoredMessage } from "./records.ts";
import { checkpointIn, messageRow } from "./sql/calls.ts";
import { has, json, object, without } from "./sql/json.ts";
import { conversations, lanes, messages, searchEntries, turns } from "./tables/core.ts";
import type { SavedTimeline, StoryEvent, TurnStatus } from "./timeline.ts";

const MAX_TURNS = 200;
const MAX_WORKSPACES = 10;
const LATER_MESSAGES = 500;

export type Question = IncomingMessage &
  Omit<StoredMessage, keyof IncomingMessage | "opens"> & { storedAt: number; turnId: number | null };

export type Stories = ReturnType<typeof createStories>;
export type TurnRow = NonNullable<Awaited<ReturnType<Stories["turn"]>>>;

const [m, checkpoint] = [messageRow("m."), checkpointIn("turns.checkpoint")];

/** A row of `messages` that is called `m`. */
const QUESTION = sql<Question>`m.details || ${sql.raw(
  object<Partial<Question>>({
    ...{ key: "m.key", author: "m.author", text: "m.text", place: without(m.place.secret), turnId: "m.turn_id" },
    storedAt: "floor(extract(epoch from m.created_at) * 1000)",
  }),
)}`;

const continued = sql<
  string | null
>`coalesce(turns.continues, nullif(${sql.raw(`${checkpoint.run.id}`)}, turns.reference))`;

/** The queries behind "why no answer?". */
export function createStories(db: Database, bot: string) {
  const lane = {
    fence: lanes.fence,
    stampedAt: millis<number | null>(lanes.stampedAt),
    wakeAt: millis<number | null>(lanes.wakeAt),
    now: millis(sql`now()`),
    /** How many of the bot's turns are being worked on. It is counted only for a lane that is due and has no owner. */
    othersAtWork: sql<number>`case when ${lanes.stampedAt} is null and ${lanes.wakeAt} <= now() then (
      select count(*)::int from threadline.lanes other where other.bot = ${bot} and other.wake_at is not null
        and other.stamped_at > now() - ${`${BLIND_TAKEOVER_MS} milliseconds`}::interval) else 0 end`,
  };

  const turnsWhere = (condition: SQL | undefined) =>
    db
      .select({
        id: turns.id,
        reference: turns.reference,
        conversationId: turns.conversationId,
        adapter: conversations.adapter,
        workspaceId: conversations.workspaceId,
        channelId: conversations.channelId,
        isDM: conversations.isDM,
        audience: conversations.audience,
        // What was resent answers its question, though it is not counted twice.
        status: sql<Exclude<TurnStatus, "resent">>`replace(${turns.status}, 'resent', 'answered')`,
        dealtWithBy: turns.dealtWithBy,
        resumeAt: millis<number | null>(turns.resumeAt),
        holdsLane: sql<boolean>`${lanes.turnId} is not distinct from ${turns.id}`,
        reason: turns.reason,
        attempts: turns.attempts,
        agent: sql<string | null>`coalesce(${turns.trace}->>'agent', ${sql.raw(`${checkpoint.run.agent}`)})`,
        continues: continued,
        sideEffects: sql<string[] | null>`${turns.sideEffects}`,
        events: sql<StoryEvent[] | null>`${turns.events}`,
        checkpoint: wholeCheckpoint<{ timeline?: SavedTimeline; outcome?: object; waiting?: { cause?: string } }>(),
        inputTokens: turns.inputTokens,
        outputTokens: turns.outputTokens,
        cachedTokens: turns.cachedTokens,
        costUsd: turns.costUsd,
        firstTextMs: turns.firstTextMs,
        startedAt: millis(turns.createdAt),
        finishedAt: millis<number | null>(turns.finishedAt),
        answer: messages.text,
        isAnswerUnseen: messages.hidden,
        partIds: sql<string[] | null>`${sql.raw(json(messageRow("messages.").details.partIds))}`,
        questions: sql<Question[]>`(
          select coalesce(jsonb_agg(${QUESTION} order by m.position), '[]') from threadline.messages m
          where m.conversation_id = ${turns.conversationId} and m.turn_id = ${turns.id} and m.role = 'user')`,
        ...lane,
      })
      .from(turns)
      .innerJoin(conversations, and(eq(conversations.id, turns.conversationId), eq(conversations.bot, bot)))
      .innerJoin(lanes, eq(lanes.id, conversations.laneId))
      .leftJoin(messages, eq(messages.key, sql`${turns.conversationId} || '/answer/' || ${turns.id}`))
      .where(condition)
      // By an expression, so that the planner does not walk all turns in order to find the first that matches.
      .orderBy(sql`${turns.id} + 0`)
      .limit(MAX_TURNS)
      .catch(rethrow);

  async function questionsWhere(condition: SQL): Promise<Question[]> {
    const rows = await db
      .select({ question: QUESTION })
      .from(sql`threadline.messages m`)
      .where(condition)
      .orderBy(sql`m.created_at`)
      .catch(rethrow);
    return rows.map(({ question }) => question);
  }

  return {
    turn: async (references: string[]) => (await turnsWhere(inArray(turns.reference, references))).at(0),

    turnsById: (ids: number[]) => turnsWhere(inArray(turns.id, ids)),

    /** The turns that went on with the runs of these, after a wait. */
    continuing: (first: { id: number; conversationId: string }, references: string[]) =>
      turnsWhere(
        and(
          eq(turns.conversationId, first.conversationId),
          sql`${turns.id} > ${first.id}`,
          inArray(continued, references),
        ),
      ),

    /** The turn that wrote a message of the bot's. A thread may be a channel of its own, named by the conversation. */
    async turnShowing(adapter: string, channelId: string, id: string) {
      const isHere = and(
        eq(conversations.adapter, adapter),
        or(eq(conversations.channelId, channelId), sql`split_part(${conversations.id}, '/', -1) = ${channelId}`),
      );
      const [ended] = await turnsWhere(and(isHere, sql`${turns.shownIds} ? ${id}`));
      if (ended) return ended;
      const isRunning = and(eq(lanes.bot, bot), isNotNull(lanes.wakeAt), eq(lanes.turnId, turns.id));
      const post = sql`${encode({ shownIds: [id] } satisfies StoredPost)}::text::jsonb`;
      const shows = sql`(${sql.raw(json(checkpoint.delivery.posts))} @> jsonb_build_array(${post}) or exists (
        select from threadline.checkpoint_parts p where p.turn_id = ${turns.id} and p.value @> ${post}))`;
      return (await turnsWhere(and(isHere, isRunning, shows))).at(0);
    },

    /** The latest of these. */
    question: async (keys: string[]) => (await questionsWhere(inArray(sql`m.key`, keys))).at(-1),

    /** What the operator has asked for about a turn, oldest first. */
    redos: (reference: string) =>
      questionsWhere(sql`${sql.raw(`${has(m.details.redo)} and ${m.details.redo.of}`)} = ${reference}`),

    /** What the person has asked in that channel since, and had answered. It looks only so far. */
    answeredSince(first: { id: number; audience: string; startedAt: number }, userId: string) {
      const since = sql`(
        select key from ${searchEntries} where audience = ${first.audience} and at >= to_timestamp(${first.startedAt}::float8 / 1000)
        order by at limit ${LATER_MESSAGES}) since join threadline.messages m using (key)`;
      const text = sql<string>`coalesce(${sql.raw(`${m.details.bareText}`)}, m.text)`;
      const isTheirs = sql`m.role = 'user' and ${sql.raw(`${m.author.userId} = `)}${userId} and not ${sql.raw(has(m.details.redo))}`;
      return db
        .select({ reference: turns.reference, conversationId: turns.conversationId, text })
        .from(since)
        .innerJoin(turns, sql`${turns.id} = m.turn_id`)
        .where(and(isTheirs, eq(turns.status, "answered"), sql`${turns.id} > ${first.id}`))
        .orderBy(sql`${turns.id} + 0`)
        .catch(rethrow);
    },

    /** Takes these off the list of failures. */
    async markDealtWith(ids: number[], by: string): Promise<void> {
      const isOpen = and(inArray(turns.id, ids), isNull(turns.dealtWithBy));
      await db.update(turns).set({ dealtWithBy: by }).where(isOpen).catch(rethrow);
    },

    /** It reads all conversations, so it is only for when the platform cannot say. */
    async workspacesOf(adapter: string, channelId: string): Promise<string[]> {
      const rows = await db
        .selectDistinct({ id: conversations.workspaceId })
        .from(conversations)
        .where(
          and(eq(conversations.bot, bot), eq(conversations.adapter, adapter), eq(conversations.channelId, channelId)),
        )
        .limit(MAX_WORKSPACES)
        .catch(rethrow);
      return rows.map(({ id }) => id);
    },

    async following(conversationId: string, position: string) {
      const [row] = await db
        .select({
          subscribed: conversations.subscribed,
          isTooEarly: sql<boolean | null>`${position}::numeric < ${conversations.followedFrom}`,
        })
        .from(conversations)
        .where(eq(conversations.id, conversationId))
        .catch(rethrow);
      return row;
    },

    /** What a waiting message waits for. */
    async queueOf(key: string) {
      const [row] = await db
        .select({
          notBefore: millis<number | null>(messages.notBefore),
          running: turns.reference,
          runningSince: millis<number | null>(turns.createdAt),
          ahead: sql<number>`(
            select count(*)::int from threadline.messages m where m.lane_id = ${messages.laneId} and m.turn_id is null
              and m.not_before is null and m.position < ${messages.position})`,
          ...lane,
        })
        .from(messages)
        .innerJoin(lanes, eq(lanes.id, messages.laneId))
        .leftJoin(turns, eq(turns.id, lanes.turnId))
        .where(and(eq(messages.key, key), isNull(messages.turnId)))
        .catch(rethrow);
      return row;
    },
  };
}
