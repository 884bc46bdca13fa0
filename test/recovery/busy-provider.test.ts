import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { png } from "../media/support.ts";
import { ends, modelOf } from "../policy/support.ts";
import { AS_APPROVER, calls, callThenReport, openCards, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, test, until, words } from "../support/world.ts";

const LONGER = expect.stringContaining("taking longer");
const SORRY = expect.stringContaining("could not get an answer");
const ASKS_TO_WAIT = { status: 429, headers: { "retry-after": "12" } };
const IMAGE = { files: [{ name: "a.png", mimeType: "image/png", data: png() }] };

const shows = (world, sent, text) => until(() => world.texts(sent).some((each) => each.includes(text)), 60_000);
const isPutOff = (world) =>
  until(
    () =>
      world.logs.some(({ message }) => message === "The turn is put off") && !world.instance.bot.turns.countRunning(),
  );

async function finallyShown(world, sent, text) {
  await shows(world, sent, text);
  await world.idle();
  return world.texts(sent);
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("five seconds of overload only delay the answer, and its image stays", async ({ start }) => {
    const world = await start();
    const endsAt = Date.now() + 5000;
    world.model.script = () => (Date.now() < endsAt ? { status: 529 } : { text: "Answer" });
    expect(await finallyShown(world, await sent(world, world[name].mention("Look", IMAGE)), "Answer")).toEqual([
      "Answer",
    ]);
    expect(world.model.calls.every(({ body }) => JSON.stringify(body).includes("image_url"))).toBe(true);
  });

  test.for([
    ["mention", { status: 503 }],
    ["command", { status: 500 }],
    ["dm", { text: words(30, "stale"), chunkMs: 5, breakAfterChunks: 3 }],
  ])(
    "after a %s, an outage of %j is told once, holds no process and uses no attempt",
    async ([action, failure], { start }) => {
      const world = await start();
      world.model.script = failure;
      const question = await sent(world, world[name][action]("Look", action === "command" ? {} : IMAGE));
      await shows(world, question, "taking longer");
      const [note] = world[name].botMessages(question);
      for (let deploys = 0; deploys < 4; deploys++) {
        await until(() => !world.instance.bot.turns.countRunning());
        expect(world.texts(question)).toEqual([LONGER]);
        await world.instance.stop(0);
        await world.start();
      }
      expect(world[name].botMessages(question)).toMatchObject([{ id: note.id, streaming: false }]);
      world.model.script = { text: "Answer" };
      expect(await finallyShown(world, question, "Answer")).toEqual(["Answer"]);
      expect(JSON.stringify(world.model.calls.at(-1).body).includes("image_url")).toBe(action !== "command");
      expect(await world.statuses()).toEqual(["answered"]);
    },
  );

  test("a stop ends the wait at once", async ({ start }) => {
    const world = await start();
    world.model.script = { status: 429, headers: { "retry-after": "200" } };
    const question = await sent(world, world[name].dm("Hi"));
    await isPutOff(world);
    await world.send(world[name].dm("stop"));
    expect(await finallyShown(world, question, "Stopped")).toEqual(["_Stopped._"]);
    expect(world.model.calls).toHaveLength(1);
  });

  test("a click passes a turn that waits, and a second click runs nothing again", async ({ start }) => {
    const refund = recorded({ needsApproval: true });
    const world = await start({ agent: { tools: { refund: refund.tool } } });
    const working = callThenReport(calls("refund", { order: "A" }));
    world.model.script = working;
    const first = world[name].mention("Please call it");
    await world.ask(first);
    const [card] = openCards(world[name], first);
    world.model.script = ASKS_TO_WAIT;
    await world.send(world[name].reply(first, "Meanwhile", { mention: true, user: STRANGER[name] }));
    await isPutOff(world);

    await world.send(world[name].click(card, "Approve", AS_APPROVER[name]));
    await until(() => refund.runs.length && !openCards(world[name], first).length);
    expect(await world.statuses()).toEqual(["waiting", "running", "running"]);
    await until(() => !world.instance.bot.turns.countRunning());
    await world.send(world[name].click(card, "Approve", AS_APPROVER[name]));
    world.model.script = working;
    await shows(world, first, "Result: refunded A");
    const texts = (await finallyShown(world, first, "Just talk.")).join("\n");
    expect([refund.runs.length, texts.match(/Result:|Just talk|taking longer/g).sort()]).toEqual([
      1,
      ["Just talk", "Result:"],
    ]);
  });
});

async function sent(world, message) {
  await world.send(message);
  return message;
}

