import { and, eq, gt, sql } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { alerts } from "./tables/core.ts";

export function alertStore(db: Database, bot: string, everyMinutes: number) {
  const endsAt = sql`${alerts.sentAt} + ${everyMinutes}::int * interval '1 minute'`;
  const isDue = sql`${endsAt} <= now()`;
  const dueInMs = sql`ceil(extract(epoch from ${endsAt} - now()) * 1000)`.mapWith(Number);
  const hasHeld = and(eq(alerts.bot, bot), gt(alerts.held, 0));
  const target = [alerts.bot, alerts.kind];

  return {
    /** Lets one caller through in each period, and tells it how many were held back. The others are counted. */
    async admit(kind: string): Promise<number | undefined> {
      const set = {
        sentAt: sql`case when ${isDue} then now() else ${alerts.sentAt} end`,
        held: sql`case when ${isDue} then 0 else ${alerts.held} + 1 end`,
        reported: sql`case when ${isDue} then ${alerts.held} else ${alerts.reported} end`,
      };
      const [row] = await db
        .insert(alerts)
        .values({ bot, kind })
        .onConflictDoUpdate({ target, set })
        .returning()
        .catch(rethrow);
      return row?.held === 0 ? row.reported : undefined;
    },

    async hold(kind: string, count: number): Promise<void> {
      await db
        .insert(alerts)
        .values({ bot, kind, held: count })
        .onConflictDoUpdate({ target, set: { held: sql`${alerts.held} + ${count}::int` } })
        .catch(rethrow);
    },

    /** For each kind with alerts held back, how long its period still lasts. */
    waits: async (): Promise<number[]> =>
      (await db.select({ dueInMs }).from(alerts).where(hasHeld).catch(rethrow)).map((row) => row.dueInMs),

    /** Gives one caller the counts of the periods that have ended, and begins new ones. */
    takeDue: () =>
      db
        .update(alerts)
        .set({ sentAt: sql`now()`, held: 0, reported: sql`${alerts.held}` })
        .where(and(hasHeld, isDue))
        .returning({ kind: alerts.kind, count: alerts.reported })
        .catch(rethrow),
  };
}
