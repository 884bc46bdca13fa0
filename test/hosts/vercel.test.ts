import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { realStoreEnv } from "../support/real/index.ts";
import { migratedRealStores } from "../support/stores.ts";
import { until } from "../support/world.ts";
import { busyProvider } from "./busy-provider.ts";
import { conformance } from "./conformance.ts";
import { servesConsole } from "./console.ts";
import { longJobs } from "./jobs.ts";
import { firesSchedules } from "./schedules.ts";
import { LIMIT_MS, MINUTE_MS, vercelHost } from "./support/vercel.ts";
import { buildOutput, removeBuild, runBuildCommand } from "./support/vercel-build.ts";
import { signLikeQStash } from "./support/vercel-qstash.ts";
import { openSite, PATIENCE_MS } from "./support/vercel-site.ts";

const CRON_ONLY = { hasQStash: false, hasMinuteCron: true };
const WITH_SOCKET = { env: { DISCORD_GATEWAY: "true" } };
const HEALTHY = { status: 200, ok: true };

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));

const tasksOf = ({ qstash }, name) => qstash.messages.filter(({ body }) => JSON.parse(body).name === name);

beforeAll(vercelHost.build);
afterAll(removeBuild);

conformance(vercelHost);
// In this file, as another would build again, and race this one to install the CLI.
firesSchedules(vercelHost);
servesConsole(vercelHost);

describe("Vercel's build", () => {
  test("passes without a database, says so, and fits the Hobby plan", async () => {
    const { log, config, functionConfig } = await buildOutput();
    expect(log).toContain("DATABASE_URL is not set, so nothing was migrated.");
    expect(functionConfig.maxDuration).toBe(300);
    expect(config.crons).toEqual([{ path: "/api/wake", schedule: "0 4 * * *" }]);
  });

  test("holds one function, no source file and nothing that is for development", async () => {
    const { folder, functionFolder } = await buildOutput();
    const isOfPage = (file) => /^threadline\/.*\.(js|css|svg|woff2)$/.test(file);
    expect(filesIn(join(folder, "static")).filter((file) => !isOfPage(file))).toEqual(["robots.txt"]);
    expect(filesIn(join(folder, "functions")).filter((file) => file.endsWith(".vc-config.json"))).toHaveLength(1);
    const files = filesIn(functionFolder);
    const packageOf = (file) => /^node_modules\/([^/]+)/.exec(file)?.[1];
    // Only the readers of files, and what they need, are left out of the bundle.
    expect([...new Set(files.map(packageOf))].filter(Boolean).sort()).toEqual(
      "@img detect-libc heic-decode iconv-lite jschardet libheif-js officeparser semver sharp unpdf".split(" "),
    );
    const others = files.filter((file) => !packageOf(file) && !/^dist\/vercel\/function\/[\w-]+\.js$/.test(file));
    expect(others.sort()).toEqual([
      ".vc-config.json",
      "api/index.js",
      "api/index.js.map",
      "dist/vercel/function/package.json",
      "package.json",
    ]);

    const code = files
      .filter((file) => file.endsWith(".js") && !packageOf(file))
      .map((file) => readFileSync(join(functionFolder, file), "utf8"))
      .join("");
    const traces = ["pglite.wasm", "createInMemoryClient", "fake model", "useSyncExternalStore", "ESBUILD_BINARY_PATH"];
    expect(traces.filter((trace) => code.includes(trace))).toEqual([]);
  });

  test("migrates one database from two builds at once", async (context) => {
    const stores = await realStoreEnv();
    const site = await openSite(context, { stores });
    expect((await site.health()).problem).toContain("not migrated");
    const builds = await Promise.all([0, 1].map(() => runBuildCommand({ ...stores, VERCEL_ENV: "production" })));
    expect(builds).toEqual(Array(2).fill({ code: 0, output: "The database is up to date." }));
    await (await site.ask()).whole();
  });

  test("refuses production's database to a preview, as does the preview itself", async (context) => {
    const stores = await migratedRealStores();
    const refusal = expect.stringContaining("DATABASE_URL is production's database, and this is a preview deployment.");
    expect(await runBuildCommand({ ...stores, VERCEL_ENV: "preview" })).toEqual({ code: 1, output: refusal });
    const site = await openSite(context, { stores, env: { VERCEL_ENV: "preview" } });
    expect(await site.health()).toEqual({ status: 503, ok: false, problem: refusal });
    expect(new Set((await site.ask()).statuses)).toEqual(new Set([503]));
    expect(site.fakes.model.calls).toEqual([]);
  });
});

