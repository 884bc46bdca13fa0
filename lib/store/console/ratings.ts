import { and, eq, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { rethrow } from "../postgres/index.ts";
import { messageRow } from "../sql/calls.ts";
import { ratings } from "../tables/console.ts";
import { conversations, messages, turns } from "../tables/core.ts";
import { byTime, millis, type Paging, pageOf, type Steps, stepOf, unlessPrivate, type Viewer } from "./shared.ts";
import type { Feedback, Page, RatingRow, Verdicts, Whereabouts } from "./views.ts";

const MAX_CHANNELS = 50;
const { details } = messageRow("m.");

export interface RatingScope {
  agent?: string | undefined;
  adapter?: string | undefined;
  workspaceId?: string | undefined;
  channelId?: string | undefined;
  isDM?: boolean | undefined;
}

export interface RatingFilter extends RatingScope, Paging {
  isGood?: boolean | undefined;
  reference?: string | undefined;
  /** How much of each question and answer is read. */
  textChars: number;
}

function within(bot: string, scope: RatingScope & Pick<RatingFilter, "isGood">): SQL | undefined {
  const names = ["agent", "adapter", "workspaceId", "channelId", "isDM", "isGood"] as const;
  const given = names.map((name) => (scope[name] === undefined ? undefined : eq(ratings[name], scope[name])));
  return and(eq(ratings.bot, bot), ...given);
}

/** The latest first. */
export async function listRatings(viewer: Viewer, filter: RatingFilter): Promise<Page<RatingRow>> {
  const { db, bot } = viewer;
  const { reference, textChars, before, limit } = filter;
  const { key, isOnPage, order } = byTime(ratings.createdAt, ratings.id, before);
  const ofTurn = reference
    ? sql`${ratings.turnId} = any(array(select id from ${turns} where reference = ${reference}))`
    : undefined;
  const ids = db
    .select({ id: ratings.id })
    .from(ratings)
    .where(and(within(bot, filter), ofTurn, isOnPage))
    .orderBy(...order)
    .limit(limit + 1);
  const answer = alias(messages, "answer");
  // The turn that went on after a wait has only the click.
  const question = sql`(
    select left(string_agg(coalesce(${sql.raw(`${details.bareText}`)}, m.text), chr(10) order by m.position), ${textChars})
    from threadline.turns first join threadline.messages m on (m.conversation_id, m.turn_id) = (first.conversation_id, first.id)
    where first.reference = coalesce(${turns.continues}, ${turns.reference}) and m.role = 'user')`;
  const { id, adapter, workspaceId, channelId, agent, isGood, userId } = ratings;
  const found = await db
    .select({
      ...{ key, id, reference: turns.reference, adapter, workspaceId, channelId, isDM: conversations.isDM },
      ...{ agent, isGood, userId, ratedAt: millis(ratings.createdAt), answeredAt: millis(ratings.answeredAt) },
      comment: unlessPrivate(viewer, sql`${ratings.comment}`),
      question: unlessPrivate(viewer, question),
      answer: unlessPrivate(viewer, sql`left(${answer.text}, ${textChars})`),
    })
    .from(ratings)
    .innerJoin(turns, eq(turns.id, ratings.turnId))
    .innerJoin(conversations, eq(conversations.id, turns.conversationId))
    .leftJoin(answer, eq(answer.key, sql`${turns.conversationId} || '/answer/' || ${turns.id}`))
    .where(sql`${ratings.id} = any(array${ids})`)
    .orderBy(...order)
    .catch(rethrow);
  return pageOf(found, limit);
}

/** Ratings by when their answers were given, so that a change of the instructions shows where it was made. */
export async function readFeedback({ db, bot }: Viewer, steps: Steps, scope: RatingScope): Promise<Feedback> {
  const { from, stepMs, count } = steps;
  const verdicts = sql`'good', count(*) filter (where is_good), 'bad', count(*) filter (where not is_good)`;
  const worstFirst = sql`order by count(*) filter (where not is_good) desc, count(*) desc`;
  const listOf = <Row>(rows: SQL) => sql<Row[]>`(select coalesce(jsonb_agg(each), '[]') from (${rows}) found (each))`;
  const [row] = await db
    .select({
      steps: sql<(Verdicts & { step: number })[]>`steps`,
      agents: sql<Feedback["agents"]>`agents`,
      channels: sql<(Verdicts & Whereabouts)[]>`channels`,
    })
    .from(sql`(
      with rated as materialized (
        select ${stepOf(ratings.answeredAt, steps)} as step, agent, adapter, is_dm, is_good,
          case when is_dm then '' else workspace_id end as workspace, case when is_dm then '' else channel_id end as channel
        from ${ratings} where ${and(within(bot, scope), sql`answered_at >= ${new Date(from).toISOString()}::timestamptz`)})
      select ${listOf(sql`select jsonb_build_object('step', step, ${verdicts}) from rated group by step`)} as steps,
        ${listOf(sql`select jsonb_build_object('agent', agent, ${verdicts}) from rated group by agent ${worstFirst}, agent`)} as agents,
        ${listOf(sql`
          select jsonb_build_object('adapter', adapter, 'workspaceId', workspace, 'channelId', channel, 'isDM', is_dm, ${verdicts})
          from rated group by adapter, workspace, channel, is_dm ${worstFirst}, adapter, channel limit ${MAX_CHANNELS}`)} as channels) lists`)
    .catch(rethrow);
  const { steps: rated = [], agents = [], channels = [] } = row ?? {};
  const sumOf = (rows: Verdicts[]): Verdicts => ({
    good: rows.reduce((sum, { good }) => sum + good, 0),
    bad: rows.reduce((sum, { bad }) => sum + bad, 0),
  });
  const points = Array.from({ length: count }, (_, step) => ({
    at: from + step * stepMs,
    ...sumOf(rated.filter((each) => each.step === step)),
  }));
  return { stepMs, points, sum: sumOf(rated), agents, channels };
}
