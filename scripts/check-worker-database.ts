import { readSurroundings } from "../lib/bot.ts";
import { ConfigError } from "../lib/contract/errors.ts";
import { nodeSurroundings } from "../lib/hosts/node/process.ts";
import { openPostgres } from "../lib/store/connect.ts";
import { createStore } from "../lib/store/store.ts";

const REMINDER = "Run `npm run db:migrate` against the Worker's database before each deploy.";

/** Stops a deploy that its database is not ready for. It only reads, because a dry run comes here too. */
export async function checkWorkerDatabase(): Promise<void> {
  const connecting = readSurroundings(nodeSurroundings());
  if (!connecting.environment.DATABASE_URL) return console.warn(`DATABASE_URL is not set here. ${REMINDER}`);
  const { db, close } = await openPostgres(connecting);
  const store = await createStore(db, "", { maxMessages: 0 });
  const state = await store.readiness().catch(() => undefined);
  await close();
  if (!state) console.warn(`The database in DATABASE_URL could not be checked. ${REMINDER}`);
  if (state === "unmigrated") {
    throw new ConfigError(
      "The database in DATABASE_URL is not migrated for this release. Run: npm run db:migrate (which is `threadline migrate`)",
    );
  }
}
