import { readSurroundings } from "../../bot.ts";
import { ConfigError } from "../../contract/errors.ts";
import type { Env } from "../../contract/host.ts";
import { openPostgres } from "../../store/connect.ts";
import { assertMayMigrate, recordDeployment } from "../../store/deployment.ts";
import { migrate } from "../../store/migrate.ts";
import { driverError, sqlState } from "../../store/postgres/index.ts";
import { backoffMs, retrying } from "../../support/time.ts";
import { nodeSurroundings } from "./process.ts";

const TIMEOUT_MS = 30 * 60_000;
/** A lock was not had in time, or a deadlock. Either way nothing was changed. */
const LOCKED = ["55P03", "40P01"];

/** Brings the database that the variables name up to date. It is safe to run at any time, and twice at once. */
export async function migrateDatabase(env: Env = process.env): Promise<void> {
  const connecting = readSurroundings({ ...nodeSurroundings(), env });
  const { db, close } = await openPostgres(connecting, TIMEOUT_MS);
  try {
    await assertMayMigrate(db, connecting.environment);
    const givesUpAt = Date.now() + TIMEOUT_MS;
    await retrying(
      () => migrate(db),
      (error, failures) => {
        if (!LOCKED.includes(sqlState(error) ?? "") || Date.now() > givesUpAt) return undefined;
        if (failures === 1)
          connecting.log.warn("A table is in use, perhaps by a backup. The migration waits for up to 30 minutes");
        return backoffMs(failures + 2);
      },
    );
    await recordDeployment(db, connecting.environment);
  } catch (error) {
    const { message, code } = driverError(error) as NodeJS.ErrnoException;
    throw new ConfigError(`The database was not migrated. ${message || code}`);
  } finally {
    await close();
  }
}
