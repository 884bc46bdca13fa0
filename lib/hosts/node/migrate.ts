import { readSurroundings } from "../../bot.ts";
import { ConfigError } from "../../contract/errors.ts";
import type { Env } from "../../contract/host.ts";
import { openPostgres } from "../../store/connect.ts";
import { assertMayMigrate, recordDeployment } from "../../store/deployment.ts";
import { migrate } from "../../store/migrate.ts";
import { driverError } from "../../store/postgres/index.ts";
import { nodeSurroundings } from "./process.ts";

const TIMEOUT_MS = 30 * 60_000;

/** Brings the database that the variables name up to date. It is safe to run at any time, and twice at once. */
export async function migrateDatabase(env: Env = process.env): Promise<void> {
  const connecting = readSurroundings({ ...nodeSurroundings(), env });
  const { db, close } = await openPostgres(connecting, TIMEOUT_MS);
  try {
    await assertMayMigrate(db, connecting.environment);
    await migrate(db);
    await recordDeployment(db, connecting.environment);
  } catch (error) {
    const { message, code } = driverError(error) as NodeJS.ErrnoException;
    throw new ConfigError(`The database was not migrated. ${message || code}`);
  } finally {
    await close();
  }
}
