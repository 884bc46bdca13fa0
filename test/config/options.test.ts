import { setTimeout as sleep } from "node:timers/promises";
import { createMemoryState } from "@chat-adapter/state-memory";
import { sql } from "drizzle-orm";
import { slack } from "threadline/slack";
import { expect, vi } from "vitest";
import { pausing, test, until } from "../support/world.ts";

const chatOptions = (options) => ({ channels: { chatOptions: options } });
const memoryOf = (world) =>
  world.rows(
    sql`select resource_id, memory_thread_id from threadline.conversations where bot = ${world.id} order by created_at`,
  );
const UUID = expect.stringMatching(/^[\da-f-]{36}$/);

test("each adapter has a route under its own name", async ({ start }) => {
  const world = await start({ channels: { adapters: { work: slack() } } });
  const sent = world.slack.dm("Hi");
  expect(await world.send(sent)).toEqual([404]);
  const [request] = await sent.webhooks();
  await world.post(new Request(request.url.replace(/slack$/, "work"), request));
  await world.idle();
  expect(world.texts(sent)).toHaveLength(1);
});

test("state takes Redis's place for marks and locks", async ({ start }) => {
  const state = createMemoryState();
  const [locks, sets] = [vi.spyOn(state, "acquireLock"), vi.spyOn(state, "set")];
  const world = await start({ channels: { state, chatOptions: { dedupeTtlMs: 12_345 } } });
  world.model.script = { firstChunkMs: 50 };
  const mention = world.slack.mention("Hi");
  await world.ask(mention);
  expect(locks).toHaveBeenCalledOnce();
  expect(sets).toHaveBeenCalledWith(expect.stringContaining(":stored:"), 1, 12_345);
  expect(await world.stores.redis.keys(`*${world.id}*`)).toEqual([]);

  await state.disconnect();
  expect(await world.ask(world.slack.reply(mention, "Still followed?"))).toHaveLength(2);
});

test("fallbackStreamingPlaceholderText shows until there are words, except in a native stream", async ({ start }) => {
  const world = await start(chatOptions({ fallbackStreamingPlaceholderText: "Thinking" }));
  world.model.script = { text: "Answer", firstChunkMs: 100 };
  const [dm, mention] = [world.slack.dm("Hi"), world.slack.mention("Hi")];
  await world.ask(dm);
  await world.ask(mention);
  expect(world.slack.botMessages(dm)).toMatchObject([{ versions: ["Thinking", "Answer"] }]);
  expect(world.slack.botMessages(mention)[0].versions[0]).toBe("Answer");
});

test.for([
  [undefined, 2],
  ["channel", 1],
  [async ({ isDM, adapter }) => (isDM || adapter.name !== "slack" ? "thread" : "channel"), 1],
])("lockScope %s runs %i of a channel's threads at once", async ([lockScope, atOnce], { start }) => {
  const world = await start(chatOptions({ lockScope }));
  const { script, go } = pausing("An answer of some length", 1);
  world.model.script = script;
  const threads = [world.slack.mention("Apples"), world.slack.mention("Pears")];
  for (const thread of threads) await world.send(thread);
  await until(() => world.texts(threads[atOnce - 1]).length);
  expect(world.model.calls).toHaveLength(atOnce);
  go();
  await world.idle();
  expect(threads.map(world.texts)).toEqual([[script.text], [script.text]]);
  expect(world.lastPrompt()).not.toContain("Apples");
});

test.for([
  ["throws", () => JSON.parse("")],
  ["hangs", () => new Promise(() => {})],
])("a lockScope that %s is logged, and the message is answered", async ([, lockScope], { start }) => {
  const world = await start(chatOptions({ lockScope }));
  expect(await world.ask(world.discord.dm("Hi"))).toEqual(["This is the fake model's answer."]);
  expect(world.logs).toContainEqual(expect.objectContaining({ message: expect.stringContaining("lockScope") }));
});

test.for([
  [{ messageHistory: { maxMessages: 2 } }, ["q1", "q2"]],
  [{ messageHistory: { maxMessages: 2 }, threadHistory: { maxMessages: 0 } }, ["q2"]],
  [{ messageHistory: { ttlMs: 10 } }, ["q2"]],
])("%j leaves %j in the prompt", async ([options, expected], { start }) => {
  const world = await start(chatOptions(options));
  for (const text of ["q0", "q1", "q2"]) await world.ask(world.discord.dm(text)).then(() => sleep(15));
  expect(world.lastPrompt().match(/\bq\d\b/g)).toEqual(expected);
});

