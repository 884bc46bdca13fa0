import { sql } from "drizzle-orm";
import { encode } from "./encode.ts";
import { type Database, rethrow } from "./postgres/index.ts";

/** A call to a function that takes and returns JSON. Its SQL is built once. */
export function prepareCall<Result>(db: Database, schema: string, name: string) {
  const source = sql`${sql.raw(`${schema}.${name}`)}(${sql.placeholder("input")}::text::jsonb) as result`;
  // Unnamed, as poolers in transaction mode may not keep named statements.
  const query = db.select({ result: sql<Result>`result` }).from(source).prepare("");
  return async (input: object) => {
    const [row] = await query.execute({ input: encode(input) }).catch(rethrow);
    return row?.result as Result;
  };
}
