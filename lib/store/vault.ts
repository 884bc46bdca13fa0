import { and, eq, gt, isNull, lt, or, sql } from "drizzle-orm";
import type { Vault } from "../contract/adapter.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { vault } from "./tables/core.ts";

/** Small named values that must outlive Redis, such as sign-ins. Whoever stores a secret here encrypts it first. */
export function createVault(db: Database, bot: string): Vault {
  const named = (name: string) => and(eq(vault.bot, bot), eq(vault.name, name));
  const isLive = or(isNull(vault.expiresAt), gt(vault.expiresAt, sql`now()`));
  return {
    async get(name: string): Promise<string | undefined> {
      const [row] = await db
        .select({ value: vault.value })
        .from(vault)
        .where(and(named(name), isLive))
        .catch(rethrow);
      return row?.value;
    },
    async set(name: string, value: string, ttlMs?: number): Promise<void> {
      const expiresAt = ttlMs ? sql`now() + ${ttlMs}::float8 * interval '1 millisecond'` : null;
      if (ttlMs) await db.delete(vault).where(lt(vault.expiresAt, sql`now()`)).catch(rethrow);
      await db
        .insert(vault)
        .values({ bot, name, value, expiresAt })
        .onConflictDoUpdate({ target: [vault.bot, vault.name], set: { value, expiresAt } })
        .catch(rethrow);
    },
    /** Removes a value, and returns it to one caller only. */
    async take(name: string): Promise<string | undefined> {
      const [row] = await db
        .delete(vault)
        .where(and(named(name), isLive))
        .returning({ value: vault.value })
        .catch(rethrow);
      return row?.value;
    },
  };
}