describe.concurrent("a provider that fails", () => {
  test("gives a reason in place of the note once MAX_WAIT_MS has passed", async ({ start }) => {
    const world = await start({ env: { MAX_WAIT_MS: "8000" } });
    world.model.script = { status: 502 };
    const question = await sent(world, world.slack.mention("Hi"));
    await shows(world, question, "taking longer");
    expect(await finallyShown(world, question, "Sorry")).toEqual([SORRY]);
  });

  test.for([
    ["spent credit", { status: 429, errorMessage: "insufficient_quota" }],
    ["a wait of an hour", { status: 429, headers: { "retry-after": "3600" } }],
    ["a prompt that no minute has room for", { status: 429, errorMessage: "Request too large for the model" }],
  ])("gives a reason at once for %s", async ([cause, failure], { start }) => {
    const world = await start();
    world.model.script = failure;
    const texts = await world.ask(world.slack.mention("Hi"));
    expect([texts, texts[0].includes("try again")]).toEqual([[SORRY], cause !== "spent credit"]);
    expect(world.logs.filter(({ message }) => message === "The turn is put off")).toEqual([]);
  });

  test.for([500, 529])("with %i on one prompt holds up no other", async (status, { start }) => {
    const world = await start();
    world.model.script = ({ prompt }) =>
      prompt.includes("poison") ? { status } : { text: "Answer", chunkMs: 0, firstChunkMs: 1500 };
    const poisoned = await sent(world, world.slack.mention("poison"));
    await isPutOff(world);
    const others = await Promise.all(
      [1, 2, 3, 4].map((user) => sent(world, world.slack.mention("Hi", { user: `U${user}` }))),
    );
    await until(() => world.model.calls.filter(({ open, prompt }) => open && prompt.includes("Hi")).length === 4);
    await until(() => others.every((each) => world.texts(each).join() === "Answer"));
    if (status === 500) expect(await finallyShown(world, poisoned, "Sorry")).toEqual([SORRY]);
  });

  test("that is unsteady as its outage ends is not taken to refuse the prompt", async ({ start }) => {
    const world = await start();
    const endsAt = Date.now() + 17_000;
    let wasProbed = false;
    let failuresLeft = 3;
    world.model.script = ({ prompt }) => {
      if (Date.now() < endsAt) return { status: 500 };
      if (!prompt.includes("Look")) wasProbed = true;
      return prompt.includes("Look") && (!wasProbed || failuresLeft-- > 0) ? { status: 500 } : { text: "Answer" };
    };
    const question = await sent(world, world.slack.mention("Look"));
    await until(() => world.texts(question).some((text) => !text.includes("taking longer")), 90_000);
    await world.idle();
    expect(world.texts(question)).toEqual(["Answer"]);
  });

  test("on images alone loses only the image, and says so", async ({ start }) => {
    const world = await start();
    world.model.script = ({ body }) =>
      JSON.stringify(body).includes("image_url") ? { status: 500 } : { text: "Answer" };
    expect(await world.ask(world.slack.mention("Look", IMAGE))).toEqual([expect.stringMatching(/^Answer.*a\.png/s)]);
  });

  test("never gets a question that was deleted while a click had passed it", async ({ start }) => {
    const refund = recorded({ needsApproval: true });
    const world = await start({ agent: { tools: { refund: refund.tool } } });
    const working = callThenReport(calls("refund", { order: "A" }));
    world.model.script = working;
    const first = world.slack.mention("Please call it");
    await world.ask(first);
    world.model.script = ASKS_TO_WAIT;
    const secret = await sent(world, world.slack.reply(first, "The key is hunter2hunter2"));
    await isPutOff(world);
    await world.send(world.slack.click(openCards(world.slack, first)[0], "Approve"));
    // The approved run has read it too, and now waits for the model as well.
    const holders = sql`select from threadline.turns where resume_at is not null and checkpoint::text like '%hunter2hunter2%'
      and checkpoint->'run' ? 'corrections'`;
    await until(async () => (await world.rows(holders)).length);
    await world.send(world.slack.remove(secret));
    expect(
      await world.rows(sql`select id from threadline.turns where checkpoint::text like '%hunter2hunter2%'`),
    ).toEqual([]);
    const asked = world.model.calls.length;
    world.model.script = working;
    await until(async () => (await world.statuses()).join() === "waiting,stopped,answered");
    expect(world.model.calls.slice(asked).filter(({ prompt }) => prompt.includes("hunter2"))).toEqual([]);
  });

  test("is not asked by another instance while it has asked for a wait", async ({ start }) => {
    const world = await start();
    world.model.script = (_, index) => (index ? { text: "Answer" } : ASKS_TO_WAIT);
    await sent(world, world.slack.mention("First"));
    await isPutOff(world);
    await world.start();
    const second = await sent(world, world.slack.mention("Second"));
    await sleep(3000);
    expect(world.model.calls).toHaveLength(1);
    expect(await finallyShown(world, second, "Answer")).toEqual(["Answer"]);
  });

  test("is passed over for a fallback for as long as it has asked", async ({ start }) => {
    const world = await start({ env: { FALLBACK_MODELS: "openai-compatible/second" } });
    world.model.script = ({ body }) => (body.model === "fake" ? { status: 429, headers: { "retry-after": "60" } } : {});
    for (const text of ["One", "Two"]) await world.ask(world.slack.mention(text));
    expect(world.model.calls.map(({ body }) => body.model)).toEqual(["fake", "second", "second"]);
  });

  test("under a handler and a sub-agent runs neither the handler nor a tool twice", async ({ start }) => {
    const refund = recorded();
    const marks = [];
    const onMention = async (thread, message, byDefault) => {
      marks.push("before");
      await byDefault(thread, message);
      marks.push("after");
    };
    const agents = {
      lead: { instructions: "Lead", agents: ["clerk"] },
      clerk: { instructions: "Clerk", description: "Refunds", tools: { refund: refund.tool } },
    };
    const world = await start({ bot: { agents }, channels: { handlers: { onMention } } });
    world.model.script = ({ prompt, body }, index) => {
      if (index === 2) return ASKS_TO_WAIT;
      if (body.messages.at(-1).role === "tool") return { text: `Done: ${body.messages.at(-1).content}` };
      return prompt.startsWith("Lead")
        ? calls(body.tools[0].function.name, { task: "Go" })
        : calls("refund", { order: "A" });
    };
    const question = await sent(world, world.slack.mention("Hi"));
    expect((await finallyShown(world, question, "Done")).join()).toContain("Done: Done: refunded A");
    expect([marks, refund.runs.length]).toEqual([["before", "after"], 1]);
  });
});

