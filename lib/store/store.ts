import { and, desc, eq, exists, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import type { Followed } from "../contract/listener.ts";
import type { Place } from "../contract/message.ts";
import { wellFormed } from "../support/text.ts";
import type { Accounts, Admission, Amounts, Ask, Reserved, Settlement } from "./budgets.ts";
import { prepareCall } from "./call.ts";
import { joinParts } from "./checkpoints.ts";
import { readPauses } from "./pauses.ts";
import { type Database, rethrow, sqlState } from "./postgres/index.ts";
import type {
  Accepted,
  Arrival,
  Claim,
  Ending,
  Fenced,
  HistoryWindow,
  OpenLane,
  Progress,
  StoredMessage,
  Taking,
} from "./records.ts";
import { type Claimed, messageRow } from "./sql/calls.ts";
import { functionSchema } from "./sql/index.ts";
import { has, without } from "./sql/json.ts";
import { conversations, lanes, messages, rateLimits, turns } from "./tables/core.ts";

const UNIQUE_VIOLATION = "23505";
const { details, place } = messageRow();

export type Store = Awaited<ReturnType<typeof createStore>>;

/** One bot's durable state. */
export async function createStore(db: Database, bot: string, history: HistoryWindow) {
  const schema = await functionSchema();

  const calls = {
    accept: prepareCall(db, schema, "accept"),
    takeOver: prepareCall(db, schema, "take_over"),
    save: prepareCall(db, schema, "save"),
    takeCorrections: prepareCall(db, schema, "take_corrections"),
    finish: prepareCall(db, schema, "finish"),
    reserve: prepareCall(db, schema, "reserve"),
    settle: prepareCall(db, schema, "settle"),
    admit: prepareCall(db, schema, "admit"),
    tell: prepareCall(db, schema, "tell"),
  };

  const timed = (claim: Claimed | null | undefined, askedAt: number): Claim | undefined =>
    claim ? { ...claim, askedAt, turn: { ...claim.turn, checkpoint: joinParts(claim.turn.checkpoint) } } : undefined;
  const millis = (interval: ReturnType<typeof sql>) => sql`(extract(epoch from ${interval}) * 1000)::float8`;
  const openLane = {
    laneId: lanes.id,
    fence: lanes.fence,
    dueInMs: millis(sql`${lanes.wakeAt} - now()`).mapWith(Number),
    silentMs: millis(sql`now() - ${lanes.stampedAt}`).mapWith(Number),
    userId: sql<string>`coalesce(${lanes.userId}, '')`,
    attempts: sql<number>`coalesce((select t.attempts from ${turns} t where t.id = turn_id), 0)`,
  };
  const ownedConversation = ({ laneId, fence, conversation }: Claim) =>
    and(
      eq(conversations.id, conversation.id),
      exists(
        db
          .select({ id: lanes.id })
          .from(lanes)
          .where(and(eq(lanes.id, laneId), eq(lanes.fence, fence))),
      ),
    );

  return {
    async accept(arrival: Arrival, owner: string): Promise<Accepted> {
      const askedAt = performance.now();
      const { claim, others, ...result } = await calls.accept({ ...arrival, bot, owner, history });
      return {
        ...result,
        claim: timed(claim, askedAt),
        others: others?.map((other) => ({ ...other, claim: timed(other.claim, askedAt) })),
      };
    },

    /** Succeeds only if the fence is unchanged and the owner has been silent for `silentMs`. */
    async takeOver(
      { laneId, fence }: Fenced,
      silentMs: number,
      owner?: string,
      leastAttempt?: number,
    ): Promise<Claim | undefined> {
      const askedAt = performance.now();
      return timed(await calls.takeOver({ laneId, fence, silentMs, owner, leastAttempt, history }), askedAt);
    },

    /** False when the lane has another owner, "stop" when someone has asked for that, and else what a `reader` has not read. */
    save: ({ laneId, fence }: Fenced, progress: Progress = {}) => calls.save({ laneId, fence, ...progress }),

    /** Null when the lane has another owner. */
    takeCorrections: ({ laneId, fence }: Fenced, taking: Taking) => calls.takeCorrections({ laneId, fence, ...taking }),

    async isWaiting(key: string): Promise<boolean> {
      return (await db.$count(messages, and(eq(messages.key, key), isNull(messages.turnId))).catch(rethrow)) > 0;
    },

    /** Returns the claim on the lane's next turn, if messages were waiting. */
    async finish({ laneId, fence }: Fenced, ending: Ending, owner: string): Promise<Claim | undefined> {
      const askedAt = performance.now();
      return timed(await calls.finish({ laneId, fence, ...ending, owner, history }), askedAt);
    },

    /** Null when the lane has another owner. The turn's end settles it. */
    reserve: ({ laneId, fence }: Fenced, ask: Ask) => calls.reserve({ laneId, fence, ...ask }),

    /** For work outside a turn, which calls `settle` when it is done. */
    reserveAs: (holder: string, ask: Ask) => calls.reserve({ holder, ...ask }) as Promise<Reserved>,

    settle: (holder: string, spent: Amounts, rest: Settlement = {}) => calls.settle({ bot, holder, spent, ...rest }),

    /** Null when the lane has another owner. */
    admit: (
      { laneId, fence }: Fenced,
      { key, control }: Pick<StoredMessage, "key" | "control">,
      standing: Admission,
      rates: Accounts | undefined,
      follows: boolean,
    ) => calls.admit({ laneId, fence, key, control, standing, rates, follows }),

    tell: (key: string, person: string, reference: string) => calls.tell({ key, person, reference }),

    pauses: () => readPauses(db, bot),

    /** Lanes with unfinished work, the most overdue first. With a conversation, only its lane. */
    openLanes(limit: number, conversationId?: string): Promise<OpenLane[]> {
      const itsLane = (id: string) =>
        inArray(lanes.id, db.select({ id: conversations.laneId }).from(conversations).where(eq(conversations.id, id)));
      return db
        .select(openLane)
        .from(lanes)
        .where(and(eq(lanes.bot, bot), isNotNull(lanes.wakeAt), conversationId ? itsLane(conversationId) : undefined))
        .orderBy(lanes.wakeAt)
        .limit(limit)
        .catch(rethrow);
    },

    /** Lanes that are due, in the order in which workspaces and people take turns: `limit` with an owner, and as many without. */
    backlog(limit: number): Promise<OpenLane[]> {
      const first = sql`(
        select id as lane, place from (
          select id, row_number() over (partition by is_free order by in_workspace, wake_at) place from (
            select *, row_number() over (partition by is_free, workspace order by of_person, wake_at) in_workspace from (
              select *, row_number() over (partition by is_free, workspace, user_id order by wake_at) of_person from (
                select id, wake_at, user_id, stamped_at is null is_free,
                  hashtext(split_part(id, '/', 2) || '/' || split_part(id, '/', 3)) workspace
                from ${lanes} where bot = ${bot} and wake_at <= now()) due) of_people) of_workspaces) ranked
        where place <= ${limit}) head`;
      return db
        .select(openLane)
        .from(lanes)
        .innerJoin(first, sql`lane = ${lanes.id}`)
        .orderBy(sql`place`)
        .catch(rethrow);
    },

    /** Tells the turns that are claimed from now on, on any instance. */
    async noteLimit(name: string, ms: number): Promise<void> {
      const ended = sql`ctid = any (array(
        select ctid from ${rateLimits} where ends_at < now() - interval '1 minute' and name <> ${name} for update skip locked))`;
      await db
        .with(db.$with("ended").as(db.delete(rateLimits).where(ended).returning()))
        .insert(rateLimits)
        .values({ bot, name, endsAt: sql`now() + ${Math.ceil(ms)}::int * interval '1 millisecond'` })
        .onConflictDoUpdate({
          target: [rateLimits.bot, rateLimits.name],
          set: { endsAt: sql`greatest(${rateLimits.endsAt}, excluded.ends_at)` },
        })
        .catch(rethrow);
    },

    followed(adapter: string, limit: number): Promise<Followed[]> {
      const latest = db
        .select({ position: messages.position, place: messages.place, details: messages.details })
        .from(messages)
        .where(
          and(
            eq(messages.conversationId, conversations.id),
            isNotNull(messages.turnId),
            eq(messages.role, "user"),
            sql.raw(`${details.kind} in ('mention', 'dm', 'subscribed') and not ${has(details.proactive)}`),
          ),
        )
        .orderBy(desc(messages.turnId), desc(messages.position))
        .limit(1)
        .as("latest");
      const { workspaceId, channelId, isDM } = conversations;
      const threadId = sql<string>`${sql.raw(`${details.threadId}`)}`;
      return db
        .select({
          workspaceId,
          channelId,
          isDM,
          threadId,
          position: latest.position,
          place: sql<Place>`${sql.raw(without(place.secret))}`,
        })
        .from(conversations)
        .innerJoinLateral(latest, sql`true`)
        .where(and(eq(conversations.bot, bot), eq(conversations.adapter, adapter), conversations.subscribed))
        .orderBy(desc(latest.position))
        .limit(limit)
        .catch(rethrow);
    },

    async checkLater(laneIds: string[], ms: number): Promise<void> {
      // Skipping locked rows keeps two sweeps from deadlocking. Whoever holds such a row sets its time anyway.
      const unlocked = db
        .select({ id: lanes.id })
        .from(lanes)
        .where(and(inArray(lanes.id, laneIds), isNotNull(lanes.stampedAt), sql`${lanes.wakeAt} <= now()`))
        .for("update", { skipLocked: true });
      await db
        .update(lanes)
        .set({ wakeAt: sql`now() + ${Math.ceil(ms)}::int * interval '1 millisecond'` })
        .where(inArray(lanes.id, unlocked))
        .catch(rethrow);
    },

    async setSubscribed(claim: Claim, subscribed: boolean): Promise<void> {
      await db.update(conversations).set({ subscribed }).where(ownedConversation(claim)).catch(rethrow);
    },

    /** False when another conversation has that memory thread. */
    async nameMemoryThread(
      claim: Claim,
      memoryThreadId: string,
      resourceId: string,
      hasOwner: boolean,
    ): Promise<boolean> {
      try {
        await db
          .update(conversations)
          .set({ memoryThreadId: wellFormed(memoryThreadId), resourceId: wellFormed(resourceId), hasOwner })
          .where(and(ownedConversation(claim), isNull(conversations.memoryThreadId)));
        return true;
      } catch (error) {
        return sqlState(error) === UNIQUE_VIOLATION ? false : rethrow(error);
      }
    },

    /** Whether the database can take a message. */
    async readiness(): Promise<"ready" | "unmigrated" | "read-only" | "no rights"> {
      const mayUse = (rights: string[], check: string) =>
        sql.raw(rights.map((right) => `${check}, '${right}')`).join(" and "));
      const [row] = await db
        .select({
          isReadOnly: sql<boolean>`current_setting('transaction_read_only')::boolean`,
          hasRights: sql<boolean>`has_schema_privilege(own.oid, 'usage') and has_schema_privilege('threadline', 'usage') and (
            select bool_and(${mayUse(["select", "insert", "update", "delete"], "has_table_privilege(c.oid")})
            from pg_class c join pg_namespace n on n.oid = c.relnamespace where n.nspname = 'threadline' and c.relkind = 'r')`,
        })
        .from(sql`pg_namespace own`)
        .where(sql`own.nspname = ${schema}`)
        .catch(rethrow);
      if (!row) return "unmigrated";
      return row.hasRights ? (row.isReadOnly ? "read-only" : "ready") : "no rights";
    },
  };
}
