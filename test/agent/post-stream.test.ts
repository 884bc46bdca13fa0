import { isStepCount, streamText, toUIMessageStream } from "ai";
import { describe, expect } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { png } from "../media/support.ts";
import { ends, modelOf } from "../policy/support.ts";
import { calls, recorded } from "../support/tools.ts";
import { PLATFORMS, until } from "../support/world.ts";
import { test } from "../web/support.ts";

const words = (delta) => [
  { type: "text-start", id: "0" },
  { type: "text-delta", id: "0", delta },
  { type: "text-end", id: "0" },
];
const STEPS = [
  [
    ...words("Looking."),
    { type: "tool-call", toolCallId: "c", toolName: "refund", input: '{"order":"A"}' },
    ends(1, 1, "tool-calls"),
  ],
  [
    { type: "source", sourceType: "url", id: "s", url: "https://shop.example/a", title: "Order" },
    { type: "file", mediaType: "image/png", data: { type: "data", data: png(100) } },
    ...words("Refunded."),
    ends(1, 1),
  ],
];
const generate = (steps = STEPS) =>
  streamText({
    model: modelOf("m", (_, index) => steps[index]),
    tools: { refund: recorded().tool },
    prompt: "Hi",
    stopWhen: isStepCount(2),
    onError() {},
  });

/** The first message is answered by the handler, and later ones by the agent. */
const posting = (post) => ({
  channels: {
    handlers: {
      onDirectMessage: (thread, message, next) => (message.text === "First" ? post(thread) : next(thread, message)),
    },
  },
});

function paused() {
  const { promise, resolve } = Promise.withResolvers();
  const state = { go: resolve, starts: 0 };
  async function* stream() {
    state.starts++;
    yield "One ";
    await promise;
    yield "two.";
  }
  return Object.assign(state, { stream });
}

describe.concurrent.each(PLATFORMS)("on %s", (name) => {
  test("a text stream shows as it comes, and the exchange stays in the history", async ({ start }) => {
    const source = paused();
    const world = await start(posting((thread) => void thread.post(source.stream())));
    const sent = world[name].dm("First");
    await world.send(sent);
    await until(() => world.texts(sent)[0]?.includes("One"));
    source.go();
    await world.idle();
    expect(world.texts(sent)).toEqual(["One two."]);
    await world.ask(world[name].dm("Second"));
    expect(world.lastPrompt()).toMatch(/First\n<\/message>\nOne two\.\n/);
  });

  test.for([
    ["result", (result) => result],
    ["stream", (result) => result.stream],
    ["UI message stream", (result) => toUIMessageStream({ stream: result.stream, sendSources: true })],
  ])("the AI SDK's %s brings its text, progress, sources and files", async ([, pick], { start }) => {
    const world = await start(posting((thread) => thread.post(pick(generate()))));
    const sent = world[name].dm("First");
    await world.ask(sent);
    const shown = JSON.stringify(world[name].botMessages(sent));
    for (const piece of ["Looking.\\n\\nRefunded.", "https://shop.example/a", "refund", "image-1.png"])
      expect(shown).toContain(piece);
  });

  test.for([
    [
      "fails in its middle",
      (thread) => thread.post(generate([[...words("Half"), { type: "error", error: new Error("down") }]]).stream),
    ],
    [
      "is empty, as a failed textStream is",
      (thread) => thread.post(generate([[{ type: "error", error: "down" }]]).textStream),
    ],
    ["is the body of a UI response", (thread) => thread.post(generate().toUIMessageStreamResponse().body)],
    ["fails with nobody waiting for it", (thread) => void thread.post(ReadableStream.from(["Half", 5]))],
  ])("a stream that %s leaves one reason", async ([, post], { start }) => {
    const world = await start(posting(post));
    expect(await world.ask(world[name].dm("First"))).toEqual([expect.stringMatching(/^Sorry/)]);
  });

  test("a stream that fails after a tool says so, and its question stays in the history", async ({ start }) => {
    const world = await start(
      posting((thread) => thread.post(generate([STEPS[0], [{ type: "error", error: "down" }]]))),
    );
    const shown = (await world.ask(world[name].dm("First"))).join("\n");
    expect(shown).toMatch(/refund had already run.*Sorry/s);
    await world.ask(world[name].dm("Did it work?"));
    expect(world.lastPrompt()).toMatch(/First.*refund had already run/s);
  });

  async function* slowly() {
    for (const word of ["One ", "two."]) yield sleep(100).then(() => word);
  }
  const handOn = (thread, message, next) => next(thread, message);
  const poster = recorded({}, (_, context) => void context.thread.post(slowly())).tool;
  test.for([
    [
      "a handler, as the answer ends",
      (thread, message, next) => void next(thread, message).then(() => thread.post(slowly())),
      {},
    ],
    ["a tool under a handler", handOn, { poster }],
    ["a tool", undefined, { poster }],
  ])("a stream that nobody awaits is shown whole: from %s", async ([, onDirectMessage, tools], { start }) => {
    const world = await start({ agent: { tools }, channels: { handlers: { onDirectMessage } } });
    world.model.script = (_, index) => (tools.poster && !index ? calls("poster", { order: "A" }) : { text: "Answer." });
    expect(await world.ask(world[name].dm("Hi"))).toEqual(
      expect.arrayContaining(["One two.", expect.stringContaining("Answer.")]),
    );
  });

  test("`stop` ends it", async ({ start }) => {
    const world = await start(posting((thread) => thread.post(paused().stream())));
    const sent = world[name].dm("First");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    expect(await world.ask(world[name].dm("stop"))).toEqual([expect.stringMatching(/^One\s+_Stopped\._$/)]);
  });

  test("after a deploy it is shown once, whole", async ({ start }) => {
    const source = paused();
    const world = await start(posting((thread) => thread.post(source.stream())));
    const sent = world[name].dm("First");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    await world.instance.stop(0);
    source.go();
    await world.start();
    await until(() => source.starts === 2);
    await world.idle();
    expect(world.texts(sent)).toEqual(["One two."]);
  });
});

test("on web chat it is a reply, with its parts", async ({ open }) => {
  const world = await open({ channels: { handlers: { onDirectMessage: (thread) => thread.post(generate()) } } });
  const { reply } = await world.admin.call("POST", "/api/chat", { message: "First" });
  expect(reply).toMatchObject({
    status: "completed",
    text: expect.stringMatching(/^Looking\.\n\nRefunded\./),
    artifacts: [{ name: "image-1.png" }],
  });
  expect(reply.parts.map(({ type }) => type)).toEqual(["user_message", "chain", "source", "text", "context"]);
});
