import pg from "pg";
import { migrateDatabase } from "../lib/hosts/node/migrate.ts";
import { postgresUrl, startPostgres } from "../test/support/real/postgres.ts";
import { redisUrl, startRedis } from "../test/support/real/redis.ts";
import type { Service } from "../test/support/real/service.ts";

export type Stores = Awaited<ReturnType<typeof openStores>>;

/** The stores that the variables name, or else new ones where they are installed, or else the embedded ones. */
export async function openStores() {
  const running: Service[] = [];
  const origins: string[] = [];

  async function find(name: string, variable: string, start: () => Promise<Service>, urlOf: (port: number) => string) {
    const given = process.env[variable];
    if (given) {
      origins.push(`the ${name} of ${variable}`);
      return given;
    }
    try {
      const service = await start();
      running.push(service);
      origins.push(`a new ${name} on loopback, with no fsync`);
      return urlOf(service.port);
    } catch (error) {
      origins.push(`the embedded ${name} (${(error as Error).message})`);
      return undefined;
    }
  }

  const DATABASE_URL = await find("Postgres", "DATABASE_URL", startPostgres, (port) => postgresUrl(port, "postgres"));
  const REDIS_URL = await find("Redis", "REDIS_URL", startRedis, (port) => redisUrl(port, 0));
  const env = {
    EMBEDDED_STORES: "true",
    // Refuses a database that production has marked as its own.
    THREADLINE_ENV: "bench",
    ...(DATABASE_URL && { DATABASE_URL }),
    ...(REDIS_URL && { REDIS_URL }),
  };
  if (DATABASE_URL) await migrateDatabase(env);
  return {
    env,
    areStarted: running.length === 2,
    description: origins.join("; "),
    close: () => Promise.all(running.map((each) => each.stop())),
  };
}

/** A database beside the one at `url`, which is made if it is missing. */
export async function databaseBeside(url: string, suffix: string): Promise<string> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    const name = `${client.database}_${suffix}`;
    const { rowCount } = await client.query("select from pg_database where datname = $1", [name]);
    if (!rowCount) await client.query(`create database ${pg.escapeIdentifier(name)}`);
    return Object.assign(new URL(url), { pathname: name }).href;
  } finally {
    await client.end();
  }
}
