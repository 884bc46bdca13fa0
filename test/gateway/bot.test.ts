import { sql } from "drizzle-orm";
import { expect, onTestFinished } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { serveGateway } from "../support/gateway-server.ts";
import { test, until } from "../support/world.ts";

const ANSWER = "This is the fake model's answer.";

/** A whole bot on a real socket. */
async function listeningWorld(start, prepare = (_gateway) => {}) {
  const env = { DISCORD_GATEWAY: "false" };
  const world = await start({ env });
  // The first instance started before the gateway had an address.
  await world.instance.stop(0);
  const server = await serveGateway(world.discord);
  onTestFinished(server.close);
  prepare(world.discord.gateway);
  env.DISCORD_GATEWAY = "true";
  await world.start();
  await until(() => world.discord.gateway.connections === 1);
  return world;
}

async function expectAnswers(world, sent, count) {
  await until(() => world.texts(sent).length >= count);
  await world.idle();
  expect(world.texts(sent)).toEqual(Array(count).fill(ANSWER));
}

test("answers a mention, a reply in its thread and a DM", async ({ start }) => {
  const world = await listeningWorld(start);
  const mention = world.discord.mention("one");
  await expectAnswers(world, mention, 1);
  await expectAnswers(world, world.discord.reply(mention, "two"), 2);
  await expectAnswers(world, world.discord.dm("three"), 1);
  expect(world.model.calls).toHaveLength(3);
});

test("commands and clicks need no endpoint", async ({ start }) => {
  const world = await listeningWorld(
    (given) => start({ ...given, agent: { askUser: true } }),
    (gateway) => gateway.carryInteractions(),
  );
  const { discord } = world;
  const ask = { toolCalls: [{ name: "ask_user", input: { question: "Size?", choices: ["Small", "Large"] } }] };
  world.model.script = (_, index) => (index ? {} : { ...ask, text: "" });
  const sent = discord.command("Order one", { private: true });
  await until(() => discord.botMessages(sent).at(-1)?.buttons.length);
  discord.click(discord.botMessages(sent).at(-1), "Large");
  await until(() => world.texts(sent).at(-1) === ANSWER);
  expect(discord.messages(sent).map(({ ephemeral }) => ephemeral)).toEqual([true, true]);
  const responses = discord.calls.filter(({ name }) => name.endsWith("/callback"));
  expect(responses.map(({ args, error }) => error ?? args.type)).toEqual([5, 6]);
});

test("a deleted thread or channel takes its messages with it, and no others", async ({ start }) => {
  const world = await listeningWorld(start);
  const { discord } = world;
  const roots = [discord.mention("one"), discord.mention("two")];
  for (const root of roots) {
    await expectAnswers(world, root, 1);
    await expectAnswers(world, discord.reply(root, "more"), 2);
  }
  await expectAnswers(world, discord.dm("three"), 1);
  const stored = sql`select text from threadline.messages where key like ${`${world.id}/%`} and text <> '' order by created_at`;
  const left = async () => (await world.rows(stored)).map(({ text }) => text.replace(/<@\d+> /, ""));

  discord.gateway.dispatch("THREAD_DELETE", { id: roots[0].id, type: 11, guild_id: discord.guildId });
  await expect.poll(left, { timeout: 20_000 }).toEqual(["one", "two", ANSWER, "more", ANSWER, "three", ANSWER]);
  discord.gateway.dispatch("CHANNEL_DELETE", { id: discord.channelId, type: 0, guild_id: discord.guildId });
  await expect.poll(left, { timeout: 20_000 }).toEqual(["three", ANSWER]);
});

test("leaves Postgres alone while people only chat", async ({ start }) => {
  const world = await listeningWorld(start);
  await sleep(200);
  world.instance.storeCalls.length = 0;
  for (let count = 0; count < 50; count++) world.discord.say("chatter");
  world.discord.gateway.drop();
  await until(() => world.discord.gateway.resumes === 1);
  await sleep(200);
  expect(world.instance.storeCalls.filter((call) => call.startsWith("postgres"))).toEqual([]);
});

test("answers once a mention that was sent while the socket and then Postgres were down", async ({ start }) => {
  const world = await listeningWorld(start);
  const { gateway } = world.discord;
  // A new session reads Postgres once, and messages wait for that.
  await expectAnswers(world, world.discord.dm("ready?"), 1);
  gateway.setDown(true);
  gateway.drop();
  const mention = world.discord.mention("hello");
  world.instance.disturbStores((store) => (store === "postgres" ? "down" : undefined));
  gateway.setDown(false);
  await until(() => world.logs.some(({ message }) => message === "A message was not stored"));
  world.instance.disturbStores();
  await expectAnswers(world, mention, 1);
  expect(world.model.calls).toHaveLength(2);
});

test.for(["stop", "kill"])("has one leader, whose session another resumes after a %s", async (ending, { start }) => {
  const world = await listeningWorld(start);
  const { discord } = world;
  const leader = world.instance;
  await world.start();
  const before = discord.dm("before");
  await expectAnswers(world, before, 1);
  await sleep(400);
  expect([discord.gateway.connections, discord.gateway.identifies, discord.gateway.resumes]).toEqual([1, 1, 0]);

  await leader[ending](0);
  await expectAnswers(world, discord.mention("between"), 1);
  expect([discord.gateway.connections, discord.gateway.identifies, discord.gateway.resumes]).toEqual([1, 1, 1]);
  expect(world.texts(before)).toEqual([ANSWER]);
  expect(world.model.calls).toHaveLength(2);
});

test("answers once what it missed, after losing both its session and Redis", async ({ start }) => {
  const world = await listeningWorld(start, (gateway) => Object.assign(gateway, { identifyIntervalMs: 0 }));
  const { discord } = world;
  const mention = discord.mention("old mention");
  await expectAnswers(world, mention, 1);
  await expectAnswers(world, discord.dm("old DM"), 1);
  await world.instance.stop(0);
  discord.gateway.forgetSessions();
  await world.emptyRedis();

  const [reply, dm, fresh] = [discord.reply(mention, "reply"), discord.dm("DM"), discord.mention("new mention")];
  await world.start();
  await expectAnswers(world, reply, 2);
  await expectAnswers(world, dm, 2);
  await expectAnswers(world, fresh, 1);
  expect(world.model.calls).toHaveLength(5);
});

test("answers without the message-content intent, and warns in its health", async ({ start }) => {
  const world = await listeningWorld(start, (gateway) => gateway.allowMessageContent(false));
  await expectAnswers(world, world.discord.mention("hello"), 1);
  const health = await world.post(new Request("http://127.0.0.1/api/health"));
  expect((await health.json()).warnings).toEqual([expect.stringContaining("Switch on Message Content Intent")]);
});
