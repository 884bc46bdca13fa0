import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createClient } from "@redis/client";
import { sql } from "drizzle-orm";
import pg from "pg";
import { test } from "vitest";
import { migrateDatabase } from "../../lib/hosts/node/migrate.ts";
import { createHealth } from "../../lib/operate/health.ts";
import journal from "../../lib/store/migrations/meta/_journal.json" with { type: "json" };
import { openTcpPostgres } from "../../lib/store/postgres/tcp.ts";
import { createRedisCoordinator } from "../../lib/store/redis/coordinator.ts";
import { openTcpRedis } from "../../lib/store/redis/tcp.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { createStore } from "../../lib/store/store.ts";
import { createLog } from "../../lib/support/log.ts";
import { sleep } from "../../lib/support/time.ts";
import { realStoreEnv } from "../support/real/index.ts";
import { redisUrl, startRedis } from "../support/real/redis.ts";
import { openRealStores } from "../support/stores.ts";

const overTcp = test.runIf(process.env.TEST_STORES === "tcp");
const log = createLog("silent", {}, () => {});

/** A database of its own, with a connection for the test beside the bot's. `setting` becomes its default. */
async function open(onTestFinished, setting) {
  const env = await realStoreEnv();
  const admin = new pg.Client(env.DATABASE_URL);
  await admin.connect();
  onTestFinished(() => admin.end());
  const rows = async (text) => (await admin.query(text)).rows;
  const alter = (what) => rows(`alter database ${admin.database} set ${what}`);
  if (setting) await alter(setting);
  await Promise.all([migrateDatabase(env), migrateDatabase(env)]);
  async function openStore(own = env) {
    const { db, close } = await openRealStores(own);
    onTestFinished(close);
    return { db, ...(await createStore(db, "bot", { maxMessages: 20 })) };
  }
  const waiting = async () => {
    await rows("select pg_stat_clear_snapshot()");
    return (await rows("select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"))
      .length;
  };
  return { env, rows, alter, openStore, waiting };
}

const arrival = (id, lane = "lane") => ({
  ...{ key: `${lane}/${id}`, adapter: "slack", conversationId: lane, laneId: lane, audience: "a", ownThreadId: lane },
  ...{ resourceId: "r", alone: true, follows: true },
  message: {
    ...{ id: `${id}`, position: `${id}`, kind: "dm", workspaceId: "w", channelId: "c", threadId: "t", isDM: true },
    ...{ text: "Hi", sentAt: 0, author: { userId: "u" }, attachments: [], quotes: [], place: {} },
  },
});
const ENDING = { status: "answered", hideQuestion: false, shownIds: [] };

/** Passes bytes on until `mute`, which leaves the connections so far open and silent. */
async function proxyTo(address, onTestFinished) {
  const url = new URL(address);
  const port = Number(url.port);
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    sockets.push(near, far);
    near
      .on("error", () => {})
      .pipe(far.on("error", () => {}))
      .pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  url.port = server.address().port;
  return { url: url.href, mute: () => sockets.map((socket) => socket.unpipe()) };
}

test.concurrent.for(["repeatable read", "serializable"])(
  "under %s, a message that arrives while a turn ends is claimed",
  async (level, { expect, onTestFinished }) => {
    const { rows, openStore, waiting } = await open(onTestFinished, `default_transaction_isolation = '${level}'`);
    const [one, two] = [await openStore(), await openStore()];
    const { claim } = await one.accept(arrival(1), "a");
    // Both take their snapshots, and then get the lane in turn.
    await rows("begin; select from threadline.lanes for update");
    const accepting = two.accept(arrival(2), "b");
    await expect.poll(waiting, { timeout: 5000 }).toBe(1);
    const finishing = one.finish(claim, ENDING, "c");
    await expect.poll(waiting, { timeout: 5000 }).toBe(2);
    await rows("commit");
    const next = (await accepting).claim ?? (await finishing);
    expect(next?.messages.map(({ id }) => id)).toEqual(["2"]);

    const crowd = Array.from({ length: 30 }, (_, index) => one.accept(arrival(index, "crowded"), `${index}`));
    expect((await Promise.all(crowd)).map(({ outcome }) => outcome)).toEqual(Array(30).fill("stored"));
  },
);

test.concurrent("the server gives up on a locked table before the client does", async ({ expect, onTestFinished }) => {
  const { rows, openStore, waiting } = await open(onTestFinished);
  const store = await openStore();
  await rows("begin; lock table threadline.conversations");
  await expect(store.accept(arrival(1), "a")).rejects.toMatchObject({ code: "55P03" });
  expect(await waiting()).toBe(0);
});

