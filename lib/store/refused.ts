import { and, inArray, sql } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { messages } from "./tables/core.ts";

/** Those among these keys whose messages the access policy has refused, or has yet to judge. */
export async function refusedAmong(db: Database, keys: string[]): Promise<Set<string>> {
  if (!keys.length) return new Set();
  const rows = await db
    .select({ key: messages.key })
    .from(messages)
    .where(and(inArray(messages.key, keys), sql`${messages.details}->'standing' ?| '{refusal,isUnchecked}'`))
    .catch(rethrow);
  return new Set(rows.map(({ key }) => key));
}
