import { and, eq, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { rethrow } from "../postgres/index.ts";
import { messageRow } from "../sql/calls.ts";
import { ratings } from "../tables/console.ts";
import { conversations, messages, turns } from "../tables/core.ts";
import { byTime, millis, type Paging, pageOf, type Steps, stepOf, unlessPrivate, type Viewer } from "./shared.ts";
import type { Feedback, Page, RatingRow, Verdicts } from "./views.ts";

const MAX_LISTED = 50;
/** What `grouping` gives for the rows by time, by agent and by channel. */
const LISTS = [0b011, 0b101, 0b110];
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
  const since = sql`${new Date(from).toISOString()}::timestamptz`;
  // One pass over the ratings makes all three lists.
  const groups = sql`(
    select grouping(began, agent, adapter) as list, began, agent, adapter, workspace, channel, is_dm,
      count(*) filter (where is_good) as good, count(*) filter (where not is_good) as bad
    from (
      select date_bin(${`${stepMs} milliseconds`}::interval, answered_at, ${since}) as began, agent, adapter, is_dm, is_good,
        case when is_dm then '' else workspace_id end as workspace, case when is_dm then '' else channel_id end as channel
      from ${ratings} where ${within(bot, scope)} and answered_at >= ${since}) rated
    group by grouping sets (began, agent, (adapter, workspace, channel, is_dm))) groups`;
  const rows = await db
    .select({
      list: sql<number>`list`,
      step: stepOf(sql`began`, steps),
      agent: sql<string | null>`agent`,
      ...{ adapter: sql<string>`adapter`, workspaceId: sql<string>`workspace`, channelId: sql<string>`channel` },
      ...{ isDM: sql<boolean>`is_dm`, good: sql<number>`good::int`, bad: sql<number>`bad::int` },
    })
    .from(groups)
    .orderBy(sql`list, bad desc, good desc, agent, adapter, channel`)
    .limit(count + 2 * MAX_LISTED)
    .catch(rethrow);
  const [byStep, byAgent, byChannel] = LISTS.map((wanted) =>
    rows.filter(({ list }) => list === wanted).slice(0, MAX_LISTED),
  );
  const sumOf = (some: Verdicts[] = []): Verdicts => ({
    good: some.reduce((sum, { good }) => sum + good, 0),
    bad: some.reduce((sum, { bad }) => sum + bad, 0),
  });
  return {
    stepMs,
    points: Array.from({ length: count }, (_, step) => ({
      at: from + step * stepMs,
      ...sumOf(byStep?.filter((row) => row.step === step)),
    })),
    sum: sumOf(byStep),
    agents: (byAgent ?? []).map(({ agent, good, bad }) => ({ agent, good, bad })),
    channels: (byChannel ?? []).map(({ list: _list, step: _step, agent: _agent, ...channel }) => channel),
  };
}
