import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { defineBot } from "threadline";
import { discord as discordAdapter } from "threadline/discord";
import { slack as slackAdapter } from "threadline/slack";
import { test as base, vi } from "vitest";
import { createStore } from "../../lib/store/store.ts";
import { createFakeDiscord, createFakeModel, createFakeSlack } from "../../testing/index.ts";
import { createFakeMcp } from "../../testing/mcp/index.ts";
import { startTestInstance } from "./instance.ts";
import { sharedStores } from "./stores.ts";

const ORIGIN = "http://127.0.0.1:1";
const DROP_KEYS = "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end return 1";

/** For a test in which one person writes more than the default of 20 messages a minute. */
export const FAST_WRITER = { USER_MESSAGES_PER_MINUTE: "1000" };

export const MCP_URL = `${ORIGIN}/mcp/mcp`;

export const PLATFORMS = ["slack", "discord"];

/** A turn that is taken over can take 20 s: its lock lapses, and then it waits for late writes. */
export const until = (check, timeout = 45_000) => vi.waitUntil(check, { timeout, interval: 10 });

/** Numbered words, so that a lost, repeated or misplaced one shows. */
export const words = (count, word = "word") => Array.from({ length: count }, (_, index) => word + index).join(" ");

/** A script that stops after `count` chunks until `go` is called. */
export function pausing(text, count = 2) {
  const { promise, resolve } = Promise.withResolvers();
  return { script: { text, pauseAfterChunks: { count, until: promise } }, go: resolve };
}

/**
 * Fake platforms and a fake model around a real bot on real stores.
 * `channels` adds to the channel options, `adapter` to each adapter's, `agent` configures the agent, and `bot` adds to the whole.
 * `id`, `stores` and `prepare(fakes)` let it go on from an earlier state.
 */
export async function createWorld({ channels = {}, adapter = {}, agent, bot, env = {}, ...given } = {}) {
  const { id = `test-${crypto.randomUUID().slice(0, 13)}`, stores = await sharedStores(), prepare } = given;
  const store = await createStore(stores.db, id, { maxMessages: 20 });
  const slack = await createFakeSlack({ origin: `${ORIGIN}/slack` });
  const discord = await createFakeDiscord({ origin: `${ORIGIN}/discord` });
  const model = createFakeModel({ origin: `${ORIGIN}/model` });
  const mcp = createFakeMcp({ origin: `${ORIGIN}/mcp` });
  const fakes = { slack, discord, model, mcp };
  prepare?.(fakes);
  const logs = [];
  const instances = [];
  const entry = (factory) => ({ adapter: factory, ...adapter });
  const options = defineBot({
    id,
    agents: agent && { helper: agent },
    ...bot,
    channels: {
      adapters: { slack: entry(slackAdapter()), discord: entry(discordAdapter()) },
      ...channels,
    },
  });

  const world = {
    ...fakes,
    id,
    stores,
    logs,
    instances,
    /** Starts one more instance, which webhooks then go to. */
    async start(overrides = {}) {
      world.instance = await startTestInstance(
        { ...options, ...overrides },
        {
          env: { ...slack.env, ...discord.env, ...model.env, ...env },
          fetch: (request) => fakes[new URL(request.url).pathname.split("/")[1]].fetch(request),
          stores,
          logs,
        },
      );
      instances.push(world.instance);
      return world.instance;
    },
    post: (request, to = world.instance) => Promise.resolve(to.app.fetch(request)),
    /** Sends all of a message's webhooks at once, and returns their statuses. */
    async send(sent, { retry, to } = {}) {
      const responses = await Promise.all((await sent.webhooks({ retry })).map((request) => world.post(request, to)));
      for (const response of responses) await sent.acknowledge(response.clone());
      return responses.map((response) => response.status);
    },
    /** Each look is a query, so it looks less often as time passes. */
    async idle(timeout) {
      const isBusy = (lane) => lane.silentMs !== null || lane.dueInMs < 10_000;
      const startedAt = performance.now();
      await until(async () => {
        if (!(await store.openLanes(50)).some(isBusy)) return true;
        await sleep(Math.min(250, (performance.now() - startedAt) / 10));
      }, timeout);
    },
    /** What the bot shows where the message was written. */
    texts: (sent) => [...slack.botMessages(sent), ...discord.botMessages(sent)].map((message) => message.text),
    /** Sends a message, waits until all turns have ended, and returns what the bot shows there. */
    async ask(sent, options) {
      await world.send(sent, options);
      await world.idle();
      return world.texts(sent);
    },
    lastPrompt: () => model.calls.at(-1).prompt,
    rows: async (query) => (await stores.db.execute(query)).rows,
    statuses: async () =>
      (
        await world.rows(sql`select status from threadline.turns where conversation_id like ${`${id}/%`} order by id`)
      ).map((row) => row.status),
    emptyRedis: () => stores.redis.eval(DROP_KEYS, [], [`*${id}*`]),
    close: () => Promise.all(instances.map((instance) => instance.kill())),
  };
  await world.start();
  return world;
}

/** Gives a test `start(options)`, which makes a world that is closed afterwards. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  async start({}, use) {
    const worlds = [];
    await use(async (options) => {
      const world = await createWorld(options);
      worlds.push(world);
      return world;
    });
    await Promise.all(worlds.map((world) => world.close()));
  },
});
