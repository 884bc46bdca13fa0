import { and, eq, sql } from "drizzle-orm";
import type { Upload } from "../contract/files.ts";
import type { ToolCallDetail } from "../contract/reply.ts";
import { fromBase64, toBase64 } from "../support/bytes.ts";
import { wellFormed } from "../support/text.ts";
import { callFunction } from "./call.ts";
import { wholeCheckpoint } from "./checkpoints.ts";
import { type Database, encode, rethrow } from "./postgres/index.ts";
import { decisionOf, type Request } from "./run.ts";
import { checkpointIn } from "./sql/calls.ts";
import { artifacts, conversations, messages, runs, toolCalls, turns } from "./tables/core.ts";

export type Records = ReturnType<typeof createRecords>;

const checkpoint = checkpointIn("later.checkpoint");

/**
 * A tool may report after its message was deleted, or after its turn's end has struck out what was edited. The lock
 * makes either go first if it is under way.
 */
const isWanted = (id: string) => sql`(
  select t.is_forgotten or (t.status <> 'running' and not exists (
    select from threadline.conversations c join threadline.lanes l on l.id = c.lane_id
      join threadline.turns later on later.id = l.turn_id
    where c.id = t.conversation_id and ${sql.raw(`${checkpoint.run.id}`)} = t.reference))
  from threadline.turns t where t.reference = split_part(${id}, '-', 1) limit 1 for share) is not true`;

/** What runs leave behind: their state while they wait, their calls, their files and their traces. */
export function createRecords(db: Database, bot: string) {
  const ofThisBot = (conversationId: typeof turns.conversationId | typeof toolCalls.conversationId) =>
    and(eq(conversations.id, conversationId), eq(conversations.bot, bot));
  return {
    async pausedRun(conversationId: string, id: string): Promise<unknown> {
      const isIt = and(eq(runs.id, wellFormed(id)), eq(runs.conversationId, conversationId));
      return (await db.select({ state: runs.state }).from(runs).where(isIt).catch(rethrow))[0]?.state;
    },

    noteDecision: (request: Request) => callFunction(db, "note_decision", decisionOf(request)),

    async saveCall(conversationId: string, { id, ...rest }: ToolCallDetail): Promise<void> {
      await db
        .execute(sql`insert into ${toolCalls} (id, conversation_id, detail)
          select ${id}, ${conversationId}, ${encode(rest)}::text::jsonb where ${isWanted(id)}
          on conflict (id) do update set detail = excluded.detail`)
        .catch(rethrow);
    },

    async toolCall(id: string): Promise<ToolCallDetail | undefined> {
      const [row] = await db
        .select({ detail: toolCalls.detail })
        .from(toolCalls)
        .innerJoin(conversations, ofThisBot(toolCalls.conversationId))
        .where(eq(toolCalls.id, id))
        .catch(rethrow);
      return row && { ...(row.detail as ToolCallDetail), id };
    },

    async saveArtifact(
      conversationId: string,
      file: { id: string; name: string; mimeType: string },
      bytes: Uint8Array,
    ) {
      await db
        .execute(sql`insert into ${artifacts} (id, conversation_id, name, mime_type, data)
          select ${file.id}, ${conversationId}, ${file.name}, ${file.mimeType}, ${toBase64(bytes)} where ${isWanted(file.id)}
          on conflict do nothing`)
        .catch(rethrow);
    },

    async artifact(id: string): Promise<Upload | undefined> {
      const [row] = await db.select().from(artifacts).where(eq(artifacts.id, id)).catch(rethrow);
      return row && { name: row.name, mimeType: row.mimeType, data: fromBase64(row.data) };
    },

    async turn(reference: string) {
      const [row] = await db
        .select({ status: turns.status, checkpoint: wholeCheckpoint(), trace: turns.trace, answer: messages.text })
        .from(turns)
        .innerJoin(conversations, ofThisBot(turns.conversationId))
        .leftJoin(messages, eq(messages.key, sql`${turns.conversationId} || '/answer/' || ${turns.id}`))
        .where(eq(turns.reference, reference))
        .catch(rethrow);
      return row;
    },
  };
}
