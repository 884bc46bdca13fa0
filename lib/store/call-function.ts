import { sql } from "drizzle-orm";
import { lazily } from "../support/lazily.ts";
import { encode } from "./encode.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { functionSchema } from "./sql/index.ts";

const schema = lazily(functionSchema);

/** Calls one of the functions in `./sql` that is too rare to be worth preparing. */
export async function callFunction<Result>(db: Database, name: string, input: object): Promise<Result> {
  const source = sql`${sql.raw(`${await schema()}.${name}`)}(${encode(input)}::text::jsonb) as result`;
  const [row] = await db.select({ result: sql<Result>`result` }).from(source).catch(rethrow);
  return row?.result as Result;
}
