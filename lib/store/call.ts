import { sql } from "drizzle-orm";
import { lazily } from "../support/cache.ts";
import { type Database, encode, rethrow } from "./postgres/index.ts";
import type { Calls } from "./sql/calls.ts";
import { functionSchema } from "./sql/index.ts";

/** A call to a function that takes and returns JSON. Its SQL is built once. */
export function prepareJsonCall<Input extends object, Output>(db: Database, schema: string, name: string, guard = "") {
  const source = sql`${sql.raw(`${schema}.${name}`)}(${sql.raw(guard)}(${sql.placeholder("input")}::text::jsonb)) as result`;
  // Unnamed, as poolers in transaction mode may not keep named statements.
  const query = db.select({ result: sql<Output>`result` }).from(source).prepare("");
  return async (input: Input) => {
    const [row] = await query.execute({ input: encode(input) }).catch(rethrow);
    return row?.result as Output;
  };
}

export const prepareCall = <Name extends keyof Calls>(db: Database, schema: string, name: Name) =>
  prepareJsonCall<Calls[Name][0], Calls[Name][1]>(db, schema, name, `${schema}.guarded`);

const schema = lazily(functionSchema);

/** For a function that is used too rarely to be kept prepared. */
export const callFunction = async <Name extends keyof Calls>(db: Database, name: Name, input: Calls[Name][0]) =>
  prepareCall(db, await schema(), name)(input);
