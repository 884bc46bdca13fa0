import { inArray, sql } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { channelPrivacy } from "./tables/console.ts";

const { audience, isPrivate, checkedAt } = channelPrivacy;

export const privacyStore = (db: Database) => ({
  read: (audiences: string[]) =>
    db
      .select({
        audience,
        isPrivate,
        isStale: sql<boolean>`${isPrivate} is null or ${checkedAt} < now() - interval '1 hour'`,
      })
      .from(channelPrivacy)
      .where(inArray(audience, audiences))
      .catch(rethrow),

  /** A group DM can be turned into a channel, but what was said in it stays private. So a yes is never taken back. */
  async record(rows: { audience: string; isPrivate: boolean }[]): Promise<void> {
    await db
      .insert(channelPrivacy)
      // In one order, so that two callers cannot deadlock.
      .values(rows.toSorted((a, b) => a.audience.localeCompare(b.audience)))
      .onConflictDoUpdate({
        target: audience,
        set: { isPrivate: sql`excluded.is_private`, checkedAt: sql`now()` },
        setWhere: sql`${isPrivate} is not true`,
      })
      .catch(rethrow);
  },

  async eraseWorkspace(workspaceKey: string): Promise<void> {
    await db
      .delete(channelPrivacy)
      .where(sql`starts_with(${audience}, ${`${workspaceKey}/`})`)
      .catch(rethrow);
  },
});
