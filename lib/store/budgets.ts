import { and, desc, gt, inArray, lte, sql } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { budgets, holds } from "./tables/policy.ts";
import type { StoryEvent } from "./timeline.ts";

/** Whose limits a message counts against. Each begins with its adapter's name and a colon. */
export interface Payer {
  user?: string | undefined;
  /** The same as `user`, where that is another app. */
  app?: string | undefined;
  channel?: string | undefined;
  workspace?: string | undefined;
}

/** The most that each account may use in a window, by its key. */
export type Accounts = Record<string, number>;

export interface Amounts {
  tokens: number;
  usd: number;
}

export interface Exhausted {
  key: string;
  /** When its window ends, in milliseconds since 1970. */
  until: number;
}

/** What the policy made of a message. */
export interface Admission {
  payer?: Payer | undefined;
  /** The rule that keeps its author out. */
  refusal?: string | undefined;
  /** A look-up failed. Until its turn has tried again, it is treated as refused. */
  isUnchecked?: boolean | undefined;
  /** It came after a limit on messages was reached. */
  exhausted?: Exhausted | undefined;
}

/** The claim adds to `base` for the size of the history that it reads. */
export interface Reservation {
  accounts: Accounts;
  base: Amounts;
  usdPerToken: number;
  maxInputTokens: number;
}

/** Replaces what a holder has reserved. Asking twice changes nothing. */
export interface Ask {
  accounts: Accounts;
  /** All that it has spent so far. */
  spent: Amounts;
  least: Amounts;
  most: Amounts;
  /** What it goes on holding if it is turned down. */
  keep: Amounts;
  /** It makes do with what others have not reserved. */
  cannotWait: boolean;
}

export interface Reserved {
  granted: Partial<Amounts>;
  /** `isTooSmall`: even an unused window would not have room. */
  exhausted?: Exhausted & { isTooSmall: boolean };
  /** There would be room, but for what others have reserved. */
  isBusy?: boolean;
}

export interface Spend extends Partial<Amounts> {
  /** Messages that were counted and turned out to be chatter. */
  uncounted?: { accounts: Accounts; messages: number };
}

const startsWith = (column: typeof budgets.key | typeof holds.key, prefix: string) =>
  sql`starts_with(${column}, ${prefix})`;

/** The accounts of one limit that have used the most in their current window. */
export function topAccounts(db: Database, prefix: string, count: number) {
  const reserved = sql`(select coalesce(sum(h.amount), 0) from ${holds} h where h.key = budgets.key)`.mapWith(Number);
  return db
    .select({ key: budgets.key, used: budgets.used, reserved, endsAt: budgets.endsAt })
    .from(budgets)
    .where(and(startsWith(budgets.key, prefix), gt(budgets.endsAt, sql`now()`)))
    .orderBy(desc(budgets.used), budgets.key)
    .limit(count)
    .catch(rethrow);
}

/** Removes a person, as `adapter:userId`, from all accounts. Their own limits start afresh. */
export async function eraseBudgets(db: Database, bot: string, person: string): Promise<void> {
  for (const table of [budgets, holds]) {
    const isTheirs = sql`regexp_replace(${table.key}, '^([^/]*/){4}', '') = ${person}`;
    await db
      .delete(table)
      .where(and(startsWith(table.key, `${bot}/user/`), isTheirs))
      .catch(rethrow);
  }
  await db
    .update(budgets)
    .set({ told: sql`${budgets.told} - ${person}::text` })
    .where(and(startsWith(budgets.key, `${bot}/`), sql`${budgets.told} ? ${person}::text`))
    .catch(rethrow);
}

/** Removes the accounts whose window has ended, and reservations too old to count in any. */
export async function pruneBudgets(db: Database, bot: string): Promise<void> {
  // Skipping rows that are in use keeps this out of the order in which turns lock them.
  const ended = db
    .select({ key: budgets.key })
    .from(budgets)
    .where(and(startsWith(budgets.key, `${bot}/`), lte(budgets.endsAt, sql`now()`)))
    .for("update", { skipLocked: true });
  await db.delete(budgets).where(inArray(budgets.key, ended)).catch(rethrow);
  await db
    .delete(holds)
    .where(and(startsWith(holds.key, `${bot}/`), lte(holds.lapsesAt, sql`now() - interval '31 days'`)))
    .catch(rethrow);
}

/** The model calls of work outside a turn, and the turn that has ended and is to bear them, if one is. */
export interface Settlement {
  calls?: StoryEvent[];
  reference?: string | undefined;
}
