// Each of these was found by the simulation.
import { sql } from "drizzle-orm";
import { describe, expect, vi } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const numbered = (_, index) => ({ text: `Answer ${index}` });

const attemptsOf = async ({ rows, id }) =>
  (await rows(sql`select attempts from threadline.turns where conversation_id like ${`${id}/%`}`))[0].attempts;

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("a request that was stored, and not yet shown, gets its card after a kill", async ({ start }) => {
    const world = await start({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
    world.model.script = callThenReport(calls("refund", { order: "A" }));
    world.instance.disturbStores((_, method) => (method === "save" ? "lost" : undefined));
    const sent = world[name].mention("call it");
    await world.send(sent);
    await until(() => world.logs.some(({ message }) => message === "A checkpoint was not stored"));
    await world.instance.kill();
    await world.start();
    await world.idle();
    expect(openCards(world[name], sent)).toHaveLength(1);
  });

  test("a reply that overtook its mention is fetched after a long rate limit", async ({ start }) => {
    const world = await start();
    world.model.script = numbered;
    const mention = world[name].mention("Delayed", { sentAt: Date.now() - 60_000 });
    await world.send(world[name].reply(mention, "Overtaking"));
    const limits = [{ retryAfterMs: 5000 }];
    world[name].disturb((call) => (/replies|^GET .*messages$/.test(call.name) ? limits.pop() : undefined));
    expect(await world.ask(mention)).toEqual(["Answer 0", "Answer 1"]);
    expect(limits).toEqual([]);
  });

  test("a reply is fetched when a later mention overtook both it and its own", async ({ start }) => {
    const world = await start();
    world.model.script = numbered;
    const mention = world[name].mention("Delayed", { sentAt: Date.now() - 60_000 });
    await world.send(world[name].reply(mention, "Overtaking"));
    await world.ask(world[name].reply(mention, "Are you there?", { mention: true }));
    expect(await world.ask(mention)).toEqual(["Answer 0", "Answer 1", "Answer 2"]);
    expect(world.model.calls.at(-1).body.messages.at(-1).content).toContain("Overtaking");
  });

  test("a reply that came while its mention was being stored is fetched", async ({ start }) => {
    const world = await start();
    world.model.script = numbered;
    const thaw = world.instance.freeze();
    const mention = world[name].mention("Slow to store");
    const sending = world.send(mention, { to: world.instance });
    await world.start();
    await sleep(2100);
    await world.send(world[name].reply(mention, "Overtaking"));
    thaw();
    await sending;
    await until(() => world.texts(mention).length);
    await world.idle();
    expect(world.texts(mention)).toEqual(["Answer 0", "Answer 1"]);
  });
});

test.concurrent("a takeover whose response is lost costs no attempt", async ({ start }) => {
  const world = await start();
  world.model.script = (_, index) => (index ? { text: "Resumed" } : { hangAfterChunks: 0 });
  const sent = world.slack.dm("Hi");
  await world.send(sent);
  await until(() => world.model.calls.length);
  await world.instance.kill();
  const faults = ["lost"];
  (await world.start()).disturbStores((_, method) => (method === "takeOver" ? faults.pop() : undefined));
  await world.idle();
  expect(faults).toEqual([]);
  expect(world.texts(sent)).toEqual(["Resumed"]);
  expect(world.logs.filter(({ message }) => message === "A turn is resumed")).toMatchObject([{ attempt: 2 }]);
});

test.concurrent.for([
  [11, "failed", 1],
  [12, "undeliverable", 0],
])("a turn that was cut off %i times ends as %s", async ([attempts, status, notices], { start }) => {
  const world = await start();
  world.model.script = { hangAfterChunks: 0 };
  const sent = world.slack.dm("Hi");
  await world.send(sent);
  await until(() => world.model.calls.length);
  await world.instance.kill();
  await world.rows(
    sql`update threadline.turns set attempts = ${attempts} where conversation_id like ${`${world.id}/%`}`,
  );
  await world.start();
  await world.idle();
  expect(await world.statuses()).toEqual([status]);
  expect(world.texts(sent)).toHaveLength(notices);
  expect(world.model.calls).toHaveLength(1);
});

test.concurrent("a command is not stored after its sender was told that it could not be", async ({ start }) => {
  const world = await start();
  const faults = ["down"];
  world.instance.disturbStores((_, method) => (method === "accept" ? faults.pop() : undefined));
  const thaw = world.instance.freeze();
  const [request] = await world.slack.command("Hi").webhooks();
  expect(await (await world.post(request)).text()).toContain("could not save");
  thaw();
  await world.instance.stop(10_000);
  expect(faults).toEqual([]);
  expect(await world.statuses()).toEqual([]);
});

test.concurrent("the notice after Slack's last retry outlasts a failed look at the thread", async ({ start }) => {
  const world = await start();
  const followed = world.slack.mention("Earlier");
  await world.ask(followed);
  world.instance.disturbStores((store) => (store === "postgres" ? "down" : undefined));
  const faults = [{ status: 500 }];
  world.slack.disturb(({ name }) => (name === "conversations.replies" ? faults.pop() : undefined));
  await world.send(world.slack.reply(followed, "More"), { retry: 3 });
  await world.instance.stop(10_000);
  expect(faults).toEqual([]);
  expect(world.texts(followed).slice(1)).toEqual([expect.stringContaining("could not save")]);
});

