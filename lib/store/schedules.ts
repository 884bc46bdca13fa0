import { and, eq, gt, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { callFunction } from "./call.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import type { Arrival } from "./records.ts";
import { conversations } from "./tables/core.ts";
import { schedules } from "./tables/schedules.ts";

export interface Moment {
  at: number;
  /** That of its message. */
  position: string;
}

export interface NewSchedule extends Arrival {
  owner: string;
  /** How many its owner may have. */
  most: number;
  text: string;
  cron: string | null;
  timeZone: string;
  first: Moment;
}

export function scheduleStore(db: Database, bot: string) {
  const call = <Result>(name: string, input: object) => callFunction<Result>(db, name, { ...input, bot });
  const { id, owner, text, cron, timeZone, nextAt, stoppedFor, conversationId } = schedules;
  const { adapter, workspaceId, channelId, isDM, audience } = conversations;
  const kind = sql<
    "text" | "prompt"
  >`case when ${schedules.message}->'proactive' ? 'post' then 'text' else 'prompt' end`;
  const fields = { id, owner, adapter, workspaceId, channelId, isDM, kind, text, cron, timeZone, nextAt, stoppedFor };
  const select = (chosen: SQL | undefined, limit: number) =>
    db
      .select({ schedule: fields, audience, conversationId })
      .from(schedules)
      .innerJoin(conversations, eq(conversations.id, conversationId))
      .where(and(eq(schedules.bot, bot), chosen))
      .orderBy(id)
      .limit(limit)
      .catch(rethrow);

  return {
    /** Returns what the message under the arrival's key carries, which is this one's unless an earlier call took the key. */
    queuePost: (arrival: Arrival) =>
      call<{ conversationId: string; fingerprint: string | null; attempt: string | null }>("queue_post", arrival),

    /** Nothing, if its owner has as many as they may. */
    async add(schedule: NewSchedule) {
      const added = await call<{ id: number; isRepeat: boolean } | null>("add_schedule", schedule);
      const [row] = added ? await select(eq(id, added.id), 1) : [];
      return added && row ? { ...row, isRepeat: added.isRepeat } : undefined;
    },

    /** Those that will fire, and those that were stopped. */
    list: (filter: { owner?: string | undefined; after?: number | undefined }, limit: number) =>
      select(
        and(
          or(isNotNull(nextAt), isNotNull(stoppedFor)),
          filter.owner ? eq(owner, filter.owner) : undefined,
          gt(id, filter.after ?? 0),
        ),
        limit,
      ),

    /** With an owner, only if it is theirs. */
    cancel: (id: number, owner?: string) => call<boolean>("cancel_schedule", { id, owner }),

    advance: (id: string, firedAt: number, next: Moment | undefined) =>
      call<null>("advance_schedule", { id, firedAt, next }),

    /** The status of the occurrence's turn, if the schedule was stopped for it. */
    judge: (id: string, reference: string) => call<string | null>("judge_occurrence", { id, reference }),
  };
}
