import { type Column, desc, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Database } from "../postgres/index.ts";
import { conversations } from "../tables/core.ts";
import type { Page, Range } from "./views.ts";

/** Whose rows are read, and whether words from DMs may leave the database. */
export interface Viewer {
  db: Database;
  bot: string;
  showsDMs: boolean;
}

export interface Paging {
  before?: string | undefined;
  limit: number;
}

// A conversation's id begins with its bot and its adapter, and the indexes are on these very expressions.
export const botIn = (conversationId: SQLWrapper) => sql`split_part(${conversationId}, '/', 1)`;
export const adapterIn = (conversationId: SQLWrapper) => sql`split_part(${conversationId}, '/', 2)`;

export const millis = <Result = number>(time: SQLWrapper) =>
  sql<NoInfer<Result>>`floor(extract(epoch from ${time}) * 1000)::float8`;

const { adapter, workspaceId, channelId, isDM } = conversations;
export const whereabouts = { adapter, workspaceId, channelId, isDM };

export const unlessPrivate = ({ showsDMs }: Viewer, words: SQL) =>
  sql<string | null>`case when ${showsDMs}::boolean or not ${isDM} then ${words} end`;

/** `found` holds one row beyond `limit` if there is another page. */
export function pageOf<Row extends { key: string | number }>(found: Row[], limit: number): Page<Omit<Row, "key">> {
  const rows = found.slice(0, limit).map(({ key: _, ...row }) => row);
  return { rows, next: found.length > limit ? String(found[limit - 1]?.key) : undefined };
}

/** A row's place in its list: a time in microseconds, and its id. */
export const TIME_KEY = /^(\d{1,16})_([\w.:-]{1,100})$/;

export function byTime(time: Column, id: Column, before = "") {
  const [, micros, lastId] = TIME_KEY.exec(before) ?? [];
  const until = sql`timestamptz 'epoch' + ${`${micros} microseconds`}::interval`;
  return {
    key: sql<string>`(extract(epoch from ${time}) * 1000000)::bigint || '_' || ${id}`,
    isOnPage: lastId ? sql`${time} <= ${until} and (${time} < ${until} or ${id}::text < ${lastId})` : undefined,
    order: [desc(time), sql`${id}::text desc`],
  };
}

const HOUR_MS = 3_600_000;

const RANGES: Record<Range, { stepHours: number; count: number }> = {
  day: { stepHours: 1, count: 24 },
  week: { stepHours: 6, count: 28 },
  month: { stepHours: 24, count: 30 },
};

/** The points of a chart. */
export type Steps = ReturnType<typeof stepsOf>;

/** Days begin at midnight, `utcOffsetHours` east of Greenwich. */
export function stepsOf(range: Range, utcOffsetHours: number) {
  const { stepHours, count } = RANGES[range];
  const [stepMs, now] = [stepHours * HOUR_MS, Date.now()];
  return { stepMs, count, from: now - ((now + utcOffsetHours * HOUR_MS) % stepMs) - (count - 1) * stepMs };
}

/** The database's clock may be a little ahead of this one. */
export const stepOf = (time: SQLWrapper, { from, stepMs, count }: Steps) =>
  sql<number>`least(${count - 1}, floor((date_part('epoch', ${time}) * 1000 - ${from}) / ${stepMs}))`;
