import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Database } from "./postgres/index.ts";
import { FUNCTION_SCHEMA_PREFIX, functionSchema } from "./sql/index.ts";

/** Enough for a rollback by several releases. */
const FUNCTION_SCHEMAS_KEPT = 20;

/** Traffic queues behind a lock that is being waited for, and must still be acknowledged in time. */
const LOCK_TIMEOUT_MS = 500;

const run = (statement: string) => `execute $statement$${statement}$statement$;`;

const once = (name: string, statements: string[]) => `
  if not exists (select from threadline_meta.applied where name = '${name}') then
    ${statements.map(run).join("\n")}
    insert into threadline_meta.applied (name) values ('${name}');
  end if;`;

/**
 * Applies what is missing. It is a single statement under an advisory lock, so it is atomic over Neon's
 * HTTP driver and behind a pooler too, and two builds may race.
 */
export async function migrate(db: Database): Promise<void> {
  // The build copies this folder next to its bundles.
  const migrationsFolder = join(dirname(fileURLToPath(import.meta.url)), "migrations");
  const tables = readMigrationFiles({ migrationsFolder }).map((file) => once(`tables_${file.folderMillis}`, file.sql));
  const [{ FUNCTIONS }, { REQUIRE_READ_COMMITTED }] = await Promise.all([
    import("./sql/functions.ts"),
    import("./sql/guard.ts"),
  ]);
  const schema = await functionSchema();
  await db.execute(
    sql.raw(`do $migrate$
      declare old text;
      begin
        ${REQUIRE_READ_COMMITTED}
        perform pg_advisory_xact_lock(hashtext('threadline migration'));
        set local lock_timeout = ${LOCK_TIMEOUT_MS};
        create schema if not exists threadline_meta;
        create table if not exists threadline_meta.applied (name text primary key, at timestamptz not null default now());
        ${tables.join("")}
        ${once(schema, [`create schema ${schema}`, `set local search_path = ${schema}`, ...FUNCTIONS])}
        update threadline_meta.applied set at = now() where name = '${schema}';
        for old in
          select name from threadline_meta.applied where starts_with(name, '${FUNCTION_SCHEMA_PREFIX}')
          order by at desc offset ${FUNCTION_SCHEMAS_KEPT}
        loop
          execute format('drop schema if exists %I cascade', old);
          delete from threadline_meta.applied where name = old;
        end loop;
      end $migrate$`),
  );
}
