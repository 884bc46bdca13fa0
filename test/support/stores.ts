import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readSurroundings } from "../../lib/bot.ts";
import { nodeDrivers } from "../../lib/hosts/node/drivers.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { migrateDatabase } from "../../lib/hosts/node/migrate.ts";
import { openStores } from "../../lib/store/connect.ts";
import { folderStore } from "../../lib/store/files/folder.ts";
import { openEmbeddedPostgres } from "../../lib/store/postgres/embedded.ts";
import { openEmbeddedRedis } from "../../lib/store/redis/embedded.ts";
import { lazily } from "../../lib/support/cache.ts";
import { realStoreEnv } from "./real/index.ts";

export async function migratedRealStores() {
  const env = await realStoreEnv();
  await migrateDatabase(env);
  return env;
}

export const openRealStores = (env) =>
  openStores(readSurroundings({ env, fetch: nodeFetch, drivers: nodeDrivers }), true);

/** One pair of stores for all the tests of a worker. Each test keeps apart by its bot's id. */
export const sharedStores = lazily(async () => {
  const filesDir = await mkdtemp(join(tmpdir(), "threadline-files-"));
  process.on("exit", () => rmSync(filesDir, { recursive: true, force: true }));
  const files = { ...folderStore(filesDir), folder: filesDir };
  if (process.env.TEST_STORES) return { ...(await openRealStores(await migratedRealStores())), files };
  const [{ db }, { redis, bus }] = await Promise.all([openEmbeddedPostgres(), openEmbeddedRedis()]);
  return { db, redis, bus, files };
});
