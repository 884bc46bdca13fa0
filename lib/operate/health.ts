import { ConfigError } from "../contract/errors.ts";
import type { Log } from "../contract/host.ts";
import { sqlState } from "../store/postgres/index.ts";
import type { Store } from "../store/store.ts";
import { within } from "../support/time.ts";

const PROBE_WITHIN_MS = 5000;
/** Wrong password, no such role, no such database. */
const WRONG_ADDRESS = ["28P01", "28000", "3D000"];

export const NOT_READY = {
  unmigrated: "The database in DATABASE_URL is not migrated. Run: npm run db:migrate, or npx threadline migrate",
  "no rights":
    "The user in DATABASE_URL may not read and write all of Threadline's schemas and tables. Use the one that migrated them, or grant the rights.",
  "read-only": "The database in DATABASE_URL is read-only. It may be a replica, failing over or out of space.",
};

/** A `ConfigError` is what only an operator can mend. It throws for an outage. */
async function checkDatabase(store: Pick<Store, "readiness">): Promise<Error | undefined> {
  const state = await within(PROBE_WITHIN_MS, "Postgres", store.readiness()).catch((error: unknown) => {
    if (!WRONG_ADDRESS.includes(sqlState(error) ?? "")) throw error;
    throw new ConfigError("Postgres refused the user, password or database in DATABASE_URL.");
  });
  if (state === "ready") return undefined;
  // A failover passes by itself, so it does not stop the start.
  return state === "read-only" ? new Error(NOT_READY[state]) : new ConfigError(NOT_READY[state]);
}

/** With `letsSleep`, a good result stands until a failure is reported, so that polling does not keep Neon awake. */
export function createHealth(store: Pick<Store, "readiness">, letsSleep: boolean, log: Log) {
  let isTrusted = false;
  return {
    doubt() {
      isTrusted = false;
    },
    /** Returns the problem, in words that are safe to show. */
    async problem(): Promise<ConfigError | Error | undefined> {
      try {
        const problem = isTrusted ? undefined : await checkDatabase(store);
        isTrusted = letsSleep && !problem;
        return problem;
      } catch (error) {
        if (error instanceof ConfigError) return error;
        log.error("Postgres at DATABASE_URL cannot be reached", { error });
        return new Error("Postgres cannot be reached.");
      }
    },
  };
}

export type Health = ReturnType<typeof createHealth>;

/** Throws if the database is set up wrongly, but not if it is merely down. */
export async function assertSetUp(health: Health): Promise<void> {
  const problem = await health.problem();
  if (problem instanceof ConfigError) throw problem;
}
