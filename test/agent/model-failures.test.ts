import { describe, expect } from "vitest";
import { ends, modelOf, says } from "../policy/support.ts";
import { PLATFORMS, test, words } from "../support/world.ts";

const FAST = { env: { MODEL_TIMEOUT_MS: "1000", MAX_WAIT_MS: "0" } };
const FAILURES = [
  ["answers 503", { status: 503 }],
  ["breaks in mid-stream", { breakAfterChunks: 3 }],
  ["ends without finishing", { endAfterChunks: 3 }],
  ["hangs before its first word", { hangAfterChunks: 0 }],
  ["hangs in mid-stream", { hangAfterChunks: 3 }],
  ["returns nothing", { text: " \n" }],
];

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test.for(FAILURES)("a model that %s once is asked again", async ([, failure], { start }) => {
    const world = await start(FAST);
    const good = words(30);
    world.model.script = (_, index) => (index ? { text: good } : { text: words(30, "stale"), chunkMs: 5, ...failure });
    expect(await world.ask(world[name].mention("Hi"))).toEqual([good]);
    expect(world.model.calls.map((call) => call.open)).toEqual([false, false]);
  });

  test.for(FAILURES)("a model that always %s ends in one reason", async ([, failure], { start }) => {
    const world = await start(FAST);
    world.model.script = { text: words(30), chunkMs: 5, ...failure };
    const mention = world[name].mention("Hi");
    const texts = await world.ask(mention);
    expect(texts).toEqual([expect.stringMatching(/^Sorry, Threadline could not get an answer.*Reference: \w{12}\)$/)]);
    expect(world.model.calls).toHaveLength(3);
    expect(world[name].botMessages(mention)[0].streaming).toBe(false);
    const reference = texts[0].match(/Reference: (\w+)/)[1];
    expect(world.logs).toContainEqual(expect.objectContaining({ level: "error", reference, reason: "model" }));
  });

  test("an error's text reaches the log without secrets, and never the chat", async ({ start }) => {
    const world = await start();
    const key = world.model.env.OPENAI_COMPATIBLE_API_KEY;
    world.model.script = { status: 401, errorMessage: `Incorrect key ${key}` };
    expect((await world.ask(world[name].mention("My words"))).join()).not.toContain("Incorrect");
    expect(world.model.calls).toHaveLength(1);
    expect(JSON.stringify(world.logs)).toContain("Incorrect key [secret]");
    expect(JSON.stringify(world.logs)).not.toMatch(new RegExp(`${key}|My words`));
  });
});

test.for([
  ["length", "length limit"],
  ["content_filter", "content filter"],
])("an answer stopped by %s says so, outside its open code block", async ([finishReason, note], { start }) => {
  const world = await start();
  world.model.script = { text: "```js\nconst a", finishReason };
  const [text] = await world.ask(world.discord.dm("Hi"));
  expect(text).toMatch(new RegExp(`^\`\`\`js\nconst a\n\`\`\`\n\n.*${note}`));
});

test("a prompt that the provider refuses is left out of later ones, and one that met an outage is not", async ({
  start,
}) => {
  const world = await start();
  world.model.script = ({ prompt }, index) =>
    prompt.includes("poison") ? { status: 400 } : index ? {} : { status: 401 };
  for (const text of ["unlucky", "poison", "again"]) await world.ask(world.slack.dm(text));
  expect(await world.statuses()).toEqual(["failed", "failed", "answered"]);
  expect(world.lastPrompt()).toContain("unlucky");
});

test.for([
  "Your credit balance is too low to access the Anthropic API.",
  "You have reached your specified API usage limits.",
  "API key not valid. Please pass a valid API key.",
])("a 400 that says %j is not held against the message or its history", async (errorMessage, { start }) => {
  const world = await start();
  world.model.script = (_, index) => (index === 1 ? { status: 400, errorMessage } : {});
  for (const text of ["earlier", "unlucky", "again"]) await world.ask(world.slack.dm(text));
  expect(await world.statuses()).toEqual(["answered", "failed", "answered"]);
  expect(world.lastPrompt()).toMatch(/earlier.*unlucky/s);
});

test("history that the provider refuses is shortened, so the conversation goes on", async ({ start }) => {
  const world = await start();
  world.model.script = ({ prompt }) =>
    prompt.length > 6000 ? { status: 400 } : { text: words(300), chunkChars: 5000 };
  for (let turn = 0; turn < 6; turn++) await world.ask(world.slack.dm(`Question ${turn}`));
  expect(await world.statuses()).toEqual(Array(6).fill("answered"));
  expect(world.lastPrompt()).toContain("Question 4");
});

test("an earlier thread message that the provider refuses is dropped for good", async ({ start }) => {
  const world = await start();
  world.model.script = ({ prompt }) => (prompt.includes("poison") ? { status: 400 } : {});
  const root = world.slack.say("poison");
  await world.ask(world.slack.reply(root, "Hi", { mention: true }));
  await world.ask(world.slack.reply(root, "More"));
  expect(await world.statuses()).toEqual(["answered", "answered"]);
  // As it was, merged in case that is what the server wants, and then never again.
  expect(world.model.calls.map(({ prompt }) => prompt.includes("poison"))).toEqual([true, true, false, false]);
});

test("reasoning that never ends is given up on", async ({ start }) => {
  const endless = () =>
    new ReadableStream({ pull: (out) => out.enqueue({ type: "reasoning-delta", id: "0", delta: "x".repeat(99_999) }) });
  const world = await start({
    agent: { model: { specificationVersion: "v4", doStream: async () => ({ stream: endless() }) } },
  });
  expect(await world.ask(world.slack.dm("Hi"))).toEqual([expect.stringMatching(/^Sorry/)]);
});

test("a character split between two chunks arrives whole", async ({ start }) => {
  const chunks = ["Good \ud83d", "\ude00 day"];
  const model = modelOf("m", () => [...chunks.map(says), ends(1, 1)]);
  const world = await start({ agent: { model } });
  expect(await world.ask(world.slack.mention("Hi"))).toEqual(["Good 😀 day"]);
});
