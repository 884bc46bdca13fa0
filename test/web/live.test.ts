import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { sharedStores } from "../support/stores.ts";
import { calls, recorded } from "../support/tools.ts";
import { pausing, until, words } from "../support/world.ts";
import { test } from "./support.ts";

const ANSWER = words(120);
const slowly = { text: ANSWER, chunkChars: 20, chunkMs: 40 };
const isDone = (tab) => tab.reply()?.status === "completed" && !tab.state().waiting.length;
const shapeOf = (entries) => entries.map(({ kind, text }) => [kind, text]);

test("a reply streams to a tab on another instance, mostly without Postgres", async ({ open }) => {
  const world = await open();
  const first = world.instance;
  const tab = world.follow(world.admin.via(world.through(await world.start())));
  await until(() => tab.events.length);
  world.model.script = slowly;
  const { id } = await world.admin.via(world.through(first)).say("Hello");
  const seen = new Set();
  await until(() => seen.add(tab.reply()?.text ?? "") && isDone(tab));

  expect(shapeOf(tab.entries())).toEqual([
    ["message", "Hello"],
    ["reply", ANSWER],
  ]);
  expect(tab.reply()).toMatchObject({ answers: id, requester: world.admin.id, agent: "Threadline" });
  expect([...seen].filter((text) => !ANSWER.startsWith(text))).toEqual([]);
  const count = (type) => tab.events.filter((event) => event.type === type).length;
  expect(count("live")).toBeGreaterThan(count("entry"));
  expect(tab.events.some(({ waiting }) => waiting?.includes(id))).toBe(true);
  expect(await world.admin.entries()).toEqual(tab.entries());
});

test("a tab that opens while the model pauses gets all that was written, and then the rest", async ({ open }) => {
  const world = await open();
  const { script, go } = pausing(ANSWER, 5);
  world.model.script = { ...script, chunkMs: 30 };
  await world.admin.say("Hello");
  await until(async () => (await world.admin.entries())[1]);
  const tab = world.follow(world.admin.via(world.through(await world.start())));
  await until(() => tab.reply()?.text === ANSWER.slice(0, 80));
  expect(tab.reply().status).toBe("streaming");
  go();
  await until(() => isDone(tab));
  expect(tab.reply().text).toBe(ANSWER);
});

test("a tab, and one that joins late, follow each step, whose words are not sent again with the next", async ({
  open,
}) => {
  const STEPS = 6;
  const tabs = [];
  const stepsIn = (tab) => tab.reply()?.parts.find(({ type }) => type === "chain")?.steps ?? [];
  // Each call lasts until all tabs show it, so that each step has an edition of its own.
  const note = recorded({}, async ({ order }) => {
    if (order === "2") tabs.push(world.follow(world.admin.via(world.through(other))));
    await until(() => tabs.every((tab) => stepsIn(tab).length === 2 * (Number(order) + 1)));
    const { parts } = (await world.admin.entries()).at(-1);
    for (const tab of tabs) expect(tab.reply().parts).toEqual(parts);
    return "noted";
  });
  const world = await open({ agent: { tools: { note: note.tool } } });
  const other = world.instance;
  await world.start();
  world.model.script = (_call, index) =>
    index < STEPS ? { ...calls("note", { order: `${index}` }), text: `Step ${index}.` } : { text: "Done." };
  const publish = vi.spyOn(world.stores.bus, "publish");
  onTestFinished(() => publish.mockRestore());
  tabs.push(world.follow(world.admin));
  await until(() => tabs[0].events.length);
  await world.admin.say("Hello");
  await until(() => tabs.every(isDone));

  // A call whose check failed has the status "error".
  expect(stepsIn(tabs[1]).filter(({ status }) => status === "done")).toHaveLength(STEPS);
  // As text, as a step, and in the last edition.
  expect(publish.mock.calls.filter(([, json]) => json.includes("Step 0.")).length).toBeLessThanOrEqual(3);
});

test("a tab that has lost one patch is put right from Postgres before the reply ends", async ({ open }) => {
  const { promise: ends, resolve: end } = Promise.withResolvers();
  const { publish } = (await sharedStores()).bus;
  const lost = [];
  const note = recorded({}, ({ order }) => (order === "0" ? until(() => lost.length) : ends));
  const world = await open({ agent: { tools: { note: note.tool } } });
  const spy = vi
    .spyOn(world.stores.bus, "publish")
    .mockImplementation(async (topic, json) =>
      !lost.length && JSON.parse(json).patch ? lost.push(json) : publish(topic, json),
    );
  onTestFinished(() => spy.mockRestore());
  const { script, go } = pausing("Looking it up in the two systems.", 1);
  world.model.script = (_call, index) =>
    index < 2 ? { ...calls("note", { order: `${index}` }), ...(!index && script) } : { text: "Done." };
  const tab = world.follow(world.admin);
  await world.admin.say("Hello");
  await until(() => tab.reply());
  go();
  await expect
    .poll(() => tab.reply().parts.at(-1).steps, { timeout: 20_000 })
    .toMatchObject([{ text: script.text }, { status: "done" }, { status: "running" }]);
  end();
  await until(() => isDone(tab));
});

test("an idle tab makes no store command", async ({ open }) => {
  const world = await open({ env: { POLL_MS: "600000" } });
  const tab = world.follow(world.admin);
  await world.admin.say("Hello");
  await until(() => isDone(tab));
  const publish = vi.spyOn(world.stores.bus, "publish");
  // Each read of Postgres ends in a state event. The turn's last news may still be on its way.
  const counts = () => `${tab.events.length} ${publish.mock.calls.length}`;
  await until(async () => counts() === (await sleep(3500).then(counts)));
  expect(tab.connections).toBe(1);
  publish.mockRestore();
});

