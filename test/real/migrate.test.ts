import { sql } from "drizzle-orm";
import { defineBot } from "threadline";
import { slack } from "threadline/slack";
import { expect, onTestFinished, test } from "vitest";
import { openBot } from "../../lib/bot.ts";
import { nodeDrivers } from "../../lib/hosts/node/drivers.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { startInstance } from "../../lib/hosts/node/instance.ts";
import { migrateDatabase } from "../../lib/hosts/node/migrate.ts";
import { assertMayMigrate, assertMayRun, recordDeployment } from "../../lib/store/deployment.ts";
import { realStoreEnv } from "../support/real/index.ts";

const BOT = defineBot({ channels: { adapters: { slack: slack({ botToken: "token", signingSecret: "secret" }) } } });
const MODEL = {
  MODEL: "openai-compatible/none",
  OPENAI_COMPATIBLE_BASE_URL: "http://127.0.0.1:1",
  LOG_LEVEL: "silent",
};

async function open(env) {
  const bot = await openBot(BOT, { env: { ...MODEL, ...env }, fetch: nodeFetch, drivers: nodeDrivers });
  onTestFinished(bot.close);
  return bot;
}

test("a database that is not migrated stops the start, and names the command", async () => {
  await expect(startInstance(await open(await realStoreEnv()))).rejects.toThrow(
    /npm run db:migrate.*threadline migrate/,
  );
});

test("builds may race, and a later run changes nothing", async () => {
  const env = await realStoreEnv();
  await Promise.all([1, 2, 3, 4].map(() => migrateDatabase(env)));
  await migrateDatabase(env);
  expect(await (await open(env)).health.problem()).toBeUndefined();
});

test("a migration leaves the functions of the running release in place", async () => {
  const env = await realStoreEnv();
  await migrateDatabase(env);
  const { db } = (await open(env)).stores;
  const schemas = async () =>
    (await db.execute(sql`select nspname from pg_namespace where nspname like 'threadline_fn%'`)).rows;
  const [{ nspname }] = await schemas();
  await db.execute(sql.raw(`alter schema ${nspname} rename to threadline_fn_older`));
  await db.execute(sql`update threadline_meta.applied set name = 'threadline_fn_older' where name = ${nspname}`);
  await migrateDatabase(env);
  expect((await schemas()).map((row) => row.nspname).sort()).toEqual([nspname, "threadline_fn_older"].sort());
});

test.for([{ VERCEL_ENV: "preview" }, { NODE_ENV: "development" }, { THREADLINE_ENV: "staging" }])(
  "%o neither migrates production's database nor runs its work",
  async (other) => {
    const env = await realStoreEnv();
    await migrateDatabase(env);
    await expect(migrateDatabase({ ...env, ...other })).rejects.toThrow("production's database");
    await expect(open({ ...env, ...other })).rejects.toThrow("production's database");

    const own = { ...(await realStoreEnv()), ...other };
    await migrateDatabase(own);
    expect(await (await open(own)).health.problem()).toBeUndefined();
  },
);

test("the refusal names a statement that frees a database which was marked by mistake", async () => {
  const env = await realStoreEnv();
  await migrateDatabase(env);
  const development = { ...env, THREADLINE_ENV: "development" };
  const { message } = await open(development).catch((error) => error);
  await (await open(env)).stores.db.execute(sql.raw(/delete from .*/.exec(message)[0]));
  await migrateDatabase(development);
  expect(await (await open({ ...env, NODE_ENV: "development" })).health.problem()).toBeUndefined();
});

test("a preview adopts a Neon branch of production's, without the work that was copied with it", async () => {
  const env = await realStoreEnv();
  await migrateDatabase(env);
  const { store, stores } = await open(env);
  const at = (deployment, host) => ({ deployment, DATABASE_URL: `postgres://user@${host}.aws.neon.tech/main` });
  await recordDeployment(stores.db, at("production", "ep-one"));
  await stores.db.execute(
    sql`insert into threadline.lanes (id, bot, turn_id, wake_at) values ('l', 'threadline', 1, now())`,
  );
  await expect(assertMayMigrate(stores.db, at("preview", "ep-one-pooler"))).rejects.toThrow("production's");

  const branch = at("preview", "ep-two");
  await expect(assertMayRun(stores.db, branch)).rejects.toThrow("production's");
  await assertMayMigrate(stores.db, branch);
  await recordDeployment(stores.db, branch);
  await assertMayRun(stores.db, branch);
  expect(await store.openLanes(5)).toEqual([]);
});