describe("Vercel's routes", () => {
  test("no source file is served", async (context) => {
    const { urls, seen } = await openSite(context);
    const paths = ["/robots.txt", "/bot.config.ts", "/package.json", "/api/index.ts", "/api/health"];
    const statuses = await Promise.all(paths.map(async (path) => (await fetch(urls[0] + path)).status));
    expect(statuses).toEqual([200, 404, 404, 404, 200]);
    // An adapter may declare any path, so all but the static files reach the function.
    expect(seen.paths).toContain("/bot.config.ts");
    expect(seen.paths).not.toContain("/robots.txt");
  });

  test("a wake-up needs the secret, or QStash's signature for this address and body", async (context) => {
    const { wakeUrl, cronSecret, qstash } = await openSite(context);
    const { QSTASH_CURRENT_SIGNING_KEY: key, QSTASH_NEXT_SIGNING_KEY: nextKey } = qstash.env;
    const body = '{"name":"sweep"}';
    const statusWith = async (headers) => (await fetch(wakeUrl, { method: "POST", headers, body })).status;
    const signed = (...args) => ({ "upstash-signature": signLikeQStash(...args) });
    const refused = [
      {},
      { authorization: "Bearer not-the-secret" },
      { "upstash-signature": "nonsense" },
      signed("another key", wakeUrl, body),
      signed(key, "https://preview.example/api/wake", body),
      signed(key, wakeUrl, "{}"),
      signed(key, wakeUrl, body, Date.now() - 600_000),
    ];
    const accepted = [
      { authorization: `Bearer ${cronSecret}` },
      signed(key, wakeUrl, body),
      signed(nextKey, wakeUrl, body),
    ];
    expect(await Promise.all(refused.map(statusWith))).toEqual(Array(7).fill(401));
    expect(await Promise.all(accepted.map(statusWith))).toEqual([200, 200, 200]);
  });

  test.for(["DATABASE_URL", "KV_REST_API_TOKEN", "SLACK_SIGNING_SECRET", "QSTASH_NEXT_SIGNING_KEY", "MODEL"])(
    "health names a missing %s, and shows no secret",
    async (name, context) => {
      const site = await openSite(context, { env: { [name]: "" } });
      const { status, problem } = await site.health();
      expect([status, problem]).toEqual([503, expect.stringContaining(name)]);
      const secrets = [
        site.cronSecret,
        ...Object.values({ ...site.qstash.env, ...site.fakes.slack.env }).filter(Boolean),
        "test-token",
        ":test@",
      ];
      expect(secrets.filter((secret) => (problem + site.logs()).includes(secret))).toEqual([]);
    },
  );

  test("a new instance's health lets Neon sleep, until a message cannot be stored", async (context) => {
    const site = await openSite(context);
    expect(await site.health()).toEqual(HEALTHY);
    await until(() => tasksOf(site, "probe")[0]?.statuses.length && !site.isBusy());
    await site.kill();
    const queries = site.postgres.requests.length;
    expect(await site.health()).toEqual(HEALTHY);
    expect(site.postgres.requests.slice(queries)).toEqual([]);

    site.postgres.isDown = true;
    await site.ask();
    await until(async () => (await site.health()).problem === "Postgres cannot be reached.");
  });

  test("health fails with no wake-ups or only the daily cron, and passes once a cron runs each minute", async (context) => {
    const site = await openSite(context, { hasQStash: false });
    const unwoken = { status: 503, ok: false, problem: expect.stringMatching(/QSTASH_TOKEN.*"\* \* \* \* \*"/) };
    expect(await site.health()).toEqual(unwoken);
    // Vercel may deliver one run twice.
    expect([await site.runCron(), await site.runCron()]).toEqual([200, 200]);
    expect(await site.health()).toEqual(unwoken);
    await site.runCron("* * * * *");
    expect(await site.health()).toEqual(HEALTHY);
  });
});

