import { sql } from "drizzle-orm";
import { rethrow } from "../postgres/index.ts";
import { lanes, messages, requests } from "../tables/core.ts";
import { botIn, millis, type Viewer } from "./shared.ts";
import type { Workload } from "./views.ts";

/** What is unfinished now. Each count reads a partial index, so finished work costs nothing. */
export async function readWorkload({ db, bot }: Viewer): Promise<Workload> {
  const ofThisBot = sql`${botIn(sql`conversation_id`)} = ${bot}`;
  const [row] = await db
    .select({
      running: sql<number>`(select count(turn_id)::int from ${lanes} where bot = ${bot} and wake_at is not null)`,
      queued: sql<number>`count(*)::int`,
      oldestQueuedAt: millis<number | null>(sql`min(created_at)`),
      openRequests: sql<number>`(select count(*)::int from ${requests} where status = 'open' and ${ofThisBot})`,
    })
    .from(messages)
    .where(sql`turn_id is null and not_before is null and ${ofThisBot}`)
    .catch(rethrow);
  return row as Workload;
}
