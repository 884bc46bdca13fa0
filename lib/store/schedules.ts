import { and, eq, gt, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { callFunction } from "./call.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import type { Arrival, Moment, NewSchedule, Post } from "./records.ts";
import { fields, has } from "./sql/json.ts";
import { conversations } from "./tables/core.ts";
import { schedules } from "./tables/schedules.ts";

const IS_POST = has(fields<Arrival["message"]>("schedules.message").proactive.post);

export function scheduleStore(db: Database, bot: string) {
  const { id, owner, text, cron, timeZone, nextAt, stoppedFor, conversationId } = schedules;
  const { adapter, workspaceId, channelId, isDM, audience } = conversations;
  const kind = sql<"text" | "prompt">`case when ${sql.raw(IS_POST)} then 'text' else 'prompt' end`;
  const shown = { id, owner, adapter, workspaceId, channelId, isDM, kind, text, cron, timeZone, nextAt, stoppedFor };
  const select = (chosen: SQL | undefined, limit: number) =>
    db
      .select({ schedule: shown, audience, conversationId })
      .from(schedules)
      .innerJoin(conversations, eq(conversations.id, conversationId))
      .where(and(eq(schedules.bot, bot), chosen))
      .orderBy(id)
      .limit(limit)
      .catch(rethrow);

  return {
    /** Returns what the message under the arrival's key carries, which is this one's unless an earlier call took the key. */
    queuePost: (arrival: Post) => callFunction(db, "queue_post", { ...arrival, bot }),

    /** Nothing, if its owner has as many as they may. */
    async add(schedule: NewSchedule) {
      const added = await callFunction(db, "add_schedule", { ...schedule, bot });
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
    cancel: (id: number, owner?: string) => callFunction(db, "cancel_schedule", { id, owner, bot }),

    advance: (id: string, firedAt: number, next: Moment | undefined) =>
      callFunction(db, "advance_schedule", { id, firedAt, next }),

    /** The status of the occurrence's turn, if the schedule was stopped for it. */
    judge: (id: string, reference: string) => callFunction(db, "judge_occurrence", { id, reference }),
  };
}

export type ScheduleStore = ReturnType<typeof scheduleStore>;
