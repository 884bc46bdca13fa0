import { DrizzleQueryError } from "drizzle-orm/errors";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

export type Database = PgDatabase<PgQueryResultHKT>;

export interface Postgres {
  db: Database;
  close(): Promise<void>;
}

export const QUERY_TIMEOUT_MS = 10_000;

/** What the functions raise where the database's default is another level than read committed. */
export const WRONG_ISOLATION = "TL001";
const SERIALIZATION_FAILURE = "40001";

/** Nothing was written. From here on, the driver asks for read committed with each statement. */
export const needsReadCommitted = (code: unknown): boolean =>
  code === WRONG_ISOLATION || code === SERIALIZATION_FAILURE;

/** Drizzle's wrapper quotes the parameters, which hold people's words and must not reach a log. */
export const driverError = (error: unknown): unknown => (error instanceof DrizzleQueryError ? error.cause : error);

export function rethrow(error: unknown): never {
  throw driverError(error);
}

export const sqlState = (error: unknown): string | undefined => (driverError(error) as { code?: string })?.code;

/** JSON without the NUL and lone surrogates that `jsonb` refuses. Both are always written as `\u` escapes. */
export function encode(value: object): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\u")) return json;
  return json.replace(/\\(?:(u0000)|(ud[89a-f]..)|.)/g, (kept, nul, lone) => (nul ? "" : lone ? "\ufffd" : kept));
}
