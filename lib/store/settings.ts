import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { callFunction } from "./call.ts";
import { millis, type Paging, pageOf } from "./console/shared.ts";
import type { Page } from "./console/views.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import type { ChangeRow, Entry, SettingsInForce, Values } from "./setting-records.ts";
import { settingChanges, settings } from "./tables/settings.ts";

type Change = Omit<ChangeRow, "differences"> & Record<"before" | "after", Values>;

/** What would hold for a turn in a conversation. `person` is `adapter:userId`. */
export const settingsFor = (db: Database, conversationId: string, person?: string): Promise<SettingsInForce | null> =>
  callFunction(db, "settings_for", { conversationId, person });

export type SettingsStore = ReturnType<typeof settingsStore>;

export function settingsStore(db: Database, bot: string) {
  const { target, version, workspaceId } = settings;
  const entries = (where: SQL, value = sql<Values>`${settings.value}`): Promise<Entry[]> =>
    db
      .select({ target, version, workspaceId, settings: value })
      .from(settings)
      .where(and(eq(settings.bot, bot), where))
      .orderBy(target)
      .catch(rethrow);

  const changes = (where: SQL | undefined, limit: number) =>
    db
      .select({
        key: settingChanges.id,
        id: settingChanges.id,
        at: millis(settingChanges.createdAt),
        target: settingChanges.target,
        workspaceId,
        before: sql<Values>`${settingChanges.before}`,
        after: sql<Values>`${settingChanges.after}`,
        undoes: settingChanges.undoes,
      })
      .from(settingChanges)
      .innerJoin(settings, and(eq(settings.bot, settingChanges.bot), eq(target, settingChanges.target)))
      .where(and(eq(settingChanges.bot, bot), where))
      .orderBy(desc(settingChanges.id))
      .limit(limit)
      .catch(rethrow);

  async function erase(where: SQL): Promise<void> {
    const gone = sql`delete from ${settings} where bot = ${bot} and ${where} returning target`;
    await db
      .execute(sql`with gone as (${gone}) delete from ${settingChanges} where bot = ${bot} and target in (table gone)`)
      .catch(rethrow);
  }

  return {
    read: async (name: string): Promise<Entry> =>
      (await entries(eq(target, name)))[0] ?? { target: name, version: 0, settings: {}, workspaceId: null },

    list: () => entries(sql`${settings.value} <> '{}'`),

    /** Those that have limits, without their instructions. */
    limiting: () =>
      entries(sql`${settings.value} ?| '{limits,today}'`, sql<Values>`${settings.value} - 'instructions'`),

    /** The word on `autoRespond` of each target that has one. */
    async autoResponding(): Promise<Record<string, boolean>> {
      const rows = await db
        .select({ target, isOn: sql<boolean>`${settings.value}->'autoRespond'` })
        .from(settings)
        .where(and(eq(settings.bot, bot), sql`${settings.value} ? 'autoRespond'`))
        .catch(rethrow);
      return Object.fromEntries(rows.map((row) => [row.target, row.isOn]));
    },

    /** Stores the change with its record, and returns that one's id. Nothing, if `was` is no longer the latest. */
    write: (was: Entry, after: Values, undoes?: number) =>
      callFunction(db, "change_settings", { bot, was, after, undoes }),

    change: async (id: number): Promise<Change | undefined> => (await changes(eq(settingChanges.id, id), 1))[0],

    async changes({ before, limit, target: name }: Paging & { target?: string | undefined }): Promise<Page<Change>> {
      const isOnPage = before ? lt(settingChanges.id, Number(before)) : undefined;
      return pageOf(await changes(and(isOnPage, name ? eq(settingChanges.target, name) : undefined), limit + 1), limit);
    },

    eraseTarget: (name: string) => erase(eq(target, name)),

    eraseWorkspace: (adapter: string, id: string) =>
      erase(sql`workspace_id = ${id} and starts_with(target, ${`channels/${adapter}:`})`),

    /** Drops old changes, and what is left of people who no longer have either a limit or a change. */
    async prune(days: number | undefined): Promise<void> {
      if (!days) return;
      const isOld = lt(settingChanges.createdAt, sql`now() - ${days}::int * interval '1 day'`);
      await db
        .delete(settingChanges)
        .where(and(eq(settingChanges.bot, bot), isOld))
        .catch(rethrow);
      await erase(sql`starts_with(target, 'people/') and not value ? 'limits' and not exists (
        select from ${settingChanges} c where c.bot = settings.bot and c.target = settings.target)`);
    },
  };
}