// These mostly wait, so they share the time.
describe.concurrent("Vercel's wake-ups", () => {
  test("cron only: a turn goes on through more invocations than may call each other", async (context) => {
    const site = await openSite(context, CRON_ONLY);
    await (await site.ask((3.5 * LIMIT_MS) / 1000)).whole();
    expect(site.fakes.model.calls.length).toBeGreaterThan(4);
    expect(site.seen.timeouts).toBe(0);
    expect(site.seen.longestChain).toBe(4);
  });

  test("cron only: an idle bot makes no query, and a killed turn is still resumed", async (context) => {
    const site = await openSite(context, { ...CRON_ONLY, ...WITH_SOCKET });
    await until(() => site.socket.resumes > 0, PATIENCE_MS);
    expect(await site.health()).toEqual(HEALTHY);
    const [queries, resumes] = [site.postgres.requests.length, site.socket.resumes];
    await sleep(4 * MINUTE_MS);
    expect(await site.health()).toEqual(HEALTHY);
    expect(site.postgres.requests.slice(queries)).toEqual([]);
    expect(site.socket.resumes - resumes).toBeGreaterThanOrEqual(3);

    const question = await site.ask(4);
    await question.begun();
    await site.kill();
    await question.whole();
    expect(site.socket.identifies).toBe(1);
  });

  test("cron only: a turn that is killed while Redis is down is resumed", async (context) => {
    const site = await openSite(context, CRON_ONLY);
    await site.runCron("* * * * *");
    site.redis.isDown = true;
    const question = await site.ask(4);
    await question.begun();
    await site.kill();
    await question.whole();
    expect(new Set(question.statuses)).toEqual(new Set([200]));
  });

  test("one chain of listeners resumes one session, without Postgres, and outlives a kill", async (context) => {
    const site = await openSite(context, WITH_SOCKET);
    const poke = () => Promise.all(site.urls.map(async (url) => (await fetch(`${url}/api/health`)).text()));
    await poke();
    await until(() => site.socket.resumes > 0, PATIENCE_MS);
    const queries = site.postgres.requests.length;
    const sockets = [];
    const sampler = setInterval(() => sockets.push(site.socket.connections), 20);
    for (let round = 0; round < 10; round++) await Promise.all([poke(), sleep(LIMIT_MS / 10)]);
    clearInterval(sampler);
    expect(sockets.filter((count) => count === 1).length / sockets.length).toBeGreaterThan(0.85);
    expect(site.postgres.requests.slice(queries)).toEqual([]);

    await site.kill();
    const sent = site.fakes.discord.mention("Are you there?");
    await until(() => site.fakes.discord.botMessages(sent).length > 0, PATIENCE_MS);
    const starts = tasksOf(site, "listen").map(({ notBefore }) => notBefore);
    expect(new Set(starts.slice(1).map((start, index) => start - starts[index]))).toEqual(new Set([LIMIT_MS / 2]));
    expect([site.socket.identifies, site.seen.longestChain, site.seen.timeouts]).toEqual([1, 1, 0]);
  });

  test("QStash over its quota: a long turn is acknowledged and finished, and health tells", async (context) => {
    const site = await openSite(context);
    expect(await site.health()).toEqual(HEALTHY);
    site.qstash.fault = 429;
    const question = await site.ask((1.2 * LIMIT_MS) / 1000);
    expect(new Set(question.statuses)).toEqual(new Set([200]));
    await question.whole();
    expect((await site.health()).problem).toContain("QStash is over its quota");
    site.qstash.fault = undefined;
    expect(await site.health()).toEqual(HEALTHY);
  });

  test("QStash silent: the answer does not wait for it, and the next message resumes a killed turn", async (context) => {
    const site = await openSite(context);
    await site.health();
    site.qstash.fault = "hang";
    const question = await site.ask(6);
    expect(new Set(question.statuses)).toEqual(new Set([200]));
    expect(site.fakes.model.calls).toHaveLength(1);
    await site.kill();
    await site.ask(6);
    await question.whole();
  });

  test("health tells when QStash's wake-ups do not arrive", async (context) => {
    const site = await openSite(context, {
      bypassSecret: "let-me-through",
      env: { VERCEL_AUTOMATION_BYPASS_SECRET: "" },
    });
    const { problem } = await until(async () => {
      await sleep(2000);
      const health = await site.health();
      return !health.ok && health;
    }, PATIENCE_MS);
    expect(problem).toContain(`do not arrive at ${site.wakeUrl}`);
    expect(tasksOf(site, "probe")).toHaveLength(1);
  });

  test("a protected preview wakes itself, never production, and holds no socket", async (context) => {
    const stores = await realStoreEnv();
    expect((await runBuildCommand({ ...stores, VERCEL_ENV: "preview" })).code).toBe(0);
    const production = { VERCEL_PROJECT_PRODUCTION_URL: "127.0.0.1:1", PUBLIC_URL: "http://127.0.0.1:1" };
    const env = { ...WITH_SOCKET.env, ...production, VERCEL_ENV: "preview" };
    const site = await openSite(context, { stores, env, bypassSecret: "let-me-through" });
    const question = await site.ask(4);
    await question.begun();
    await site.kill();
    await question.whole();
    expect(new Set(site.qstash.messages.map(({ url }) => url))).toEqual(new Set([site.wakeUrl]));
    expect(site.socket.identifies).toBe(0);
  });

  test("a turn arms its wake-up before the acknowledgement, and the wake-ups end with it", async (context) => {
    const site = await openSite(context);
    const question = await site.ask();
    expect(tasksOf(site, "sweep")).toHaveLength(1);
    await question.whole();
    await until(() => site.qstash.messages.every(({ statuses }) => statuses.length) && !site.isBusy(), PATIENCE_MS);
    expect(site.qstash.messages.map(({ statuses }) => statuses)).toEqual([[200]]);
  });
});

longJobs(vercelHost);
busyProvider(vercelHost);
