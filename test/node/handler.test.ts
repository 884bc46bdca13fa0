import { Hono } from "hono";
import { createHandler, defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { handlerFor } from "../../lib/hosts/handler.ts";
import { createFakeDiscord, createFakeModel, createFakeSlack } from "../../testing/index.ts";
import { sharedStores } from "../support/stores.ts";
import { until } from "../support/world.ts";

const VERCEL = Symbol.for("@vercel/request-context");

afterEach(() => vi.unstubAllGlobals());

async function mounted(channels = {}, env = {}) {
  const { db, redis } = await sharedStores();
  const close = async () => {};
  const embedded = { postgres: async () => ({ db, close }), redis: async () => ({ redis, close }) };
  const platform = await createFakeSlack({ origin: "http://127.0.0.1:1/slack" });
  const model = createFakeModel({ origin: "http://127.0.0.1:1/model" });
  const bot = defineBot({ id: crypto.randomUUID(), channels: { adapters: { slack: slack() }, ...channels } });
  const handler = handlerFor(bot, () => ({
    env: { ...platform.env, ...model.env, EMBEDDED_STORES: "true", LOG_LEVEL: "silent", ...env },
    fetch: (url, init) => (String(url).includes("/model") ? model : platform).fetch(new Request(url, init)),
    drivers: { embedded },
  }));
  onTestFinished(handler.stop);
  const app = new Hono().get("/", (c) => c.text("Own page")).route("/bot", handler);
  async function send(executionContext) {
    const sent = platform.dm("Hi");
    const [request] = await sent.webhooks();
    await app.fetch(new Request(request.url.replace("/api", "/bot/api"), request), {}, executionContext);
    return () => platform.botMessages(sent);
  }
  return { app, send, handler, db };
}

test("mounts inside another Hono app, and needs no waitUntil on a long-lived server", async () => {
  const { app, send } = await mounted();
  const answers = await send();
  await until(() => answers().length);
  expect(await (await app.request("/")).text()).toBe("Own page");
  expect((await app.request("/bot/api/health")).status).toBe(200);
});

const ORDER = ["waitUntil", "resolveWaitUntil", "Vercel", "Cloudflare", "Netlify"];

test.for(ORDER)("%s comes before all that follow it, and is given the whole turn", async (first) => {
  const given = new Map();
  const keeper = (name) =>
    ORDER.indexOf(name) < ORDER.indexOf(first)
      ? undefined
      : (work) => given.set(name, [...(given.get(name) ?? []), work]);
  const { send } = await mounted({
    waitUntil: keeper("waitUntil"),
    resolveWaitUntil: (c) => (c.req.path.endsWith("/slack") ? keeper("resolveWaitUntil") : undefined),
  });
  vi.stubGlobal(VERCEL, { get: () => ({ waitUntil: keeper("Vercel") }) });
  vi.stubGlobal("Netlify", { context: { waitUntil: keeper("Netlify") } });
  const answers = await send({ waitUntil: keeper("Cloudflare") });
  expect([...given.keys()]).toEqual([first]);
  await Promise.all(given.get(first));
  expect(answers()).toMatchObject([{ text: "This is the fake model's answer." }]);
});

test("on a host without timers, health asks for wake-ups", async () => {
  const health = async (env) => (await (await mounted({ waitUntil() {} }, env)).app.request("/bot/api/health")).json();
  expect(await health()).toEqual({ ok: false, problem: expect.stringContaining("Set CRON_SECRET") });
  expect(await health({ CRON_SECRET: "0123456789abcdef" })).toEqual({ ok: true });
});

test("on a host without timers, a wake-up asks Postgres only after a message", async () => {
  const CRON_SECRET = "0123456789abcdef";
  const pending = [];
  const { app, send, db } = await mounted({ waitUntil: (work) => pending.push(work) }, { CRON_SECRET });
  const queries = vi.spyOn(db.$client, "query");
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  async function asksPostgres() {
    while (pending.length) await pending.pop();
    vi.setSystemTime(Date.now() + 60_000);
    queries.mockClear();
    await app.request("/bot/api/wake", { headers: { authorization: `Bearer ${CRON_SECRET}` } });
    return queries.mock.calls.length > 0;
  }
  expect([await asksPostgres(), await asksPostgres()]).toEqual([true, false]);
  await send();
  expect([await asksPostgres(), await asksPostgres()]).toEqual([true, false]);
});

test("on a host without timers, health warns of a socket that nobody holds", async () => {
  const { env } = await createFakeDiscord({ origin: "http://127.0.0.1:1/discord" });
  async function warnings(DISCORD_GATEWAY) {
    const { app } = await mounted({ adapters: { discord: discord() }, waitUntil() {} }, { ...env, DISCORD_GATEWAY });
    return (await (await app.request("/bot/api/health")).json()).warnings;
  }
  expect(await warnings("true")).toEqual([expect.stringContaining('cannot hold the socket of "discord"')]);
  expect(await warnings("false")).toBeUndefined();
});

test("a missing variable is named by health, and webhooks are refused so that they come again", async () => {
  const handler = createHandler(defineBot({ channels: { adapters: { slack: slack() } } }), { env: {} });
  vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => vi.restoreAllMocks());
  expect(await (await handler.request("/api/health")).json()).toEqual({
    ok: false,
    problem: "Set DATABASE_URL to a Postgres database.",
  });
  expect((await handler.request("/api/webhooks/slack", { method: "POST" })).status).toBe(503);
  await expect(handler.start()).rejects.toThrow("DATABASE_URL");
});

test("an adapter's routes work under the paths that it declares, and the app around it keeps all others", async () => {
  const acme = {
    platform: "Acme",
    paths: ["/acme/*", "/.well-known/acme.json"],
    create: async (services) => ({
      ...(await slack().create(services)),
      routes: { handle: ({ url }) => (url.endsWith("/theirs") ? undefined : Promise.resolve(new Response("Acme"))) },
    }),
  };
  const { handler } = await mounted({ adapters: { acme } });
  const app = new Hono().route("/", handler).all("*", (c) => c.text("Own"));
  const paths = ["/acme/login", "/.well-known/acme.json", "/acme/theirs", "/other", "/chat"];
  const texts = await Promise.all(paths.map(async (path) => (await app.request(path)).text()));
  expect(texts).toEqual(["Acme", "Acme", "Own", "Own", "Own"]);
  expect((await handler.request("/acme/theirs")).status).toBe(404);

  const statusOf = async (to, bytes) =>
    (await to.request("/acme/a", { method: "PUT", body: "x".repeat(bytes) })).status;
  const roomy = (await mounted({ adapters: { acme: { ...acme, maxBodyBytes: 2 ** 21 } } })).handler;
  expect([await statusOf(handler, 2 ** 20), await statusOf(handler, 2 ** 20 + 1)]).toEqual([200, 413]);
  expect([await statusOf(roomy, 2 ** 21), await statusOf(roomy, 2 ** 21 + 1)]).toEqual([200, 413]);
});
