import { ClientOfflineError } from "@redis/client";
import type { Environment } from "../../lib/config/environment.ts";
import type { Log } from "../../lib/contract/host.ts";
import { nodeDrivers } from "../../lib/hosts/node/drivers.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { NOT_READY } from "../../lib/operate/health.ts";
import { type Connecting, openPostgres, openStores } from "../../lib/store/connect.ts";
import { assertMayRun } from "../../lib/store/deployment.ts";
import { sqlState } from "../../lib/store/postgres/index.ts";
import { createRedisCoordinator } from "../../lib/store/redis/coordinator.ts";
import { createStore } from "../../lib/store/store.ts";
import { retrying } from "../../lib/support/time.ts";
import { rootCause } from "../failure.ts";
import { type Check, fail, isInvalid, needed, ok, type Setup, skip } from "./check.ts";

/** A wrong password or role, and no such database. */
const REFUSED = /^(28|3D)/;
const UPSTASH = "UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN";
const REDIS_VARIABLES = [
  "REDIS_URL",
  ...["UPSTASH_REDIS_REST", "KV_REST_API"].flatMap((it) => [`${it}_URL`, `${it}_TOKEN`]),
];

/** Neon's driver connects only when it is asked something, so this stands in for a database that is not needed. */
export const NO_POSTGRES = { DATABASE_URL: "postgres://none@localhost/none", usesNeon: true };

export function connecting(environment: Environment, onError: (error: unknown) => void = () => {}): Connecting {
  const hear: Log["warn"] = (_message, fields) => fields?.error && onError(fields.error);
  const log = { debug() {}, info() {}, warn: hear, error: hear };
  return { environment, fetch: nodeFetch, drivers: nodeDrivers, log };
}

/** The embedded stores are not opened: they migrate themselves, and may be in use. */
function withoutServer(setup: Setup, variables: string) {
  const { EMBEDDED_STORES, isDevelopment } = setup.environment;
  if (EMBEDDED_STORES && !isDevelopment && setup.host === "node") return ok("Embedded, which suits one instance.");
  const message = isDevelopment ? "Embedded, which is for development." : "None is set.";
  return needed(setup, message, `To deploy, set ${variables}.`);
}

export const postgresCheck = (setup: Setup): Check => ({
  name: "Postgres",
  ifUnreachable: "Check the host and port in DATABASE_URL, and that the server runs and admits this machine.",
  async *run() {
    const { environment, host } = setup;
    if (isInvalid(setup, "DATABASE_URL")) return yield skip("DATABASE_URL is not valid.");
    if (!environment.DATABASE_URL) return yield withoutServer(setup, "DATABASE_URL");
    if (host === "cloudflare" && !environment.usesNeon) {
      yield needed(setup, "A Worker cannot reach this Postgres.", "Set DATABASE_URL to a Neon database.");
    }
    const { db, close } = await openPostgres(connecting(environment));
    try {
      const state = await (await createStore(db, "", { maxMessages: 0 })).readiness();
      yield ok(`Connected to ${new URL(environment.DATABASE_URL).host}.`);
      if (state !== "unmigrated") yield ok("Migrated for this release.");
      else if (!setup.isAhead) yield fail("The database is not migrated for this release.", "Run: threadline migrate");
      if (state === "read-only" || state === "no rights") yield fail(NOT_READY[state], "Check DATABASE_URL.");
      await assertMayRun(db, environment);
    } catch (error) {
      if (!REFUSED.test(sqlState(error) ?? "")) throw error;
      yield fail(
        `Postgres refuses the sign-in: ${rootCause(error)}`,
        "Check the user, password and database in DATABASE_URL.",
      );
    } finally {
      await close();
    }
  },
});

export const redisCheck = (setup: Setup): Check => ({
  name: "Redis",
  ifUnreachable: `Check ${setup.environment.upstash ? UPSTASH : "the address and password in REDIS_URL"}. The bot must be able to write and to run scripts.`,
  async *run() {
    const { bot, environment, host } = setup;
    if (bot.channels.state) return yield skip("channels.state takes its place.");
    if (isInvalid(setup, ...REDIS_VARIABLES)) return yield skip("Its variables are not valid.");
    const variables = host === "cloudflare" ? UPSTASH : `REDIS_URL, or ${UPSTASH}`;
    if (!environment.upstash && !environment.REDIS_URL) return yield withoutServer(setup, variables);
    if (host === "cloudflare" && !environment.upstash)
      yield needed(setup, "A Worker cannot use REDIS_URL.", `Set ${UPSTASH}.`);

    // The client logs why it is offline, and its commands then say only that it is.
    let cause: unknown;
    const { redis, close } = await openStores(
      connecting({ ...environment, ...NO_POSTGRES }, (error) => (cause ??= error)),
      true,
    );
    try {
      const lock = async () =>
        redis && createRedisCoordinator(redis, "threadline:doctor", 1000).lead("probe", "doctor", 1000, false);
      // A bot does not wait for a distant server's handshake, so the client may still be connecting.
      const isConnecting = (error: unknown) => !cause && error instanceof ClientOfflineError;
      await retrying(lock, (error, failures) => (isConnecting(error) && failures < 25 ? 250 : undefined));
      yield ok("It takes a lock.");
    } catch (error) {
      throw cause ?? error;
    } finally {
      await close();
    }
  },
});