overTcp.concurrent(
  "after one statement was given up, no more are left waiting on the server",
  async ({ expect, onTestFinished }) => {
    const { env, rows, waiting } = await open(onTestFinished);
    const { db, close } = openTcpPostgres(env.DATABASE_URL, log, 1000);
    onTestFinished(close);
    await rows("begin; lock table threadline.lanes");
    for (let count = 0; count < 4; count++)
      await expect(db.execute(sql`select from threadline.lanes`)).rejects.toThrow();
    await expect.poll(waiting).toBe(1);
  },
);

test.concurrent("a migration waits for a backup without holding up traffic", async ({ expect, onTestFinished }) => {
  const { env, rows, openStore, waiting } = await open(onTestFinished);
  const store = await openStore();
  // The migration that added this column is made to be missing again.
  await rows("alter table threadline.turns rename cached_tokens to cached_before");
  const { when } = journal.entries.find(({ tag }) => tag.endsWith("cached_tokens"));
  await rows(`delete from threadline_meta.applied where name = 'tables_${when}'`);
  await rows("begin; lock table threadline.turns in access share mode");
  const migrating = migrateDatabase({ ...env, LOG_LEVEL: "silent" });
  await expect.poll(waiting, { timeout: 30_000 }).toBe(1);
  expect((await store.accept(arrival(1), "a")).outcome).toBe("stored");
  await rows("commit");
  await migrating;
  expect(await rows("select cached_tokens from threadline.turns")).toHaveLength(1);
});

test.concurrent("health names a read-only database", async ({ expect, onTestFinished }) => {
  const { rows, alter, openStore } = await open(onTestFinished);
  await alter("default_transaction_read_only = on");
  await rows(
    "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
  );
  const health = createHealth(await openStore(), true, log);
  await expect.poll(async () => (await health.problem())?.message).toContain("read-only");
});

overTcp.concurrent("health names a user who lacks a right, until it is granted", async ({ expect, onTestFinished }) => {
  const { env, rows, openStore } = await open(onTestFinished);
  const url = new URL(env.DATABASE_URL);
  url.username = `reader_${url.pathname.slice(1)}`;
  await rows(`create role ${url.username} login password '${url.password}'`);
  await rows(`grant usage on schema threadline, ${await functionSchema()} to ${url.username}`);
  await rows(`grant select on all tables in schema threadline to ${url.username}`);
  const store = await openStore({ ...env, DATABASE_URL: url.href });
  const health = createHealth(store, true, log);
  expect((await health.problem())?.message).toContain("may not read and write");
  await rows(`grant insert, update, delete on all tables in schema threadline to ${url.username}`);
  expect(await health.problem()).toBeUndefined();
  expect((await store.accept(arrival(1), "a")).outcome).toBe("stored");
});

overTcp.concurrent(
  "silent Postgres connections fail one statement, not one each",
  async ({ expect, onTestFinished }) => {
    const { url, mute } = await proxyTo((await realStoreEnv()).DATABASE_URL, onTestFinished);
    const { db } = openTcpPostgres(url, log, 2000);
    const nap = () => db.execute(sql`select pg_sleep(0.05)`);
    await Promise.all([nap(), nap(), nap(), nap()]);
    mute();
    await expect(nap()).rejects.toThrow();
    expect(await Promise.all([nap(), nap(), nap()])).toHaveLength(3);
  },
);

overTcp.concurrent("a silent Redis connection is replaced", async ({ expect, onTestFinished }) => {
  const { url, mute } = await proxyTo((await realStoreEnv()).REDIS_URL, onTestFinished);
  const { redis, close } = await openTcpRedis(url, log);
  onTestFinished(close);
  await expect.poll(() => redis.set("key", "value"), { timeout: 20_000 }).toBe("OK");
  mute();
  const read = () => Promise.race([redis.get("key").catch(() => {}), sleep(500)]);
  await expect.poll(read, { timeout: 20_000 }).toBe("value");
});

test.concurrent("an idle instance learns that Redis was emptied", async ({ expect, onTestFinished }) => {
  const { redis, close } = await openRealStores(await realStoreEnv());
  onTestFinished(close);
  const { wasActive } = createRedisCoordinator(redis, "bot", 1000);
  expect([await wasActive(), await wasActive()]).toEqual([true, false]);
  await redis.del(...(await redis.keys("*")));
  expect([await wasActive(), await wasActive()]).toEqual([true, false]);
});

overTcp.concurrent("a full Redis does not pass for an idle one", async ({ expect, onTestFinished }) => {
  const server = await startRedis();
  const url = redisUrl(server.port, 0);
  const { redis, close } = await openTcpRedis(url, log);
  const admin = await createClient({ url }).connect();
  onTestFinished(() =>
    close()
      .then(() => admin.destroy())
      .then(server.stop),
  );
  const { wasActive } = createRedisCoordinator(redis, "bot", 1000);
  expect([await wasActive(), await wasActive()]).toEqual([true, false]);
  await admin.configSet("maxmemory", "1");
  await expect(wasActive()).rejects.toThrow("OOM");
});
