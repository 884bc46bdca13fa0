import { and, desc, eq, sql } from "drizzle-orm";
import { rethrow } from "../postgres/index.ts";
import { messageRow } from "../sql/calls.ts";
import { has } from "../sql/json.ts";
import { conversations, messages, requests, turns } from "../tables/core.ts";
import { TURN_STATUSES, type TurnStatus } from "../timeline.ts";
import { adapterIn, botIn, millis, type Paging, pageOf, unlessPrivate, type Viewer, whereabouts } from "./shared.ts";
import type { Page, TurnRow } from "./views.ts";

const PREVIEW_CHARS = 200;
const AFTER_ALL = String(Number.MAX_SAFE_INTEGER);

export interface TurnFilter extends Paging {
  statuses?: readonly TurnStatus[] | undefined;
  adapter?: string | undefined;
  conversationId?: string | undefined;
  /** Just these turns, whatever else is asked. With commas between them. */
  references?: string | undefined;
  /** Leaves out the failures that have been dealt with. */
  isOpen?: boolean | undefined;
}

/**
 * Reads a page from each stretch of `turns_by_status` that matches, and merges them. Ranges stand where `=` would do:
 * with that, the planner may walk the primary key instead, through every turn when the status is rare.
 */
function idsOf(
  bot: string,
  { statuses = TURN_STATUSES, adapter, conversationId, references, isOpen, before = AFTER_ALL, limit }: TurnFilter,
) {
  if (references) return sql`select id from ${turns} where reference = any(string_to_array(${references}, ','))`;
  const [itsBot, itsAdapter] = [botIn(sql`conversation_id`), adapterIn(sql`conversation_id`)];
  const wanted = sql`${`{${[...new Set(statuses)]}}`}::text[]`;
  const isWanted = isOpen ? sql`dealt_with_by is null` : sql`true`;
  if (conversationId) {
    return sql`select id from ${turns}
      where conversation_id >= ${conversationId} and (conversation_id, id) < (${conversationId}, ${before}::bigint)
        and ${isWanted} and status = any(${wanted}) and ${adapter ? sql`${itsAdapter} = ${adapter}` : sql`true`}
      order by conversation_id desc, id desc limit ${limit + 1}`;
  }
  // Those that have turns, which need not be the ones that are configured today.
  const adapters = sql`select min(${itsAdapter}) from ${turns} where ${itsBot} = ${bot}
    union all select (select min(${itsAdapter}) from ${turns} where ${itsBot} = ${bot} and ${itsAdapter} > name)
    from adapters where name is not null`;
  return sql`with recursive adapters (name) as (${adapter ? sql`select ${adapter}::text` : adapters})
    select id from adapters, unnest(${wanted}) wanted, lateral (
      select id from ${turns}
      where ${itsBot} = ${bot} and ${itsAdapter} = name and status >= wanted and (status, id) < (wanted, ${before}::bigint)
        and ${isWanted}
      order by status desc, id desc limit ${limit + 1}) stretch
    order by id desc limit ${limit + 1}`;
}

const { author, details } = messageRow("first.");
const textOf = (expression: string) => sql<string | null>`${sql.raw(expression)}`;

export async function listTurns(viewer: Viewer, filter: TurnFilter): Promise<Page<TurnRow>> {
  const { db, bot } = viewer;
  const first = db
    .select({ author: messages.author, details: messages.details, text: messages.text })
    .from(messages)
    .where(
      and(eq(messages.conversationId, turns.conversationId), eq(messages.turnId, turns.id), eq(messages.role, "user")),
    )
    .orderBy(messages.position)
    .limit(1)
    .as("first");
  const found = await db
    .select({
      key: turns.id,
      reference: turns.reference,
      conversationId: turns.conversationId,
      ...whereabouts,
      status: turns.status,
      isSettled: sql<boolean>`${turns.status} = 'waiting' and not exists (
        select from ${requests} where ${requests.runId} = coalesce(${turns.continues}, ${turns.reference})
          and ${requests.status} = 'open' offset 0)`,
      reason: turns.reason,
      dealtWithBy: turns.dealtWithBy,
      startedAt: millis(turns.createdAt),
      finishedAt: millis<number | null>(turns.finishedAt),
      tokens: sql<number>`${turns.inputTokens}::float8 + ${turns.outputTokens}`,
      costUsd: turns.costUsd,
      kind: textOf(`case when ${has(details.proactive)} then 'proactive'
        when ${has(details.isDeleted)} then 'deleted' else ${details.kind} end`),
      userId: textOf(`${author.userId}`),
      userName: textOf(`${author.name}`),
      text: unlessPrivate(viewer, textOf(`left(coalesce(${details.bareText}, first.text), ${PREVIEW_CHARS})`)),
    })
    .from(turns)
    .innerJoin(conversations, and(eq(conversations.id, turns.conversationId), eq(conversations.bot, bot)))
    .leftJoinLateral(first, sql`true`)
    .where(sql`${turns.id} = any(array(${idsOf(bot, filter)}))`)
    .orderBy(desc(turns.id))
    .catch(rethrow);
  return pageOf(found, filter.limit);
}
