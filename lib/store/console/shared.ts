import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Database } from "../postgres/index.ts";
import { conversations } from "../tables/core.ts";
import type { Page } from "./views.ts";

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
