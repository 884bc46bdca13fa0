import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const WHOLE = words(60);
const stalls = { text: words(60, "stale"), hangAfterChunks: 3 };
const checkpointHas = (world, key) => async () =>
  (
    await world.rows(
      sql`select from threadline.turns where conversation_id like ${`${world.id}/%`} and checkpoint ? ${key}`,
    )
  ).length;

async function restart(world) {
  await world.instance.kill();
  await world.start();
  await world.idle();
}

describe.concurrent("a killed instance", () => {
  test.for(PLATFORMS.flatMap((name) => ["mention", "dm", "command"].map((action) => [name, action])))(
    "%s %s: the cut answer is replaced in place, with no redelivery",
    async ([name, action], { start }) => {
      const world = await start();
      world.model.script = (_, index) => (index ? { text: WHOLE } : stalls);
      const sent = world[name][action]("Hi");
      await world.send(sent);
      await until(() => world.texts(sent).length);
      const [{ id }] = world[name].botMessages(sent);
      await restart(world);
      expect(world[name].botMessages(sent)).toMatchObject([{ id, text: WHOLE, streaming: false }]);
    },
  );

  test("another instance that is idle takes over, and then answers what waited", async ({ start }) => {
    const world = await start();
    const first = world.instance;
    await world.start();
    world.model.script = (_, index) => (index ? { text: `Answer ${index}` } : stalls);
    const mention = world.slack.mention("Hi");
    await world.send(mention, { to: first });
    await world.send(world.slack.reply(mention, "More"), { to: first });
    await until(() => world.texts(mention).length && first.storeCalls.includes("redis.take"));
    await first.kill();
    await world.idle();
    expect(world.texts(mention)).toEqual(["Answer 1", "Answer 2"]);
  });

  test("a checkpointed answer is delivered, not generated again", async ({ start }) => {
    const world = await start();
    world.model.script = { text: words(700) };
    world.discord.disturb(() => (world.discord.calls.length > 1 ? { retryAfterMs: 30_000 } : undefined));
    const sent = world.discord.dm("Hi");
    await world.send(sent);
    await until(checkpointHas(world, "outcome"));
    world.discord.disturb();
    await restart(world);
    expect(world.texts(sent).join(" ")).toBe(words(700));
    expect(world.model.calls).toHaveLength(1);
  });

  test("a handler that had reached the agent is skipped, and its context survives", async ({ start }) => {
    let runs = 0;
    async function onMention(thread, message, defaultHandler, { requestContext }) {
      requestContext.set("plan", `gold-${++runs}`);
      await thread.post("Looking.");
      await defaultHandler(thread, { ...message, text: "Rewritten" });
    }
    const instructions = ({ requestContext }) => `Plan: ${requestContext.get("plan")}`;
    const world = await start({ agent: { instructions }, channels: { handlers: { onMention } } });
    world.model.script = (_, index) => (index ? { text: WHOLE } : stalls);
    const mention = world.slack.mention("Original");
    await world.send(mention);
    await until(() => world.texts(mention).length === 2);
    await restart(world);
    expect(world.texts(mention)).toEqual(["Looking.", WHOLE]);
    expect(runs).toBe(1);
    expect(world.lastPrompt()).toMatch(/Plan: gold-1[\s\S]*Rewritten/);
  });

  test.for(PLATFORMS)("%s: a handler that runs again does not post twice", async (name, { start }) => {
    let runs = 0;
    async function onMention(thread) {
      await thread.post("One");
      if (++runs === 1) await new Promise(() => {});
      await thread.post("Two");
    }
    const world = await start({ channels: { handlers: { onMention } } });
    const mention = world[name].mention("Hi");
    await world.send(mention);
    await until(() => runs);
    await restart(world);
    expect(world.texts(mention)).toEqual(["One", "Two"]);
  });

  test("three attempts without progress end in a reason", async ({ start }) => {
    const world = await start();
    world.model.script = stalls;
    const sent = world.slack.mention("Hi");
    await world.send(sent);
    for (const attempt of [1, 2, 3]) {
      await until(() => world.model.calls.length === attempt && world.texts(sent).length);
      await world.instance.kill();
      await world.start();
    }
    await world.idle();
    expect(world.texts(sent)).toEqual([expect.stringContaining("interrupted several times")]);
    expect(world.model.calls).toHaveLength(3);
  });

  test.for(PLATFORMS)("%s: an owner that was only frozen writes nothing once it wakes", async (name, { start }) => {
    const world = await start();
    const old = pausing(words(400, "stale"));
    world.model.script = (_, index) => (index ? { text: WHOLE } : old.script);
    const sent = world[name].dm("Hi");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    const thaw = world.instance.freeze();
    await world.start();
    await world.idle();

    const calls = world[name].calls.length;
    old.go();
    thaw();
    await until(() => world.logs.some(({ error }) => error?.name === "LeaseLost"));
    expect(world[name].calls).toHaveLength(calls);
    expect(world.texts(sent)).toEqual([WHOLE]);
    expect(await world.statuses()).toEqual(["answered"]);
  });

  test("a graceful stop hands its turn over at once, and does not count as an attempt", async ({ start }) => {
    const world = await start();
    world.model.script = (_, index) => (index < 5 ? stalls : { text: WHOLE });
    const sent = world.discord.mention("Hi");
    await world.send(sent);
    for (const attempt of [1, 2, 3, 4, 5]) {
      // Well below the six seconds that an abandoned lock lasts.
      await until(() => world.model.calls.length === attempt, 4500);
      await world.instance.stop(0);
      await world.start();
    }
    await world.idle();
    expect(world.texts(sent)).toEqual([WHOLE]);
  });
});
