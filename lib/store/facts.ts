import { and, desc, eq, notInArray } from "drizzle-orm";
import { wellFormed } from "../support/text.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { facts } from "./tables/core.ts";

/** All of an owner's facts in one place go into each prompt, so the oldest give way beyond this. */
const MAX_FACTS = 50;

/** In place of an audience, for the facts that an owner's one-to-one conversations share. */
export const OWNERS_AUDIENCE = "owner";

export interface FactScope {
  audience: string;
  owner: string;
}

export interface Fact {
  id: number;
  text: string;
}

export type Facts = ReturnType<typeof createFacts>;

export function createFacts(db: Database, bot: string) {
  const within = ({ audience, owner }: FactScope) =>
    and(eq(facts.bot, bot), eq(facts.audience, audience), eq(facts.owner, owner));
  return {
    list: (scope: FactScope): Promise<Fact[]> =>
      db.select({ id: facts.id, text: facts.text }).from(facts).where(within(scope)).orderBy(facts.id).catch(rethrow),

    async remember(scope: FactScope, text: string): Promise<void> {
      await db
        .insert(facts)
        .values({ bot, ...scope, text: wellFormed(text) })
        .onConflictDoNothing()
        .catch(rethrow);
      const kept = db
        .select({ id: facts.id })
        .from(facts)
        .where(within(scope))
        .orderBy(desc(facts.id))
        .limit(MAX_FACTS);
      await db
        .delete(facts)
        .where(and(within(scope), notInArray(facts.id, kept)))
        .catch(rethrow);
    },

    /** Without an id, forgets all. Returns how many there were. */
    async forget(scope: FactScope, id?: number): Promise<number> {
      const chosen = and(within(scope), id === undefined ? undefined : eq(facts.id, id));
      return (await db.delete(facts).where(chosen).returning({ id: facts.id }).catch(rethrow)).length;
    },
  };
}
