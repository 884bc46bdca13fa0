import { and, desc, eq, gte, isNotNull, or, sql } from "drizzle-orm";
import type { Given } from "../../../lib/contract/message.ts";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { messages, turns } from "../../../lib/store/tables/core.ts";

/** What asking a message again must know about the last time. */
export function createAsked(db: Database) {
  return {
    /** What came with its latest wording. */
    async given(channelKey: string, id: string): Promise<Given> {
      const key = `${channelKey}/${id}`;
      const isEdit = and(
        eq(messages.conversationId, channelKey),
        isNotNull(messages.turnId),
        sql`starts_with(${messages.key}, ${`${key}/edit/`})`,
      );
      const [row] = await db
        .select({ given: sql<Given | null>`${messages.details}->'given'` })
        .from(messages)
        .where(or(eq(messages.key, key), isEdit))
        .orderBy(desc(messages.createdAt))
        .limit(1)
        .catch(rethrow);
      return row?.given ?? {};
    },

    /**
     * The tools with side effects that have begun in the channel since the message, or ever if it is unknown, and those
     * that the message itself had to ask about. `*` stands for a turn that is under way.
     */
    async tookEffect(channelKey: string, id = ""): Promise<string[]> {
      const [message] = await db
        .select({ turnId: messages.turnId, tools: sql<string[] | null>`${messages.details}->'tookEffect'` })
        .from(messages)
        .where(eq(messages.key, `${channelKey}/${id}`))
        .catch(rethrow);
      const since = await db
        .selectDistinct({
          tools: sql<string[] | null>`case when ${turns.status} = 'running' then '["*"]' else ${turns.sideEffects} end`,
        })
        .from(turns)
        .where(and(eq(turns.conversationId, channelKey), gte(turns.id, message?.turnId ?? 0)))
        .catch(rethrow);
      return [...new Set([message, ...since].flatMap((row) => row?.tools ?? []))];
    },
  };
}