test.concurrent("an answer that only waits for the platform does not use up its attempts", async ({ start }) => {
  const world = await start();
  world.slack.disturb(() => ({ status: 500 }));
  await world.send(world.slack.dm("Hi"));
  await until(() => world.instance.storeCalls.includes("postgres.save"));
  await world.instance.kill();
  await world.start();
  await until(() => world.logs.some(({ attempt }) => attempt === 2));
  await until(async () => (await attemptsOf(world)) === 1);
  expect(world.model.calls).toHaveLength(1);
});

test.concurrent("a deploy during a platform call that hangs costs no attempt", async ({ start }) => {
  const world = await start();
  world.model.script = { text: "Some words, and then no more.", hangAfterChunks: 1 };
  world.slack.disturb(({ name }) => (name.startsWith("chat.") ? { delayMs: 5000 } : undefined));
  await world.send(world.slack.dm("Hi"));
  await until(() => world.slack.calls.some(({ name }) => name.startsWith("chat.")));
  await world.instance.stop(0);
  await world.start();
  await until(() => world.model.calls.length === 2);
  expect(await attemptsOf(world)).toBe(1);
});

test.concurrent("a page for a Discord command whose token is spent is found again after a kill", async ({ start }) => {
  const world = await start();
  const { discord } = world;
  world.model.script = numbered;
  const sent = discord.command("Late");
  discord.expireInteractions();
  const { instance } = world;
  discord.onChange(() => world.texts(sent).length && instance.kill());
  await world.send(sent);
  await until(() => world.texts(sent).length);
  await world.start();
  await world.idle();
  expect(world.texts(sent)).toEqual(["Answer 1"]);
});

test.concurrent("the first page of a Discord command that waited is found without its token", async ({ start }) => {
  const world = await start();
  const { discord } = world;
  const { script, go } = pausing(words(400));
  world.model.script = (_, index) => (index ? { text: "Second answer" } : script);
  const [first, second] = [discord.command("First"), discord.command("Second")];
  await world.send(first);
  await world.send(second);
  let isLost = false;
  discord.disturb(({ args }) => {
    if (isLost) discord.expireInteractions();
    if (isLost || args.content !== "Second answer") return undefined;
    isLost = true;
    return { drop: "response" };
  });
  go();
  await world.idle();
  expect(isLost).toBe(true);
  expect(world.texts(first).filter((text) => text === "Second answer")).toHaveLength(1);
});

test.concurrent("an answer that began in the channel, for want of a thread, goes on there", async ({ start }) => {
  const world = await start();
  const { discord, instance } = world;
  world.model.script = numbered;
  const limits = [{ retryAfterMs: 60_000 }];
  discord.disturb(({ name }) => (name.endsWith("/threads") ? limits.pop() : undefined));
  const answers = () => discord.messages().flatMap(({ fromBot, text }) => (fromBot && text) || []);
  discord.onChange(() => answers().length && instance.kill());
  await world.send(discord.mention("Hi"));
  await until(() => answers().length);
  await world.start();
  await world.idle();
  expect(answers()).toEqual([expect.stringMatching(/^Answer/)]);
});

test.concurrent("an answer that began in a thread goes on there, though no thread can be started", async ({
  start,
}) => {
  const world = await start();
  const { discord, instance } = world;
  world.model.script = numbered;
  const answers = () => discord.messages().flatMap(({ fromBot, text }) => (fromBot && text) || []);
  instance.disturbStores((_, method) => (method === "accept" ? undefined : "down"));
  await world.send(discord.mention("Hi"));
  await until(() => answers().length);
  await instance.kill();
  discord.disturb(({ name }) => (name.endsWith("/threads") ? { retryAfterMs: 60_000 } : undefined));
  await world.start();
  await world.idle();
  expect(answers()).toEqual(["Answer 1"]);
});

test.concurrent("a reply that cannot be stored is told so before the bot has spoken there", async ({ start }) => {
  const world = await start();
  const mention = world.slack.mention("Not yet answered");
  world.instance.disturbStores((store) => (store === "postgres" ? "down" : undefined));
  await world.send(world.slack.reply(mention, "More"), { retry: 3 });
  await world.instance.stop(10_000);
  expect(world.texts(mention)).toEqual([expect.stringContaining("could not save")]);
});

test("a command keeps its place in line on an instance whose clock is behind", async ({ start }) => {
  const world = await start();
  const { script, go } = pausing("The first answer, which takes its time.");
  world.model.script = ({ body }, index) =>
    index ? { text: /Second|Third/.exec(body.messages.at(-1).content)[0] } : script;
  const [first, second, third] = ["First", "Second", "Third"].map((text) => world.slack.command(text));
  await world.send(first);
  await world.send(second);
  const behind = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 30_000);
  await world.send(third).finally(() => behind.mockRestore());
  go();
  await world.idle();
  expect(world.texts(first).slice(1)).toEqual(["Second", "Third"]);
});
