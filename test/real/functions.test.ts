import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { migratedRealStores, openRealStores } from "../support/stores.ts";

/** A database of its own, and what plpgsql_check finds in its functions without running them. */
async function open() {
  const { db, close } = await openRealStores(await migratedRealStores());
  onTestFinished(close);
  const schema = await functionSchema();
  const run = async (statement) => (await db.execute(sql.raw(statement))).rows;
  await run("create extension plpgsql_check schema public");
  // A function without a search path of its own runs with its caller's.
  await run(`create function check_all() returns table (name text, problem text)
    language sql set search_path = ${schema} as $$
      select p.proname, found.message
      from pg_proc p left join pg_trigger t on t.tgfoid = p.oid left join lateral public.plpgsql_check_function_tb(
        p.oid::regprocedure, coalesce(t.tgrelid, 0)::regclass,
        fatal_errors => false, other_warnings => false, extra_warnings => false) found on true
      where p.pronamespace in ('${schema}'::regnamespace, 'threadline'::regnamespace)
        and p.prolang = (select oid from pg_language where lanname = 'plpgsql')
    $$`);
  return { run, schema, check: () => run("select * from check_all()") };
}

const problemsIn = (rows) => rows.filter(({ problem }) => problem).map(({ name, problem }) => `${name}: ${problem}`);

test("every statement of every function fits the tables and the other functions", async () => {
  const rows = await (await open()).check();
  expect(rows.map(({ name }) => name)).toEqual(expect.arrayContaining(["accept", "erase_drop", "search_sync"]));
  expect(problemsIn(rows)).toEqual([]);
});

test("the check finds a column and a function that are gone, in branches that nothing has run", async () => {
  const { run, schema, check } = await open();
  await run("alter table threadline.turns rename is_stopped to was_stopped");
  await run(`alter function ${schema}.mention_key rename to other`);
  expect(problemsIn(await check())).toEqual(
    expect.arrayContaining([
      'stop_turn: column "is_stopped" of relation "turns" does not exist',
      "accept_change: function mention_key(jsonb) does not exist",
    ]),
  );
});
