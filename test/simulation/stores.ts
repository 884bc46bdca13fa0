import { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import { createInMemoryClient } from "js-redis-server";
import { migrate } from "../../lib/store/migrate.ts";
import { EPOCH, STORES } from "./clock.ts";
import { current, takeOverGlobals } from "./globals.ts";

const VACUUM_EVERY_RUNS = 50;

const SEEDED_UUID = `
  create sequence public.uuids;
  create function public.seeded_uuid() returns uuid language sql as $$ select md5(nextval('public.uuids')::text)::uuid $$`;

/** Opens the one Postgres and the one Redis that all runs of this process use, and puts them on the virtual clock. */
export async function openStores(alteration = "") {
  const postgres = await PGlite.create();
  await postgres.exec(SEEDED_UUID);
  const query = (text, ...rest) =>
    postgres.query(text.replaceAll("gen_random_uuid()", "public.seeded_uuid()"), ...rest);
  await migrate(drizzle({ client: { query } }));
  // The tables are tiny, so plans would otherwise depend on how many dead rows earlier runs have left.
  await postgres.exec(`set enable_seqscan = off; set plan_cache_mode = force_generic_plan; ${alteration}`);
  const rows = async (text: string) => (await postgres.query(text)).rows;
  const tables = await rows("select tablename from pg_tables where schemaname = 'threadline'");
  const emptying = [
    "set session_replication_role = replica",
    ...tables.map(({ tablename }) => `delete from threadline.${tablename}`),
    "reset session_replication_role",
    "select setval(seqrelid, 1, false) from pg_sequence",
  ].join(";");

  takeOverGlobals();
  current.clock.actor = STORES;
  const redis = await createInMemoryClient();
  const [{ now }] = await rows("select now()");
  if (now.getTime() !== EPOCH) throw new Error("Postgres does not follow the virtual clock.");

  let runs = 0;
  return {
    query,
    rows,
    /** A query for each table's `name` and the text of its `rows`. */
    everyRow: tables
      .map(
        ({ tablename: name }) => `select '${name}' as name, string_agg(t::text, '') as rows from threadline.${name} t`,
      )
      .join(" union all "),
    command: (...command: string[]) => redis.command(...command),
    async empty() {
      await postgres.exec(emptying);
      await redis.command("FLUSHALL");
      if (++runs % VACUUM_EVERY_RUNS === 0) await postgres.exec("vacuum");
    },
  };
}