test.for([
  [
    "cannot be reached",
    { publish: () => Promise.reject(new Error("down")), subscribe: () => Promise.reject(new Error("down")) },
  ],
  ["loses every other message", "lossy"],
])("when Redis %s, the tab still gets the whole answer", async ([, fault], { open }) => {
  const world = await open();
  const { publish } = world.stores.bus;
  let count = 0;
  const changes = fault === "lossy" ? { publish: async (...args) => (count++ % 2 ? 1 : publish(...args)) } : fault;
  const spies = Object.entries(changes).map(([name, fake]) =>
    vi.spyOn(world.stores.bus, name).mockImplementation(fake),
  );
  try {
    const tab = world.follow(world.admin);
    await until(() => tab.events.length);
    world.model.script = slowly;
    await world.admin.say("Hello");
    await until(() => isDone(tab));
    expect(shapeOf(tab.entries())).toEqual([
      ["message", "Hello"],
      ["reply", ANSWER],
    ]);
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
});

test("a crash in mid-stream ends in one reply, which the open tab gets", async ({ open }) => {
  const world = await open();
  const doomed = world.instance;
  world.model.script = (_call, index) =>
    index ? { text: ANSWER } : { text: "A false start, cut off", hangAfterChunks: 1 };
  await world.admin.say("Hello");
  const tab = world.follow(world.admin.via(world.through(await world.start())));
  await until(() => tab.reply()?.text);
  await doomed.kill();
  await until(() => isDone(tab));
  expect(shapeOf(tab.entries())).toEqual([
    ["message", "Hello"],
    ["reply", ANSWER],
  ]);
});

test("sending again, even to two instances at once, gives one message and one reply", async ({ open }) => {
  const world = await open();
  const ways = [world.instance, await world.start()].map((instance) => world.admin.via(world.through(instance)));
  const send = () => Promise.all(ways.map((way) => way.say("Hello", { clientId: "once" })));
  const [first, second] = await send();
  await world.idle();
  await send();
  await world.idle();
  expect(first).toEqual(second);
  expect((await world.admin.entries()).map(({ kind }) => kind)).toEqual(["message", "reply"]);
  expect(world.model.calls).toHaveLength(1);
});

test("a message that cannot be stored is refused, is shown nowhere, and can be sent again", async ({ open }) => {
  const world = await open();
  world.instance.disturbStores((store) => (store === "postgres" ? "down" : undefined));
  await expect(world.admin.say("Hello", { clientId: "a" })).rejects.toThrow(/^503 .*could not save/);
  expect(await world.admin.entries()).toEqual([]);
  world.instance.disturbStores();
  await world.admin.say("Hello", { clientId: "a" });
  await world.idle();
  expect((await world.admin.entries()).map(({ kind }) => kind)).toEqual(["message", "reply"]);
});

test("two people each get their own reply, in order, and the model knows their names", async ({ open }) => {
  const world = await open();
  const other = await world.join("Second");
  const tab = world.follow(other);
  world.model.script = (_call, index) => ({ text: `Answer ${index}`, firstChunkMs: 50 });
  const sent = [await world.admin.say("One"), await other.say("Two"), await other.say("Three")];
  await until(() => tab.reply()?.text === "Answer 2" && isDone(tab));
  const replies = tab.entries().filter(({ kind }) => kind === "reply");
  expect(replies.map(({ answers, text }) => [answers, text])).toEqual(
    sent.map(({ id }, index) => [id, `Answer ${index}`]),
  );
  expect(world.lastPrompt()).toMatch(/Admin[\s\S]*One[\s\S]*Answer 0[\s\S]*Second[\s\S]*Three/);
});

test("stop keeps what was written, and leaves no message of its own", async ({ open }) => {
  const world = await open();
  const tab = world.follow(world.admin);
  world.model.script = { text: ANSWER, hangAfterChunks: 2 };
  await world.admin.say("Hello");
  await until(() => tab.reply()?.text.length === 32);
  await world.admin.call("POST", `${world.admin.general}/stop`, { clientId: "stop" });
  await until(() => isDone(tab));
  expect(shapeOf(tab.entries())).toEqual([
    ["message", "Hello"],
    ["reply", `${ANSWER.slice(0, 32)}\n\n_Stopped._`],
  ]);
});

test("a tab that has missed too much is told to start afresh, and pages reach every entry", async ({ open }) => {
  const world = await open({
    channels: {
      handlers: {
        onMention: (thread) =>
          Promise.all(
            words(230)
              .split(" ")
              .map((word) => thread.post(word)),
          ),
      },
    },
  });
  const { admin } = world;
  await admin.say("Hello");
  await world.idle();
  const tab = world.follow(admin);
  await until(() => tab.events.length);
  expect(tab.events[0]).toEqual({ type: "reset" });

  let page = await admin.call("GET", admin.general);
  const all = page.entries;
  while (page.hasMore) {
    page = await admin.call("GET", `${admin.general}/entries?before=${all[0].position}&limit=70`);
    all.unshift(...page.entries);
  }
  expect(all.map(({ text }) => text).join(" ")).toBe(`Hello ${words(230)}`);
  const next = await admin.call("GET", `${admin.general}/entries?after=${all[9].position}&limit=2`);
  expect(next).toEqual({ entries: all.slice(10, 12), hasMore: true });
});
