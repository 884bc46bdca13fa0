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
      origins.push(`a new ${name} on loopback, which does not wait for the disk`);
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
  return { env, description: origins.join("; "), close: () => Promise.all(running.map((each) => each.stop())) };
}
