import { describe, expect } from "vitest";
import { MB, png } from "../media/support.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { FAST_WRITER, pausing, test, until, words } from "../support/world.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const openCalls = (world) => world.model.calls.filter(({ open }) => open);
const allShow = (world, questions, text) =>
  until(() => questions.every((each) => world.texts(each).join() === text), 100_000);

describe.concurrent("a full instance", () => {
  test("keeps room for another person and another workspace, and answers all", async ({ start }) => {
    const world = await start({ env: { ...FAST_WRITER, MAX_TURNS: "10" } });
    const held = pausing("Answer", 0);
    world.model.script = ({ prompt }) => (prompt.includes("Flood") ? held.script : { text: "Answer" });
    const flood = await inTurn(world, 30, () => world.slack.mention("Flood"));
    await until(() => openCalls(world).length === 6);
    await allShow(world, [await sent(world, world.slack.mention("Hi", { user: "U2" }))], "Answer");

    const crowd = await inTurn(world, 10, (index) => world.slack.mention("Flood", { user: `UC${index}` }));
    await until(() => openCalls(world).length === 8);
    await allShow(world, [await sent(world, world.discord.mention("Hi"))], "Answer");
    expect(world.instance.bot.turns.countRunning()).toBeLessThanOrEqual(9);

    held.go();
    await allShow(world, [...flood, ...crowd], "Answer");
    expect(world.model.calls).toHaveLength(42);
    expect(world.slack.calls.filter(({ name }) => name === "conversations.replies")).toEqual([]);
  });

  test("lets a stop end a question that has not begun", async ({ start }) => {
    const world = await start({ env: { MAX_TURNS: "1" } });
    world.model.script = pausing("Never", 0).script;
    await world.send(world.slack.mention("First"));
    const waiting = await sent(world, world.slack.dm("Second"));
    await world.send(world.slack.dm("stop"));
    await allShow(world, [waiting], "_Stopped._");
    expect(world.model.calls).toHaveLength(1);
  });

  test("holds only MAX_FILE_MB of files, and reads them all in the end", async ({ start }) => {
    const world = await start({ env: { MAX_FILE_MB: "4" } });
    const held = pausing("Answer", 0);
    world.model.script = ({ prompt }) => (prompt.includes("Look") ? held.script : { text: "Answer" });
    const files = [{ name: "a.png", mimeType: "image/png", data: png(MB) }];
    const questions = many(6, (index) => world.slack.mention("Look", { files, user: `U${index}` }));
    for (const each of questions) await world.send(each);
    await until(() => questions.filter((each) => world.texts(each).join().includes("reading many files")).length === 3);
    await allShow(world, [await sent(world, world.slack.mention("Hi"))], "Answer");
    expect(openCalls(world)).toHaveLength(3);
    held.go();
    await allShow(world, questions, "Answer");
    expect(world.model.calls.filter(({ body }) => JSON.stringify(body).includes("image_url"))).toHaveLength(6);
  });

  test("runs at most MAX_TOOL_CALLS tools at once", async ({ start }) => {
    let [running, most] = [0, 0];
    const slow = recorded({}, async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 200));
      return String(running--);
    });
    const world = await start({ env: { MAX_TOOL_CALLS: "5" }, agent: { tools: { slow: slow.tool } } });
    world.model.script = callThenReport(calls("slow", ...many(6, (order) => ({ order: String(order) }))));
    await Promise.all(many(3, (index) => world.send(world.slack.mention("call", { user: `U${index}` }))));
    await world.idle();
    expect([slow.runs.length, most > 1 && most <= 5]).toEqual([18, true]);
  });

  test("a turn that kills its process leaves its neighbours their answers", async ({ start }) => {
    const world = await start();
    const [killing, died] = [[], Promise.withResolvers()];
    world.model.script = ({ prompt }) => {
      // Each bystander is still at work when the process first dies.
      const pauseAfterChunks = { count: 1, until: died.promise };
      if (!prompt.includes("Killer")) return { text: words(40), chunkChars: 8, chunkMs: 100, pauseAfterChunks };
      const { instance } = world;
      killing.push(
        new Promise((resolve) => setTimeout(resolve, 1500))
          .then(() => instance.kill())
          .then(() => died.resolve())
          .then(() => world.start()),
      );
      return { hangAfterChunks: 0 };
    };
    const bystanders = many(5, (index) => world.discord.mention("Hi", { user: `120000000000000100${index}` }));
    for (const each of bystanders) await world.send(each);
    const killer = await sent(world, world.discord.mention("Killer"));
    await until(() => world.texts(killer).join().includes("interrupted several times"), 100_000);
    await allShow(world, bystanders, words(40));
    expect(await Promise.all(killing)).toHaveLength(4);
  });
});

test("many answers in one rate-limited channel meet few refusals", async ({ start }) => {
  const world = await start({ adapter: { streaming: false } });
  let openAt = 0;
  world.slack.disturb(({ name }) => {
    if (name !== "chat.postMessage") return undefined;
    if (Date.now() < openAt) return { retryAfterMs: 1000 };
    openAt = Date.now() + 200;
  });
  world.model.script = { text: "Answer" };
  const questions = many(40, (index) => world.slack.mention("Hi", { user: `U${index}` }));
  for (const each of questions) await world.send(each);
  await allShow(world, questions, "Answer");
  expect(world.slack.calls.filter(({ error }) => error).length).toBeLessThan(12);
});

async function inTurn(world, count, write) {
  const all = [];
  while (all.length < count) all.push(await sent(world, write(all.length)));
  return all;
}

async function sent(world, message) {
  await world.send(message);
  return message;
}