test("a conversation's memory belongs to its sender and has a random id by default", async ({ start }) => {
  const world = await start();
  await world.ask(world.slack.dm("Hi"));
  expect(await memoryOf(world)).toEqual([{ resource_id: `slack:${world.slack.userId}`, memory_thread_id: UUID }]);
});

test("resolvers run in order, for new conversations only, and a taken id is replaced", async ({ start }) => {
  const wanted = crypto.randomUUID().slice(0, 20);
  const resolveResourceId = vi.fn(async () => "customer-7");
  const resolveThreadId = vi.fn(() => wanted);
  const world = await start({ channels: { resolveResourceId, resolveThreadId } });
  for (const sent of [world.slack.dm("One"), world.slack.dm("Two"), world.discord.dm("Three")]) await world.ask(sent);

  const input = { platform: "slack", thread: { isDM: true }, message: { text: "One" } };
  expect(resolveResourceId.mock.calls).toMatchObject([
    [{ ...input, defaultResourceId: `slack:${world.slack.userId}` }],
    [{}],
  ]);
  expect(resolveThreadId.mock.calls).toMatchObject([
    [{ ...input, resourceId: "customer-7", defaultThreadId: UUID }],
    [{}],
  ]);
  expect(await memoryOf(world)).toEqual([
    { resource_id: "customer-7", memory_thread_id: wanted },
    { resource_id: "customer-7", memory_thread_id: UUID },
  ]);
  expect(world.logs).toContainEqual(expect.objectContaining({ level: "warn", threadId: wanted }));
  expect(await world.statuses()).toEqual(["answered", "answered", "answered"]);
});

test("a resolver that returns no id ends in a reason", async ({ start }) => {
  const world = await start({ channels: { resolveResourceId: () => undefined } });
  expect(await world.ask(world.slack.dm("Hi"))).toEqual([expect.stringMatching(/^Sorry/)]);
  expect(JSON.stringify(world.logs)).toContain("resolveResourceId must return a string");
});

test.for([
  [(error) => `Oops: ${error.message} ${error.reference.length}`, /^Oops: No key 12$/],
  [() => Promise.reject(new Error("Broken")), /^Sorry/],
  [() => "", /^Sorry/],
])("formatError %# gives %s", async ([formatError, expected], { start }) => {
  const world = await start({ adapter: { formatError } });
  world.model.script = { status: 401, errorMessage: "No key" };
  expect(await world.ask(world.discord.dm("Hi"))).toEqual([expect.stringMatching(expected)]);
});

test("credentials that a platform refuses show in health", async ({ start }) => {
  const { instance } = await start({ env: { SLACK_BOT_TOKEN: "xoxb-wrong", DISCORD_APPLICATION_ID: "1" } });
  await instance.bot.connections.refresh();
  const { warnings } = await (await instance.app.request("/api/health")).json();
  expect(warnings).toEqual([
    expect.stringContaining("SLACK_BOT_TOKEN"),
    expect.stringContaining("DISCORD_APPLICATION_ID"),
  ]);
  expect(await (await start()).instance.bot.connections.refresh()).toEqual([]);
});

test("cors applies to its adapter's route alone, refusals included", async ({ start }) => {
  const origin = "https://app.example";
  const adapters = { open: { adapter: slack(), cors: { origin: [origin], credentials: true } }, closed: slack() };
  const { instance } = await start({ channels: { adapters } });
  async function allowed(name, method, from = origin) {
    const { status, headers } = await instance.app.request(`/api/webhooks/${name}`, {
      method,
      headers: { origin: from },
    });
    return [status, headers.get("access-control-allow-origin"), headers.get("access-control-allow-credentials")];
  }
  expect(await allowed("open", "OPTIONS")).toEqual([204, origin, "true"]);
  expect(await allowed("open", "POST")).toEqual([401, origin, "true"]);
  expect((await allowed("open", "OPTIONS", "https://other.example"))[1]).toBeNull();
  expect(await allowed("closed", "OPTIONS")).toEqual([405, null, null]);
});
