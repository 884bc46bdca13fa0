import { and, eq, gt, isNull, lt, lte, or, sql } from "drizzle-orm";
import type { Vault, VaultEntry } from "../contract/vault.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { vault } from "./tables/core.ts";

const PAGE_SIZE = 500;

export interface Replacement {
  name: string;
  before: string;
  after: string;
}

export type WholeVault = ReturnType<typeof createVault>;

/** Small named values that must outlive Redis, such as sign-ins. Whoever stores a secret here encrypts it first. */
export function createVault(db: Database, bot: string) {
  const isOurs = and(eq(vault.bot, bot), or(isNull(vault.expiresAt), gt(vault.expiresAt, sql`now()`)));
  const named = (name: string) => and(isOurs, eq(vault.name, name));
  const expiry = (ttlMs?: number) => (ttlMs ? sql`now() + ${ttlMs}::float8 * interval '1 millisecond'` : null);
  const someName = { name: vault.name };

  function upsert(name: string, value: string, ttlMs: number | undefined, onlyIfFree: boolean) {
    const set = { value, expiresAt: expiry(ttlMs) };
    const condition = onlyIfFree ? { setWhere: lte(vault.expiresAt, sql`now()`) } : {};
    return db
      .insert(vault)
      .values({ bot, name, ...set })
      .onConflictDoUpdate({ target: [vault.bot, vault.name], set, ...condition })
      .returning(someName);
  }

  function change(name: string, before: string, after: string | undefined, ttlMs: number | undefined) {
    const isUnchanged = and(named(name), eq(vault.value, before));
    if (after === undefined) return db.delete(vault).where(isUnchanged).returning(someName);
    return db
      .update(vault)
      .set({ value: after, expiresAt: expiry(ttlMs) })
      .where(isUnchanged)
      .returning(someName);
  }

  async function* pages(prefix: string): AsyncGenerator<VaultEntry[]> {
    for (let last: string | undefined = ""; last !== undefined; ) {
      const page: VaultEntry[] = await db
        .select({ name: vault.name, value: vault.value })
        .from(vault)
        .where(and(isOurs, sql`starts_with(${vault.name}, ${prefix})`, gt(vault.name, last)))
        .orderBy(vault.name)
        .limit(PAGE_SIZE)
        .catch(rethrow);
      yield page;
      last = page[PAGE_SIZE - 1]?.name;
    }
  }

  const basics: Vault = {
    async get(name) {
      const [row] = await db.select({ value: vault.value }).from(vault).where(named(name)).catch(rethrow);
      return row?.value;
    },
    async set(name, value, ttlMs) {
      if (ttlMs) await db.delete(vault).where(lt(vault.expiresAt, sql`now()`)).catch(rethrow);
      await upsert(name, value, ttlMs, false).catch(rethrow);
    },
    async take(name) {
      const [row] = await db.delete(vault).where(named(name)).returning({ value: vault.value }).catch(rethrow);
      return row?.value;
    },
    async swap(name, before, after, ttlMs) {
      if (before !== undefined) return (await change(name, before, after, ttlMs).catch(rethrow)).length > 0;
      if (after !== undefined) return (await upsert(name, after, ttlMs, true).catch(rethrow)).length > 0;
      return (await basics.get(name)) === undefined;
    },
    async list(prefix) {
      const entries: VaultEntry[] = [];
      for await (const page of pages(prefix)) entries.push(...page);
      return entries;
    },
  };

  return {
    ...basics,
    pages,
    /** Replaces those values that are still as they were, keeping their expiry. Resolves to how many. */
    async replaceAll(replacements: Replacement[]): Promise<number> {
      const given = sql`jsonb_to_recordset(${JSON.stringify(replacements)}::text::jsonb) as given(name text, before text, after text)`;
      const replaced = await db
        .update(vault)
        .set({ value: sql`given.after` })
        .from(given)
        .where(and(eq(vault.bot, bot), eq(vault.name, sql`given.name`), eq(vault.value, sql`given.before`)))
        .returning(someName)
        .catch(rethrow);
      return replaced.length;
    },
  };
}
