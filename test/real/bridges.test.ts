import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { neon, neonConfig } from "@neondatabase/serverless";
import { createClient } from "@redis/client";
import { Redis } from "@upstash/redis";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { realStoreEnv } from "../support/real/index.ts";

async function upstash(options = {}) {
  const env = await realStoreEnv();
  return new Redis({
    url: env.UPSTASH_REDIS_REST_URL,
    token: env.UPSTASH_REDIS_REST_TOKEN,
    automaticDeserialization: false,
    enableAutoPipelining: false,
    ...options,
  });
}

async function neonSql() {
  const env = await realStoreEnv();
  const previous = neonConfig.fetchEndpoint;
  neonConfig.fetchEndpoint = env.NEON_FETCH_ENDPOINT;
  onTestFinished(() => {
    neonConfig.fetchEndpoint = previous;
  });
  return neon(env.DATABASE_URL);
}

describe.runIf(process.env.TEST_STORES === "tcp")("over TCP", () => {
  test("every environment has empty stores of its own", async () => {
    for (const env of await Promise.all([realStoreEnv(), realStoreEnv()])) {
      expect(Object.keys(env)).toEqual(["DATABASE_URL", "REDIS_URL"]);
      const redis = await createClient({ url: env.REDIS_URL }).connect();
      const postgres = new pg.Client(env.DATABASE_URL);
      await postgres.connect();
      onTestFinished(() => Promise.all([redis.close(), postgres.end()]));

      expect(await redis.incr("visits")).toBe(1);
      expect((await postgres.query("CREATE TABLE visits AS SELECT 1")).rowCount).toBe(1);
    }
  });
});

describe.runIf(process.env.TEST_STORES === "http")("over HTTP", () => {
  describe("the Upstash bridge", () => {
    test.each([false, "base64"])("returns every kind of reply with encoding %s", async (responseEncoding) => {
      const redis = await upstash({ responseEncoding });
      expect(await redis.set("greeting", "héllo 👋")).toBe("OK");
      expect(await redis.set("greeting", "again", { nx: true, px: 1000 })).toBeNull();
      expect(await redis.mget("greeting", "absent")).toEqual(["héllo 👋", null]);
      expect(await redis.ping()).toBe("PONG");
      expect(await redis.eval("return {1, {ARGV[1], 'OK'}}", [], ["1712345678.123456"])).toEqual([
        1,
        ["1712345678.123456", "OK"],
      ]);
    });

    test("passes on Redis's errors", async () => {
      const redis = await upstash();
      await expect(redis.evalsha("0".repeat(40), [], [])).rejects.toThrow("NOSCRIPT");
    });

    test.each(["pipeline", "multi"])("a %s reports each command's outcome", async (kind) => {
      const redis = await upstash();
      const outcomes = await redis[kind]().set("word", "a").incr("word").get("word").exec({ keepErrors: true });
      expect(outcomes).toEqual([
        { result: "OK" },
        { error: "ERR value is not an integer or out of range" },
        { result: "a" },
      ]);
    });

    test("concurrent transactions do not interleave", async () => {
      const redis = await upstash();
      const pairs = await Promise.all(Array.from({ length: 20 }, () => redis.multi().incr("n").decr("n").exec()));
      expect(pairs).toEqual(Array(20).fill([1, 0]));
    });

    test("serves automatic pipelines", async () => {
      const redis = await upstash({ enableAutoPipelining: true });
      expect(await Promise.all([redis.incr("n"), redis.incr("n")])).toEqual([1, 2]);
    });

    test("refuses a wrong token and commands that need a connection", async () => {
      await expect((await upstash({ token: "wrong" })).ping()).rejects.toThrow("WRONGPASS");
      await expect((await upstash()).exec(["WATCH", "key"])).rejects.toThrow("WATCH is not supported over REST");
    });

    test("keeps environments apart", async () => {
      const [first, second] = await Promise.all([upstash(), upstash()]);
      expect([await first.incr("n"), await second.incr("n")]).toEqual([1, 1]);
    });
  });

  describe("the Neon bridge", () => {
    test("carries parameters and typed results", async () => {
      const sql = await neonSql();
      const at = new Date("2027-01-02T03:04:05.678Z");
      const rows = await sql`
        SELECT ${7}::int AS n, ${true}::bool AS yes, ${null}::text AS nothing, ${{ a: ["é"] }}::jsonb AS doc,
          ${["x", "y"]}::text[] AS list, ${at}::timestamptz = '2027-01-02T03:04:05.678Z' AS at, 9007199254740993 AS big`;
      expect(rows).toEqual([
        { n: 7, yes: true, nothing: null, doc: { a: ["é"] }, list: ["x", "y"], at: true, big: "9007199254740993" },
      ]);
    });

    test("commits a batch whole or not at all", async () => {
      const sql = await neonSql();
      await sql`CREATE TABLE ids (id int PRIMARY KEY)`;
      const insert = (id) => sql`INSERT INTO ids VALUES (${id}) RETURNING id`;
      expect(await sql.transaction([insert(1), insert(2)])).toEqual([[{ id: 1 }], [{ id: 2 }]]);
      await expect(sql.transaction([insert(3), insert(1)])).rejects.toMatchObject({
        code: "23505",
        constraint: "ids_pkey",
      });
      expect(await sql.query("DELETE FROM ids", [], { fullResults: true })).toMatchObject({ rowCount: 2 });
    });

    test("applies a batch's options", async () => {
      const sql = await neonSql();
      const results = await sql.transaction([sql`SHOW transaction_isolation`, sql`SHOW transaction_read_only`], {
        isolationLevel: "RepeatableRead",
        readOnly: true,
      });
      expect(results).toEqual([[{ transaction_isolation: "repeatable read" }], [{ transaction_read_only: "on" }]]);
    });

    test("refuses two statements in one query", async () => {
      const sql = await neonSql();
      await expect(sql`SELECT 1; SELECT 2`).rejects.toMatchObject({ code: "42601" });
    });

    test("keeps no session state between requests", async () => {
      const sql = await neonSql();
      await sql`CREATE TEMP TABLE scratch (id int)`;
      await expect(sql`TABLE scratch`).rejects.toMatchObject({ code: "42P01" });
      await sql`BEGIN`;
      await expect(sql`SAVEPOINT inside`).rejects.toMatchObject({ code: "25P01" });
    });
  });

  test("a child process reaches both stores with the variables alone", async () => {
    const env = await realStoreEnv();
    const program = `
      import { neon, neonConfig } from "@neondatabase/serverless";
      import { Redis } from "@upstash/redis";
      neonConfig.fetchEndpoint = process.env.NEON_FETCH_ENDPOINT;
      const [{ name }] = await neon(process.env.DATABASE_URL).query("SELECT current_database() AS name");
      console.log(JSON.stringify([name, await Redis.fromEnv().incr("n")]));`;
    const args = ["--import=./testing/loopback-only.ts", "--input-type=module", "--eval", program];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    expect(JSON.parse(stdout)).toEqual([new URL(env.DATABASE_URL).pathname.slice(1), 1]);
  });
});