/** Each is written as it is sent, since the bot reads the thread of a mention that arrives late. */
async function sendHundred(world) {
  const questions = [];
  for (let index = 0; index < 100; index++)
    questions.push(await sent(world, world.slack.mention(`Q${index}.`, { user: `U${index}` })));
  return questions;
}

test("a provider that takes 20 at once answers 100, in their order and without a storm", async ({ start }) => {
  const world = await start();
  const served = [];
  world.model.script = ({ prompt }) => {
    if (world.model.calls.filter(({ open }) => open).length > 20)
      return { status: 429, headers: { "retry-after": "1" } };
    served.push(Number(/Q(\d+)\./.exec(prompt)[1]));
    return { text: "Answer", firstChunkMs: 1500 };
  };
  const questions = await sendHundred(world);
  await until(() => questions.every((each) => world.texts(each).join() === "Answer"), 100_000);
  expect(served).toHaveLength(100);
  expect(world.model.calls.length).toBeLessThan(150);
  expect(Math.max(...served.map((asked, place) => Math.abs(asked - place)))).toBeLessThan(40);
});

test("in an outage, a hundred waiting turns make few calls", async ({ start }) => {
  const world = await start();
  world.model.script = { status: 503 };
  const questions = await sendHundred(world);
  await until(() => questions.every((each) => world.texts(each).length));
  expect(world.model.calls.length).toBeLessThan(25);
  world.model.script = { text: "Answer" };
  await until(() => questions.every((each) => world.texts(each).join() === "Answer"), 60_000);
  expect(world.slack.calls.filter(({ name }) => name === "conversations.replies")).toEqual([]);
});

describe.concurrent("a model that reads pictures", () => {
  const TWO = { files: [100, 200].map((size) => ({ name: `${size}.png`, mimeType: "image/png", data: png(size) })) };

  /** `statusFor` gets a picture's size, and gives the status with which it fails. */
  async function withOcr(start, statusFor, env = {}) {
    const read = [];
    async function doGenerate({ prompt }) {
      const { length } = prompt[0].content[1].data.data;
      const statusCode = statusFor(length);
      if (statusCode) throw Object.assign(new Error("Not now"), { statusCode });
      read.push(length);
      return { content: [{ type: "text", text: `Sign ${length}` }], ...ends(10, 10) };
    }
    const world = await start({ env, bot: { media: { ocr: { ...modelOf("eyes", () => []), doGenerate } } } });
    world.model.script = { text: "Answer" };
    return { world, read };
  }

  test("is waited for, and reads each picture once however often the turn is put off", async ({ start }) => {
    let isDown = true;
    const { world, read } = await withOcr(start, (size) => isDown && size === 200 && 529);
    world.model.script = (_, index) => (index ? { text: "Answer" } : ASKS_TO_WAIT);
    const question = await sent(world, world.slack.mention("Look", TWO));
    await isPutOff(world);
    isDown = false;
    expect(await finallyShown(world, question, "Answer")).toEqual(["Answer"]);
    expect(world.model.calls.at(-1).prompt).toMatch(/Sign 100.*Sign 200/s);
    expect(read).toEqual([100, 200]);
  });

  test.for([
    [503, true],
    [401, false],
  ])("that keeps answering %i costs only the picture", async ([status, waits], { start }) => {
    const { world } = await withOcr(start, () => status, { MAX_WAIT_MS: "3000" });
    const question = await sent(world, world.slack.mention("Look", IMAGE));
    expect(await finallyShown(world, question, "Answer")).toEqual([expect.stringContaining("text recognition failed")]);
    expect(world.logs.some(({ message }) => message === "The turn is put off")).toBe(waits);
  });
});
