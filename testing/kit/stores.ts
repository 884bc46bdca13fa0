import { sql } from "drizzle-orm";
import { openEmbeddedPostgres } from "../../lib/store/postgres/embedded.ts";
import type { Database } from "../../lib/store/postgres/index.ts";
import { openEmbeddedRedis } from "../../lib/store/redis/embedded.ts";
import { lazily } from "../../lib/support/cache.ts";

/** Postgres takes seconds to create, so all the bots of a process share it, each under an id of its own. */
export const sharedStores = lazily(async () => {
  const [{ db }, { redis }] = await Promise.all([openEmbeddedPostgres(), openEmbeddedRedis()]);
  return { db, redis };
});

/**
 * Idle Postgres sets an alarm to flush its statistics ten seconds later, and in PGlite that is a timer which holds the
 * process. Flushing now removes the need, and a statement with a short time-out replaces the timer.
 */
export function releaseAlarm(db: Database): Promise<void> {
  return db.transaction(async (transaction) => {
    await transaction.execute(sql`set local statement_timeout = 50`);
    await transaction.execute(sql`select pg_stat_force_next_flush()`);
  });
}
