import { and, eq, sql } from "drizzle-orm";
import type { ToolCallDetail, Trace } from "../../contract/reply.ts";
import { type Database, rethrow } from "../postgres/index.ts";
import { fields, json } from "../sql/json.ts";
import { ofRun } from "../sql/personal-data/scan.ts";
import { conversations, messages, requests, toolCalls, turns } from "../tables/core.ts";
import { whereabouts } from "./shared.ts";

const MAX_CALLS = 500;

export type RunRecord = NonNullable<Awaited<ReturnType<typeof readRun>>>;

/** The run that a turn began or went on with: its place, and its turns in their order. */
export async function readRun(db: Database, bot: string, reference: string) {
  const [found] = await db
    .select({
      id: sql<string>`coalesce(${turns.continues}, ${turns.reference})`.as("run"),
      conversationId: conversations.id,
      ...whereabouts,
    })
    .from(turns)
    .innerJoin(conversations, and(eq(conversations.id, turns.conversationId), eq(conversations.bot, bot)))
    .where(eq(turns.reference, reference))
    .catch(rethrow);
  if (!found) return undefined;
  const { id, conversationId } = found;
  const { status, inputTokens, outputTokens, costUsd } = turns;
  const own = await db
    .select({
      ...{ id: turns.id, status, inputTokens, outputTokens, costUsd, answer: messages.text },
      trace: sql<Partial<Trace> | null>`${turns.trace}`,
    })
    .from(turns)
    .leftJoin(messages, eq(messages.key, sql`${turns.conversationId} || '/answer/' || ${turns.id}`))
    .where(sql`${turns.id} = any(array(
      select first.id from ${turns} first where first.reference = ${id} and first.conversation_id = ${conversationId}
      union all select later.id from ${turns} later where later.conversation_id = ${conversationId} and later.continues = ${id}
        and exists (select from ${requests} where run_id = ${id})))`)
    .orderBy(turns.id)
    .catch(rethrow);
  return { ...found, turns: own };
}

const detail = fields<ToolCallDetail & { output: { type: string } }>("unpacked.detail");

/** The calls of a run and its sub-agents that have ended, or one of them, with the start of each input and result. */
export function readCalls(db: Database, run: string, maxChars: number, id?: string) {
  const text = (expression: unknown) => sql.raw(`${expression}`);
  const input = text(`coalesce(${json(detail.input)}, 'null')::text`);
  return db
    .select({
      id: sql<string>`id`,
      toolName: sql<string>`${text(detail.toolName)}`,
      input: sql<string>`left(${input}, ${maxChars}::int)`,
      result: sql<string>`left(${text(detail.raw)}, ${maxChars}::int)`,
      isCut: sql<boolean>`greatest(length(${input}), length(${text(detail.raw)})) > ${maxChars}::int`,
      isError: sql<boolean>`coalesce(${text(detail.output.type)} like 'error%', false)`,
      durationMs: sql<number>`${text(detail.durationMs)}::float8`,
    })
    .from(
      sql`cast(${run} as text) run, lateral (
        select id, detail || '{}' as detail from ${toolCalls}
        where ${text(ofRun("run"))} and ${id ? sql`id = ${id}` : sql`true`} order by created_at limit ${MAX_CALLS}) unpacked`,
    )
    .catch(rethrow);
}

/** The first of a run's own calls of a tool with this input, apart from some. If only those are left, the last of them. */
export async function findCall(db: Database, run: string, toolName: string, input: string, used: string[]) {
  const { toolName: name, input: given, output } = fields<ToolCallDetail>("detail");
  const [found] = await db
    .select({ id: sql<string>`id`, output: sql<unknown>`${sql.raw(json(output))}` })
    .from(sql`${toolCalls}, cast(${run} as text) run, array_position(${`{${used}}`}::text[], id) used`)
    .where(
      sql`${sql.raw(`${ofRun("run")} and split_part(id, '-', 3) = '' and ${name}`)} = ${toolName}
        and ${sql.raw(json(given))} = ${input}::text::jsonb`,
    )
    .orderBy(sql`used desc nulls first, created_at`)
    .limit(1)
    .catch(rethrow);
  return found;
}
