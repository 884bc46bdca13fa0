import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import type { Log } from "../../contract/host.ts";
import { needsReadCommitted, type Postgres, QUERY_TIMEOUT_MS } from "./index.ts";

/** How long statements stay in transactions after one was given up. */
const WARY_MS = 60_000;

type Statement = [config: pg.QueryConfig, values?: unknown[]];

const isTimeout = (error: unknown) => error instanceof Error && error.message === "Query read timeout";

export function openTcpPostgres(url: string, log: Log, timeoutMs: number): Postgres {
  const pool = new pg.Pool({
    connectionString: url,
    max: 20,
    connectionTimeoutMillis: QUERY_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    query_timeout: timeoutMs,
    keepAlive: true,
    keepAliveInitialDelayMillis: QUERY_TIMEOUT_MS,
  });
  pool.on("error", (error) => log.warn("An idle Postgres connection was lost", { error }));
  // The statement that was using a lost connection rejects too.
  pool.on("connect", (client) => client.on("error", () => {}));
  const alone: (...statement: Statement) => Promise<pg.QueryResult> = pool.query.bind(pool);
  let transactsUntil = 0;

  /** Two more round trips, for settings that hold behind a pooler too. */
  async function inTransaction(...statement: Statement): Promise<pg.QueryResult> {
    const client = await pool.connect();
    try {
      await client.query(
        `begin isolation level read committed; set local statement_timeout = ${Math.round(0.9 * timeoutMs)}`,
      );
      const result = await client.query(...statement);
      await client.query("commit");
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  /** Either the server is stuck and goes on with what was given up, or the network has dropped the connections. */
  function onTimeout(): void {
    transactsUntil = Math.max(transactsUntil, performance.now() + WARY_MS);
    for (let idle = pool.idleCount; idle > 0; idle--)
      pool.connect().then(
        (client) => client.release(true),
        () => {},
      );
  }

  async function query(...statement: Statement): Promise<pg.QueryResult> {
    const isAlone = performance.now() >= transactsUntil;
    try {
      return await (isAlone ? alone : inTransaction)(...statement);
    } catch (error) {
      if (isTimeout(error)) onTimeout();
      if (!isAlone || !needsReadCommitted((error as pg.DatabaseError).code)) throw error;
      transactsUntil = Number.POSITIVE_INFINITY;
      return query(...statement);
    }
  }

  return { db: drizzle({ client: Object.assign(pool, { query }) as pg.Pool }), close: () => pool.end() };
}
