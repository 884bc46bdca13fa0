import { describe, expect } from "vitest";
import { PLATFORMS, test, until, words } from "../support/world.ts";

const ANSWER = words(20, "second");

/** The first owner dies with one write still on the network. Resolves once its successor has shown the answer. */
async function strandWrite(start, name, isStranded, ask = (fake) => fake.dm("Hi")) {
  const world = await start();
  const fake = world[name];
  const sent = ask(fake);
  world.model.script = (_, index) => (index ? { text: ANSWER } : { text: words(200), chunkChars: 20, chunkMs: 100 });
  const { fetch } = fake;
  let stranded = null;
  fake.fetch = async (request) => {
    const isWrite = (await request.clone().text()).includes("word0");
    if (stranded || !isWrite || !isStranded(world.texts(sent))) return fetch(request);
    stranded = new Request(request, { signal: null });
    return new Promise((_, reject) => request.signal.addEventListener("abort", reject));
  };
  await world.send(sent);
  await until(() => stranded);
  await world.instance.kill();
  await world.start();
  await until(() => world.texts(sent).includes(ANSWER));
  return { world, sent, land: () => fetch(stranded) };
}

const isEdit = (shown) => shown.length > 0;

describe.concurrent.each(PLATFORMS)("%s: after a takeover", (name) => {
  test("an old edit that lands on the finished answer is overwritten", async ({ start }) => {
    const { world, sent, land } = await strandWrite(start, name, isEdit);
    await land();
    expect(world.texts(sent)).toEqual([expect.stringContaining("word0")]);
    await world.idle();
    expect(world.texts(sent)).toEqual([ANSWER]);
    expect(world.model.calls).toHaveLength(2);
  });

  test("an old post that lands beside the finished answer is removed", async ({ start }) => {
    const { world, sent, land } = await strandWrite(start, name, () => true);
    await land();
    expect(world.texts(sent)).toHaveLength(2);
    await world.idle();
    expect(world.texts(sent)).toEqual([ANSWER]);
  });

  test("a deploy does not end the watch for old writes", async ({ start }) => {
    const { world, sent, land } = await strandWrite(start, name, isEdit);
    await world.instance.stop(0);
    await world.start();
    await until(() => world.logs.filter(({ message }) => message === "A turn is resumed").length === 2);
    await land();
    await world.idle();
    expect(world.texts(sent)).toEqual([ANSWER]);
  });
});

test.concurrent("an answer that was shown counts, though it can no longer be edited", async ({ start }) => {
  const { world } = await strandWrite(start, "slack", isEdit);
  world.slack.disturb(({ name }) => (name === "chat.update" ? { error: "not_in_channel" } : undefined));
  await world.idle();
  expect(world.logs.map(({ message }) => message)).toContain(
    "The pages of an earlier attempt could not be written again",
  );
  expect(await world.statuses()).toEqual(["answered"]);
});

describe.concurrent("a first message that the successor made", () => {
  test.for(PLATFORMS)("is not written again on %s", async (name, { start }) => {
    const { world } = await strandWrite(start, name, () => true);
    const writes = () => world[name].calls.filter(({ args }) => JSON.stringify(args).includes("second19")).length;
    const before = writes();
    await world.idle();
    expect([before, writes()]).toEqual([1, 1]);
  });

  test("is left alone below a Discord command's question, and the old one is removed", async ({ start }) => {
    const { world, sent, land } = await strandWrite(
      start,
      "discord",
      () => true,
      (fake) => fake.command("Hi"),
    );
    await land();
    await world.idle();
    expect(world.discord.messages(sent).map(({ text }) => text)).toEqual(["You\nHi", ANSWER]);
  });

  test("is written again where it replaced a Discord command's sign", async ({ start }) => {
    const { world, sent, land } = await strandWrite(
      start,
      "discord",
      () => true,
      (fake) => fake.command("Hi", { private: true }),
    );
    await land();
    expect(world.texts(sent)).toEqual([expect.stringContaining("word0")]);
    await world.idle();
    expect(world.texts(sent)).toEqual([ANSWER]);
  });
});
