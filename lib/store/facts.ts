import { and, desc, eq, notInArray, sql } from "drizzle-orm";
import { wellFormed } from "../support/text.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { facts } from "./tables/core.ts";

/** All of an owner's facts in one place go into each prompt, so the oldest give way beyond this. */
const MAX_FACTS = 50;

/** In place of an audience, for the facts that an owner's one-to-one conversations share. */
export const OWNERS_AUDIENCE = "owner";

/**
 * SQL for the bot, audience and owner of a person's facts in the conversation `c`. Facts follow the speaker, unless a
 * resolver named an owner. That owner's one-to-one conversations then share them.
 */
export const factsKey = (userId: string) => `c.bot,
  case when c.has_owner and c.is_dm then '${OWNERS_AUDIENCE}' else c.audience end,
  case when c.has_owner then c.resource_id else c.adapter || ':' || ${userId} end`;

export interface FactScope {
  conversationId: string;
  userId: string;
}

export interface Fact {
  id: number;
  text: string;
}

export type Facts = ReturnType<typeof createFacts>;

export function createFacts(db: Database, bot: string) {
  const keyOf = ({ conversationId, userId }: FactScope) => sql`select ${sql.raw(factsKey("person"))}
    from threadline.conversations c, cast(${userId} as text) person where c.id = ${conversationId} and c.bot = ${bot}`;
  const within = (scope: FactScope) => sql`(${facts.bot}, ${facts.audience}, ${facts.owner}) = (${keyOf(scope)})`;
  return {
    list: (scope: FactScope): Promise<Fact[]> =>
      db.select({ id: facts.id, text: facts.text }).from(facts).where(within(scope)).orderBy(facts.id).catch(rethrow),

    async remember(scope: FactScope, text: string): Promise<void> {
      await db
        .execute(sql`insert into ${facts} (bot, audience, owner, text)
          select *, ${wellFormed(text)}::text from (${keyOf(scope)}) key on conflict do nothing`)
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
