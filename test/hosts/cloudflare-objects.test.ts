import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { test as base, describe, expect } from "vitest";
import { lazily } from "../../lib/support/cache.ts";
import { realStoreEnv } from "../support/real/index.ts";
import { listenOnLoopback } from "../support/serve-fakes.ts";
import { migratedRealStores } from "../support/stores.ts";
import { until, words } from "../support/world.ts";
import { bundledModules, deployWorker, dryRun } from "./support/cloudflare.ts";
import { openWorkerWorld } from "./support/cloudflare-world.ts";

const NOTHING = { alarm: null, keys: [] };
const CRON_SECRET = "a-secret-of-sixteen-or-more";

const customBot = lazily(() => bundledModules(new URL("support/cloudflare-bot.ts", import.meta.url)));

const test = base.extend({
  /** Opens a world, in which no limit may be broken. */
  async start({ task }, use) {
    const worlds = [];
    await use(async (options) => {
      worlds.push(await openWorkerWorld(options));
      return worlds.at(-1);
    });
    for (const { worker, close } of worlds) {
      await close();
      if (task.result?.errors?.length) console.error(worker.logs().slice(-10_000));
      expect(worker.violations()).toEqual([]);
      expect(worker.logs()).not.toMatch(/different request|Uncaught/);
    }
  },
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  async site({}, use) {
    const visits = [];
    const server = createServer((request, response) => {
      visits.push(request.url);
      setTimeout(() => response.end("page"), 10);
    });
    await use({ url: await listenOnLoopback(server), visits });
    server.close().closeAllConnections();
  },
});

const streaming = (text, seconds) => ({ text, chunkChars: Math.ceil(text.length / (10 * seconds)), chunkMs: 100 });
const isForgotten = async (object) => (await object.stored()).alarm === null;

describe.concurrent("the Free plan's limits", () => {
  test("bite a Worker that does not mind them", async ({ site: { url, visits }, onTestFinished }) => {
    const worker = await deployWorker(
      {},
      { modules: await bundledModules(new URL("support/cloudflare-careless.js", import.meta.url)) },
    );
    onTestFinished(worker.stop);
    const ask = async (path, order) =>
      (await fetch(worker.url + path, { method: "POST", body: JSON.stringify({ url, times: 1, ...order }) })).json();

    await ask("/", { url: `${url}/in-time`, afterMs: 28_000 });
    await ask("/", { url: `${url}/too-late`, afterMs: 31_000 });
    expect(await ask("/", { times: 51 })).toEqual({ answered: 50, error: "Too many subrequests." });
    expect(await ask("/object", { times: 51 })).toEqual({ answered: 50, error: "Too many subrequests." });
    expect(await ask("/object", { atOnce: 7 })).toEqual({ answered: 1 });
    // The same server under another name, so that nothing leaves the machine should the guard fail.
    const elsewhere = `${url.replace("127.0.0.1", "localhost")}/elsewhere`;
    expect(await ask("/", { url: elsewhere })).toMatchObject({ answered: 0 });
    await sleep(32_000);
    expect(visits.filter((path) => path !== "/")).toEqual(["/in-time"]);
    expect(worker.violations()).toEqual([
      "Too many subrequests.",
      "Too many subrequests.",
      "Too many connections await headers.",
      "Only loopback may be reached.",
      "waitUntil was cut off.",
    ]);
  });

  test("hold a long answer's requests for an alarm that is late, and the model is asked once", async ({ start }) => {
    const world = await start({ env: { PLATFORM_ALARM_DELAY_MS: "26000" } });
    const text = words(600);
    world.model.script = streaming(text, 36);
    const sent = world.slack.mention("Go on at length");
    await world.send(sent);
    await world.turnsEnded(1);
    expect(world.shown(sent)).toBe(text);
    expect(world.model.calls).toHaveLength(1);
    const requests = world.worker.reported("subrequest", "Conversation");
    expect(requests.length).toBeGreaterThan(50);
    expect(Math.max(...requests.map(({ spent }) => spent))).toBe(45);
  });

  test("spread a tool's own 200 requests over several alarms", async ({ start, site }) => {
    const world = await start({ modules: await customBot() });
    const toolCalls = [{ name: "crawl", input: { url: site.url, pages: 200 } }];
    world.model.script = (_call, index) => (index ? { text: "All read." } : { toolCalls });
    const sent = world.slack.mention("Read the site");
    await world.send(sent);
    await world.turnsEnded(1);
    expect(world.shown(sent)).toBe("All read.");
    expect(site.visits).toHaveLength(200);
    expect(world.model.calls.map(({ prompt }) => prompt.includes("read 200 pages"))).toEqual([false, true]);
  });
});

