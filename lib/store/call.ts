import { sql } from "drizzle-orm";
import { lazily } from "../support/lazily.ts";
import { type Database, encode, rethrow } from "./postgres/index.ts";
import { functionSchema } from "./sql/index.ts";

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

const schema = lazily(functionSchema);

/** Calls one of the functions in `./sql` that is used too rarely to be kept prepared. */
export const callFunction = async <Result>(db: Database, name: string, input: object): Promise<Result> =>
  prepareCall<Result>(db, await schema(), name)(input);
