import { and, eq, inArray, isNotNull, isNull, lte, or, sql } from "drizzle-orm";
import { callFunction } from "./call.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import type { Erasure, ExportCursor } from "./records.ts";
import type { Days } from "./sql/calls.ts";
import { conversations } from "./tables/core.ts";
import { erasures } from "./tables/erasures.ts";
import { webFiles } from "./tables/web.ts";

export function personalDataStore(db: Database, bot: string) {
  return {
    eraseStep: (erasure: Erasure & { isAsked?: true | undefined }) =>
      callFunction(db, "erase_step", { ...erasure, bot }),

    async endErasure(id: number): Promise<void> {
      await db.delete(erasures).where(eq(erasures.id, id)).catch(rethrow);
    },

    /** One that was left unfinished, or that of a workspace which was uninstalled this long ago. */
    async dueErasure(afterUninstallDays: number | undefined): Promise<Erasure | undefined> {
      const isDue =
        afterUninstallDays === undefined
          ? undefined
          : lte(erasures.createdAt, sql`now() - ${afterUninstallDays}::int * interval '1 day'`);
      const [due] = await db
        .select({ kind: erasures.kind, subject: erasures.subject })
        .from(erasures)
        .where(and(eq(erasures.bot, bot), or(isNotNull(erasures.steppedAt), isDue)))
        .orderBy(erasures.id)
        .limit(1)
        .catch(rethrow);
      return due;
    },

    /** Whether anything is stored under an adapter's name, which may no longer be configured. */
    async knowsAdapter(adapter: string): Promise<boolean> {
      const isIts = and(eq(conversations.bot, bot), eq(conversations.adapter, adapter));
      return (
        (await db.select({ id: conversations.id }).from(conversations).where(isIts).limit(1).catch(rethrow)).length > 0
      );
    },

    pruneStep: (days: Days) => callFunction(db, "prune_step", { ...days, bot }),

    exportStep: (subject: string, from: ExportCursor | undefined) =>
      callFunction(db, "export_step", { subject, from, bot }),

    /** Uploads whose bytes are still to be deleted. */
    discardedUploads: (limit: number) =>
      db
        .select({ id: webFiles.id, size: webFiles.size })
        .from(webFiles)
        .where(eq(webFiles.channelKey, bot))
        .limit(limit)
        .catch(rethrow),

    async forgetUploads(ids: string[]): Promise<void> {
      await db.delete(webFiles).where(inArray(webFiles.id, ids)).catch(rethrow);
    },
  };
}

/** An uninstall stops the workspace's schedules, and starts the time until its erasure. An install calls the erasure off. */
export async function setInstalled(
  db: Database,
  bot: string,
  adapter: string,
  workspaceId: string,
  isInstalled: boolean,
) {
  const row = { bot, kind: "workspace" as const, subject: `${adapter}:${workspaceId}` };
  const isIt = and(eq(erasures.bot, bot), eq(erasures.kind, row.kind), eq(erasures.subject, row.subject));
  if (isInstalled) {
    await db
      .delete(erasures)
      .where(and(isIt, isNull(erasures.steppedAt)))
      .catch(rethrow);
    return;
  }
  await db.insert(erasures).values(row).onConflictDoNothing().catch(rethrow);
  await callFunction(db, "stop_workspace_schedules", { bot, adapter, workspaceId });
}