describe.concurrent("a conversation's object", () => {
  test("resumes its turn after an eviction, with no other request to wake it", async ({ start }) => {
    const world = await start();
    const text = words(100);
    world.model.script = streaming(text, 4);
    const sent = world.slack.mention("Count");
    await world.send(sent);
    await until(() => world.shown(sent).length > 50);
    await world.lastConversation().evict();
    await world.turnsEnded(1);
    expect(world.shown(sent)).toBe(text);
    expect(world.model.calls).toHaveLength(2);
  });

  test("has its alarm at the acknowledgement, and later messages do not put it off", async ({ start }) => {
    const world = await start();
    world.model.script = { hangAfterChunks: 1 };
    const sent = world.slack.mention("First");
    await world.send(sent);
    await until(() => world.worker.reported("event", "Conversation").length);
    const conversation = world.lastConversation();
    const { alarm } = await conversation.stored();
    expect(alarm - Date.now()).toBeGreaterThan(0);
    await conversation.evict();
    expect(new Set(await world.send(world.slack.reply(sent, "Second")))).toEqual(new Set([200]));
    expect(await conversation.stored()).toEqual({ alarm, keys: ["watch"] });
  });

  test("keeps nothing after a turn or after chatter, and Postgres is then left asleep", async ({ start }) => {
    const world = await start();
    expect(await world.health()).toEqual({ status: 200, ok: true });
    await world.send(world.slack.mention("Hello"));
    await world.turnsEnded(1);
    const answered = world.lastConversation();
    await world.send(world.slack.reply(world.slack.say("Lunch?"), "Yes"));
    await until(() => new Set(world.worker.reported("event", "Conversation").map(({ owner }) => owner)).size === 2);
    for (const object of [answered, world.lastConversation()]) {
      await until(() => isForgotten(object));
      await until(async () => !(await object.stored()).keys.length);
      expect(await object.stored()).toEqual(NOTHING);
    }

    // The first cron of a day prunes.
    await world.worker.fireCrons();
    const queries = world.queries().length;
    await world.worker.redeploy();
    await world.worker.fireCrons();
    expect(await world.health()).toEqual({ status: 200, ok: true });
    await sleep(7000);
    expect(world.queries()).toHaveLength(queries);
    expect(world.model.calls).toHaveLength(1);
  });

  test("outlasts a release that cannot start", async ({ start }) => {
    const world = await start();
    world.model.script = (_call, index) => (index ? { text: "Back again." } : { hangAfterChunks: 0 });
    const sent = world.slack.mention("Hello");
    await world.send(sent);
    await until(() => world.model.calls.length);
    await world.worker.redeploy({ MODEL: "" });
    await until(() => world.worker.logs().includes("Set MODEL"));
    await world.worker.redeploy();
    await world.turnsEnded(1);
    expect(world.shown(sent)).toBe("Back again.");
  });

  test("is stood in for by /api/wake, given the secret, when its alarm is lost", async ({ start }) => {
    const world = await start({ env: { CRON_SECRET } });
    world.model.script = (_call, index) => (index ? { text: "Found." } : { hangAfterChunks: 0 });
    const sent = world.slack.mention("Hello");
    await world.send(sent);
    await until(() => world.model.calls.length && world.worker.reported("event", "Conversation").length);
    await world.lastConversation().loseAlarm();
    await world.worker.kill();
    const wake = (secret) => fetch(`${world.worker.url}/api/wake`, { headers: { authorization: `Bearer ${secret}` } });
    expect((await wake("wrong")).status).toBe(401);
    await sleep(10_000);
    expect(world.model.calls).toHaveLength(1);
    expect((await wake(CRON_SECRET)).status).toBe(200);
    await world.turnsEnded(1);
    expect(world.shown(sent)).toBe("Found.");
  });
});

describe.concurrent("the listener's object", () => {
  test("is started by the cron, resumes after a deploy, and leaves Postgres asleep", async ({ start }) => {
    const { worker, discord, queries } = await start({ hasSocket: true });
    await sleep(1000);
    expect(discord.gateway.connections).toBe(0);
    await worker.fireCrons();
    await until(() => discord.gateway.identifies === 1);
    await sleep(3000);
    await worker.redeploy();
    await until(() => discord.gateway.resumes === 1);
    await sleep(1000);
    const queriesAtStart = queries().length;
    await sleep(11_000);
    expect([discord.gateway.identifies, discord.gateway.connections]).toEqual([1, 1]);
    expect(queries()).toHaveLength(queriesAtStart);
  });

  test("is started by a webhook, and passes on 60 mentions at once", async ({ start }) => {
    const world = await start({ hasSocket: true, env: { USER_MESSAGES_PER_MINUTE: "60" } });
    await world.send(world.slack.say("Good morning"));
    await until(() => world.discord.gateway.identifies === 1);
    const mentions = Array.from({ length: 60 }, (_, index) => world.discord.mention(`Question ${index}`));
    const isWhole = (mention) => world.shown(mention) === "This is the fake model's answer.";
    await until(() => mentions.every(isWhole), 60_000);
    expect(world.model.calls).toHaveLength(60);
  });

  test("ends its alarm once the socket is switched off", async ({ start }) => {
    const world = await start({ hasSocket: true });
    await world.health();
    const listener = world.worker.object("THREADLINE_LISTENER", "threadline");
    expect(await isForgotten(listener)).toBe(false);
    await world.worker.redeploy({ DISCORD_GATEWAY: "false" });
    await until(() => world.worker.reported("write", "Listener").some(({ method }) => method === "deleteAll"));
    expect(await listener.stored()).toEqual(NOTHING);
  });
});

