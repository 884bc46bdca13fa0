import { and, eq, gt, inArray, not, or, sql } from "drizzle-orm";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webFiles } from "../../../lib/store/tables/web.ts";
import type { Viewer } from "../../../lib/store/web-records.ts";

export type StoredFile = typeof webFiles.$inferSelect;

export function createUploads(db: Database) {
  return {
    async add(file: typeof webFiles.$inferInsert): Promise<void> {
      await db.insert(webFiles).values(file).onConflictDoNothing().catch(rethrow);
    },

    /** Those of the channel that were sent, or are the viewer's own. */
    find: async ({ channelKey, userId }: Viewer, ids: string[]): Promise<StoredFile[]> =>
      ids.length
        ? db
            .select()
            .from(webFiles)
            .where(
              and(
                eq(webFiles.channelKey, channelKey),
                inArray(webFiles.id, ids),
                or(webFiles.isSent, eq(webFiles.userId, userId)),
              ),
            )
            .catch(rethrow)
        : [],

    async lastDay(userId: string) {
      const [used] = await db
        .select({ files: sql`count(*)`.mapWith(Number), bytes: sql`coalesce(sum(size), 0)`.mapWith(Number) })
        .from(webFiles)
        .where(and(eq(webFiles.userId, userId), gt(webFiles.createdAt, sql`now() - interval '1 day'`)))
        .catch(rethrow);
      return used ?? { files: 0, bytes: 0 };
    },

    /** False if the upload was removed meanwhile. */
    async gotPart(id: string, part: number): Promise<boolean> {
      const parts = sql`array_append(array_remove(${webFiles.parts}, ${part}::int), ${part}::int)`;
      const rows = await db
        .update(webFiles)
        .set({ parts })
        .where(eq(webFiles.id, id))
        .returning({ id: webFiles.id })
        .catch(rethrow);
      return rows.length > 0;
    },

    /** False if it has been sent. */
    async removeUnsent(id: string): Promise<boolean> {
      const isIt = and(eq(webFiles.id, id), not(webFiles.isSent));
      return (await db.delete(webFiles).where(isIt).returning({ id: webFiles.id }).catch(rethrow)).length > 0;
    },
  };
}
