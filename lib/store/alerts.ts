import { and, eq, sql } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { alerts } from "./tables/core.ts";

/** Lets one caller through in each period, and tells it how many were held back. The others are counted. */
export async function admitAlert(db: Database, bot: string, kind: string, everyMinutes: number) {
  const isDue = sql`${alerts.sentAt} <= now() - ${everyMinutes}::int * interval '1 minute'`;
  const [row] = await db
    .insert(alerts)
    .values({ bot, kind })
    .onConflictDoUpdate({
      target: [alerts.bot, alerts.kind],
      set: {
        sentAt: sql`case when ${isDue} then now() else ${alerts.sentAt} end`,
        held: sql`case when ${isDue} then 0 else ${alerts.held} + 1 end`,
        reported: sql`case when ${isDue} then ${alerts.held} else ${alerts.reported} end`,
      },
    })
    .returning()
    .catch(rethrow);
  return row?.held === 0 ? row.reported : undefined;
}

/** Adds what an alert that failed should have told to the count of the next. */
export async function holdAlerts(db: Database, bot: string, kind: string, count: number): Promise<void> {
  await db
    .update(alerts)
    .set({ held: sql`${alerts.held} + ${count}::int` })
    .where(and(eq(alerts.bot, bot), eq(alerts.kind, kind)))
    .catch(rethrow);
}