describe("the Worker", () => {
  test.for([
    [{ without: "THREADLINE_CONVERSATIONS" }, "binding THREADLINE_CONVERSATIONS is missing"],
    [{ without: "THREADLINE_LISTENER", hasSocket: true }, "binding THREADLINE_LISTENER is missing"],
    [{ env: { DATABASE_URL: "", NEON_FETCH_ENDPOINT: "" } }, "Set DATABASE_URL"],
    [{ env: { SLACK_SIGNING_SECRET: "" } }, "SLACK_SIGNING_SECRET must be set"],
    [{ env: { MODEL: "anthropic/claude" } }, "needs ANTHROPIC_API_KEY"],
    [{ env: { MODEL: "openai/gpt" } }, "needs OPENAI_API_KEY"],
  ])("names what is missing, and no secret: %j", async ([options, problem], { start }) => {
    const { health, variables } = await start(options);
    const answer = await health();
    expect(answer).toMatchObject({ status: 503, ok: false, problem: expect.stringContaining(problem) });
    const secrets = Object.entries(variables).filter(([name, value]) => value && /TOKEN|SECRET|KEY|_URL/.test(name));
    expect(secrets.filter(([, value]) => JSON.stringify(answer).includes(value))).toEqual([]);
  });

  test("names a database that is not migrated, though the last one was healthy", async ({ start }) => {
    const { health, worker } = await start();
    expect((await health()).status).toBe(200);
    await worker.redeploy({ DATABASE_URL: (await realStoreEnv()).DATABASE_URL });
    expect(await health()).toMatchObject({ status: 503, problem: expect.stringContaining("npm run db:migrate") });
  });

  test("is not deployed until its database is migrated", async () => {
    const refusal = await dryRun([], await realStoreEnv()).catch((error) => error);
    expect(refusal.code).toBe(1);
    expect(refusal.stdout + refusal.stderr).toContain("not migrated for this release. Run: npm run db:migrate");
    expect((await dryRun([], await migratedRealStores())).stdout).toContain("Total Upload");
  });

  test("asks for redelivery, or declines a command, when a message cannot be stored", async ({ start }) => {
    const world = await start({ env: { DATABASE_URL: (await realStoreEnv()).DATABASE_URL } });
    expect(new Set(await world.send(world.slack.mention("Hello")))).toEqual(new Set([503]));
    const [command] = await world.slack.command("Hello").webhooks();
    const init = { method: "POST", headers: command.headers, body: await command.text() };
    const response = await fetch(`${world.worker.url}/api/webhooks/slack`, init);
    expect(await response.json()).toMatchObject({ response_type: "ephemeral" });
  });

  test("gives requests that overlap no look-up of each other's to wait for", async ({ start }) => {
    const world = await start();
    const isLookUp = ({ name }) => name === "GET /guilds/:guild/roles";
    world.discord.disturb((call) => (isLookUp(call) ? { delayMs: 1000 } : undefined));
    const ask = () => world.send(world.discord.say("Anyone?", { extra: { mention_roles: ["1234"] } }));
    expect((await Promise.all([ask(), ask(), ask()])).flat()).toEqual([200, 200, 200]);
    expect(world.discord.calls.filter(isLookUp)).toHaveLength(3);
    await sleep(200);
    await ask();
    expect(world.discord.calls.filter(isLookUp)).toHaveLength(3);
  });

  test("shows a card on Discord without discord.js", async ({ start }) => {
    const world = await start({ modules: await customBot() });
    const sent = world.discord.dm("Status?");
    await world.send(sent);
    await world.turnsEnded(1);
    const [{ raw }] = world.discord.botMessages(sent);
    expect(raw.embeds).toMatchObject([{ title: "Release 🚀", description: expect.stringContaining("Cloudflare") }]);
    expect(raw.components).toMatchObject([{ type: 1, components: [{ type: 2, style: 1, label: "Ship" }] }]);
  });
});
