import type { Redis } from "@upstash/redis";
import type { Environment } from "../config/environment.ts";
import { ConfigError } from "../contract/errors.ts";
import type { FileStore } from "../contract/files.ts";
import type { Fetch, Log } from "../contract/host.ts";
import { type Database, type Postgres, QUERY_TIMEOUT_MS } from "./postgres/index.ts";
import type { Bus, RedisConnection } from "./redis/index.ts";

/** Stores beyond Neon and Upstash. A host passes those that it can run, so that no other reaches its bundle. */
export interface Drivers {
  tcp?: {
    postgres(url: string, log: Log, timeoutMs: number): Promise<Postgres>;
    redis(url: string, log: Log): Promise<RedisConnection>;
  };
  files?(connecting: Connecting): FileStore | undefined;
  embedded?: { postgres(folder: string): Promise<Postgres>; redis(): Promise<RedisConnection> };
}

export interface Connecting {
  environment: Environment;
  fetch: Fetch;
  log: Log;
  drivers: Drivers;
}

export interface Stores {
  db: Database;
  redis: Redis | undefined;
  /** Missing without Redis. */
  bus?: Bus | undefined;
  /** Missing where the host has none. */
  files?: FileStore | undefined;
}

const orEmbedded = ({ embedded }: Drivers) =>
  embedded ? " To run one instance on embedded stores instead, set EMBEDDED_STORES=true." : "";

export async function openPostgres(
  { environment, fetch, log, drivers }: Connecting,
  timeoutMs = QUERY_TIMEOUT_MS,
): Promise<Postgres> {
  const { DATABASE_URL: url, NEON_FETCH_ENDPOINT: endpoint } = environment;
  if (url && environment.usesNeon)
    return (await import("./postgres/neon.ts")).openNeon(url, endpoint, fetch, timeoutMs);
  if (url && drivers.tcp) return drivers.tcp.postgres(url, log, timeoutMs);
  if (url)
    throw new ConfigError("On this host DATABASE_URL must be a Neon database, or NEON_FETCH_ENDPOINT must be set.");
  if (environment.mayEmbed && drivers.embedded) return drivers.embedded.postgres(environment.DATA_DIR);
  throw new ConfigError(`Set DATABASE_URL to a Postgres database.${orEmbedded(drivers)}`);
}

async function openRedis({ environment, fetch, log, drivers }: Connecting): Promise<RedisConnection> {
  const { upstash, REDIS_URL: url } = environment;
  if (upstash) return (await import("./redis/upstash.ts")).openUpstash(upstash.url, upstash.token, fetch);
  if (url && drivers.tcp) return drivers.tcp.redis(url, log);
  if (environment.mayEmbed && drivers.embedded) return drivers.embedded.redis();
  const orTcp = drivers.tcp ? ", or REDIS_URL" : "";
  throw new ConfigError(`Set UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN${orTcp}.${orEmbedded(drivers)}`);
}

/** Opens both stores, or neither. */
export async function openStores(connecting: Connecting, needsRedis: boolean) {
  const opening = [openPostgres(connecting), needsRedis ? openRedis(connecting) : undefined] as const;
  const files = connecting.drivers.files?.(connecting);
  const close = async () => void (await Promise.allSettled(opening.map(async (store) => (await store)?.close())));
  const [postgres, redis] = await Promise.allSettled(opening);
  if (postgres.status === "fulfilled" && redis.status === "fulfilled") {
    return { db: postgres.value.db, redis: redis.value?.redis, bus: redis.value?.bus, files, close };
  }
  await close();
  throw [postgres, redis].find((result) => result.status === "rejected")?.reason;
}
