// How other commands find a running development server, which alone may open its embedded database.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../lib/config/environment.ts";

type Stores = Pick<Environment, "DATA_DIR" | "DATABASE_URL">;

export interface DevServer {
  url: string;
  /** Admits to the operator's API under `/dev/bot` and `/dev/playground`, until the server ends. */
  token: string;
}

const fileOf = ({ DATA_DIR }: Stores) => join(DATA_DIR, "dev.json");
const databaseOf = ({ DATABASE_URL = "" }: Stores) => createHash("sha256").update(DATABASE_URL).digest("hex");

export function recordDevServer(stores: Stores, server: DevServer): void {
  mkdirSync(stores.DATA_DIR, { recursive: true, mode: 0o700 });
  const record = { ...server, pid: process.pid, database: databaseOf(stores) };
  writeFileSync(fileOf(stores), JSON.stringify(record), { mode: 0o600 });
  process.on("exit", () => rmSync(fileOf(stores), { force: true }));
}

/** A server on another database is not the one that is meant. */
export function findDevServer(stores: Stores): DevServer | undefined {
  try {
    const { pid, database, url, token } = JSON.parse(readFileSync(fileOf(stores), "utf8"));
    return database === databaseOf(stores) && process.kill(pid, 0) ? { url, token } : undefined;
  } catch {
    return undefined;
  }
}
