import { and, desc, eq, gt, lte, ne, not, sql } from "drizzle-orm";
import { wellFormed } from "../support/text.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import type { HistoryEntry } from "./records.ts";
import { PAST_SUMMARY } from "./sql/prompts.ts";
import { conversations, messages, turns } from "./tables/core.ts";
import { promptTexts } from "./tables/prompts.ts";

const MAX_MESSAGES = 400;
const MAX_MESSAGE_CHARS = 6000;

export type Summaries = ReturnType<typeof createSummaries>;

export function createSummaries(db: Database) {
  return {
    /** The stored summary, and the messages after it up to a turn, oldest first. Nothing if there are none. */
    async unsummarised(conversationId: string, upTo: number) {
      const { summary, summaryUpTo, summaryVersion: version, forgottenUpTo } = conversations;
      // Read before the messages, so that a change between the two reads voids the result.
      const [known] = await db
        .select({ summary, version, from: sql`greatest(${summaryUpTo}, ${forgottenUpTo}, 0)`.mapWith(Number) })
        .from(conversations)
        .where(eq(conversations.id, conversationId))
        .catch(rethrow);
      if (!known) return undefined;
      const text = sql<string>`left(${messages.text}, ${sql.raw(String(MAX_MESSAGE_CHARS))})`;
      const isNew = and(gt(messages.turnId, known.from), lte(messages.turnId, upTo), not(messages.hidden));
      const rows = await db
        .select({ turnId: turns.id, role: messages.role, author: messages.author, text, details: messages.details })
        .from(messages)
        // A handler may yet hide or rewrite the messages of a running turn.
        .innerJoin(turns, and(eq(turns.id, messages.turnId), ne(turns.status, "running")))
        .where(and(eq(messages.conversationId, conversationId), isNew))
        .orderBy(desc(messages.turnId), desc(messages.position))
        .limit(MAX_MESSAGES)
        .catch(rethrow);
      if (!rows[0]) return undefined;
      return {
        ...known,
        upTo: rows[0].turnId,
        entries: rows
          .reverse()
          .map(({ details, ...row }) => ({ ...(details as object), ...row, results: null }) as HistoryEntry),
      };
    },

    /** Does nothing if the conversation was edited, cleared or summarised since `version` was read. */
    async save(conversationId: string, version: number, summary: string, upTo: number): Promise<void> {
      const saving = db
        .update(conversations)
        .set({ summary: wellFormed(summary), summaryUpTo: upTo, summaryVersion: version + 1 })
        .where(and(eq(conversations.id, conversationId), eq(conversations.summaryVersion, version)))
        .returning({ id: conversations.id, summary: conversations.summary });
      // The prompts that hold it are shown long after a newer one has taken its place.
      await db
        .execute(sql`with saved as ${saving}
          insert into ${promptTexts} (id, conversation_id, turn_id, text)
          select id || ${PAST_SUMMARY + upTo}, id, ${upTo}::bigint, summary from saved
          on conflict (id) do update set text = excluded.text, used_at = now()`)
        .catch(rethrow);
    },
  };
}
