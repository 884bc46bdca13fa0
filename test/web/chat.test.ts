import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { MockLanguageModelV4, simulateReadableStream } from "ai/test";
import { sql } from "drizzle-orm";
import { expect, vi } from "vitest";
import { ASKED, CORRECTION, operator } from "../support/operator.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { pausing, until, words } from "../support/world.ts";
import { test } from "./support.ts";

const textsOf = (message) => message.parts.flatMap((part) => (part.type === "text" ? part.text : []));
const post = (world, body, who = world.admin) => who.call("POST", "/api/chat", body);

/** The class behind `useChat`, on a page of the bot's own origin. */
function chatOf(world, options = {}) {
  const fetch = (path, init) => world.admin.fetch(init.method, path, undefined, init);
  return new Chat({ transport: new DefaultChatTransport({ fetch }), ...options });
}

test("by default it answers as JSON, with the reply, its trace and statistics", async ({ open }) => {
  const refund = recorded();
  const instructions = ({ requestContext }) => `Document ${requestContext.get("documentId")}.`;
  const world = await open({ agent: { instructions, tools: { refund: refund.tool } } });
  world.model.script = callThenReport(calls("refund", { order: "7" }));
  const context = [
    { role: "user", text: "I had an order" },
    { role: "assistant", text: "Which one?" },
  ];
  const answer = await post(world, {
    message: "call",
    conversationId: "c/1",
    workspaceId: "main",
    documentId: "d1",
    context,
  });
  expect(answer).toMatchObject({
    conversationId: "c/1",
    reply: { text: "Result: refunded 7", status: "completed" },
    statistics: { toolCalls: 1 },
  });
  expect(answer.statistics.inputTokens).toBeGreaterThan(0);
  await world.idle();
  expect(answer.trace).toEqual(await world.instance.bot.trace(answer.trace.reference));
  expect(Object.fromEntries(refund.runs[0].context.requestContext)).toEqual({
    conversationId: "c/1",
    workspaceId: "main",
    documentId: "d1",
  });
  expect(world.lastPrompt()).toMatch(/Document d1\.[\s\S]*I had an order[\s\S]*Which one\?[\s\S]*call/);

  await post(world, { message: "And now?", conversationId: "c/1" });
  expect(world.lastPrompt()).toContain("Result: refunded 7");
  await post(world, { message: "Mine", conversationId: "c/1" }, await world.join("Second"));
  expect(world.lastPrompt()).not.toContain("refunded");
});

test("the same clientId gives the same reply, with no second model call", async ({ open }) => {
  const world = await open();
  const send = () => post(world, { message: "Hello", clientId: "a" });
  const answers = [...(await Promise.all([send(), send()])), await send()];
  expect(
    new Set(answers.map(({ conversationId, reply, trace }) => JSON.stringify([conversationId, reply, trace]))).size,
  ).toBe(1);
  expect(world.model.calls).toHaveLength(1);
});

test("a conversationId that is a channel's writes there", async ({ open }) => {
  const world = await open();
  await post(world, { message: "Hello", conversationId: "general" });
  expect(await world.admin.entries()).toHaveLength(2);
});

test("only a configured model can be picked", async ({ open }) => {
  const chunks = [
    { type: "text-delta", id: "t", delta: "From the small one" },
    { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } },
  ];
  const small = new MockLanguageModelV4({ doStream: { stream: simulateReadableStream({ chunks }) } });
  const world = await open({ bot: { models: { small } } });
  expect((await post(world, { message: "Hello", model: "small" })).reply.text).toBe("From the small one");
  await expect(post(world, { message: "Hello", model: "openai/any" })).rejects.toThrow(
    '400 There is no model called "openai/any". There are: fake, small.',
  );
});

test("the bot's own sentences and a handler's posts are the reply", async ({ open }) => {
  async function onDirectMessage(thread, _message, defaultHandler) {
    await defaultHandler();
    await thread.post("Afterwards");
  }
  const world = await open({ channels: { handlers: { onDirectMessage } } });
  expect((await post(world, { message: "Hello" })).reply.text).toBe("This is the fake model's answer.\n\nAfterwards");
  expect((await post(world, { message: "memories" })).reply.text).toContain("Nothing is remembered");
});

test.for([
  [{}, "400 message: is needed"],
  [{ message: " " }, "400 The message is empty."],
  [{ message: 5 }, "400 message:"],
  [{ message: "x".repeat(100_001) }, "400 message: Too big"],
  [{ message: "Hello", workspaceId: "other" }, "404 There is no such workspace."],
  [{ messages: [{ role: "assistant", parts: [] }] }, "400 The last message must be the person's"],
  [{ messages: [{ role: "user", parts: [{ type: "file", url: "http://127.0.0.1/a" }] }] }, "400 file must be a base64"],
])("bad request %# gets a clear refusal", async ([body, refusal], { open }) => {
  const world = await open();
  await expect(post(world, body)).rejects.toThrow(refusal);
  expect(world.model.calls).toEqual([]);
});

test("useChat works with no options, with files and over several messages", async ({ open }) => {
  const world = await open();
  vi.stubGlobal("fetch", (path, init) => world.admin.fetch(init.method, path, undefined, init));
  try {
    const chat = new Chat({});
    const { script, go } = pausing(words(60), 3);
    world.model.script = script;
    const sending = chat.sendMessage({ text: "First" });
    await until(() => chat.messages[1] && textsOf(chat.messages[1]).join() === words(60).slice(0, 48));
    go();
    await sending;
    const files = [
      {
        type: "file",
        mediaType: "text/plain",
        filename: "a.txt",
        url: `data:text/plain;base64,${btoa("in the file")}`,
      },
    ];
    await chat.sendMessage({ text: "Second", files });
    expect(chat.messages.map(textsOf)).toEqual([["First"], [words(60)], ["Second"], [words(60)]]);
    expect(world.lastPrompt().match(/First|in the file/g)).toEqual(["First", "in the file"]);
    await chat.regenerate();
    expect([chat.messages.length, world.model.calls.length, chat.error]).toEqual([4, 3, undefined]);
  } finally {
    vi.unstubAllGlobals();
  }
});

test("useChat's regenerating and editing ask before they repeat a side effect", async ({ open }) => {
  const refund = recorded();
  const world = await open({ agent: { tools: { refund: refund.tool } } });
  world.model.script = ({ body }) =>
    body.messages.at(-1).role === "user" ? calls("refund", { order: "7" }) : { text: "Done" };
  const chat = chatOf(world);
  await chat.sendMessage({ text: "Refund it" });
  for (const again of [
    () => chat.regenerate(),
    () => chat.sendMessage({ text: "Refund it now", messageId: chat.messages[0].id }),
  ]) {
    await world.idle();
    await again();
    expect(chat.lastMessage.parts.map(({ state }) => state)).toContain("approval-requested");
  }
  expect(refund.runs).toHaveLength(1);
});

test("useChat's earlier messages open a new conversation, but never its system messages", async ({ open }) => {
  const world = await open();
  const messages = ["system", "user", "assistant"].map((role) => ({
    id: role,
    role,
    parts: [{ type: "text", text: `by-${role}` }],
  }));
  await chatOf(world, { messages }).sendMessage({ text: "Go on" });
  expect(world.lastPrompt().match(/by-\w+/g)).toEqual(["by-user", "by-assistant"]);
});

test("text that the model starts again is taken back", async ({ open }) => {
  const world = await open();
  world.model.script = (_call, index) =>
    index ? { text: "The real one" } : { text: words(20), chunkMs: 100, breakAfterChunks: 3 };
  const chat = chatOf(world);
  await chat.sendMessage({ text: "Hello" });
  expect(textsOf(chat.lastMessage)).toEqual(["The real one"]);
});

test("a failure is useChat's error", async ({ open }) => {
  const world = await open();
  world.model.script = { status: 401 };
  const chat = chatOf(world);
  await chat.sendMessage({ text: "Hello" });
  expect([chat.status, chat.error.message]).toEqual(["error", expect.stringContaining("Reference:")]);
});

test.for([
  [true, "output-available", 1],
  [false, "output-denied", 0],
])("useChat decides an approval with %s, and the same message goes on", async ([approved, state, runs], { open }) => {
  const refund = recorded({ needsApproval: true });
  const world = await open({ agent: { tools: { refund: refund.tool } } });
  world.model.script = callThenReport({ ...calls("refund", { order: "7" }), text: "One moment." });
  const chat = chatOf(world, { sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses });
  await chat.sendMessage({ text: "call" });
  const call = () => chat.lastMessage.parts.find(({ type }) => type === "dynamic-tool");
  expect(call()).toMatchObject({ state: "approval-requested", toolName: "refund", input: { order: "7" } });
  await chat.addToolApprovalResponse({ id: call().approval.id, approved });
  await until(() => textsOf(chat.lastMessage).length > 1 && chat.status === "ready");
  expect([chat.messages.length, call().state, refund.runs.length]).toEqual([2, state, runs]);
  expect(textsOf(chat.lastMessage)).toEqual(["One moment.", expect.stringContaining("Result:")]);
});

test("useChat shows a question as text, and its next message is the answer", async ({ open }) => {
  const world = await open({ agent: { askUser: true } });
  world.model.script = callThenReport({
    ...calls("ask_user", { question: "Which?", choices: ["Red"] }),
    text: "Well.",
  });
  const chat = chatOf(world);
  await chat.sendMessage({ text: "call" });
  await chat.sendMessage({ text: "Red" });
  expect(chat.messages.map(textsOf)).toEqual([
    ["call"],
    ["Well.", "Which?\n\n- Red"],
    ["Red"],
    ["Result: The person answered: Red"],
  ]);
});

test("useChat resumes an answer that it left, on another instance", async ({ open }) => {
  const world = await open();
  const { script, go } = pausing(words(40));
  world.model.script = script;
  const left = chatOf(world, { id: "one" });
  void left.sendMessage({ text: "Hello" });
  await until(() => left.messages[1]?.parts.some(({ text }) => text));
  await left.stop();
  await world.start();
  const chat = chatOf(world, { id: "one" });
  const resuming = chat.resumeStream();
  await until(() => chat.lastMessage?.parts.some(({ text }) => text));
  go();
  await resuming;
  expect(chat.messages.map(textsOf)).toEqual([[words(40)]]);
  await world.idle();
  expect((await world.admin.fetch("GET", "/api/chat/one/stream")).status).toBe(204);
});

test("a caller who is over a limit is told so each time, with the time to try again", async ({ open }) => {
  const world = await open({ env: { USER_MESSAGES_PER_MINUTE: "1" } });
  await post(world, { message: "One" });
  for (const message of ["Two", "Three"])
    await expect(post(world, { message })).rejects.toThrow(/^429 .*try again in \d+ seconds/);
  const chat = chatOf(world);
  await chat.sendMessage({ text: "Four" });
  expect([chat.error.message, textsOf(chat.lastMessage), world.model.calls.length]).toEqual([
    expect.stringContaining("limit"),
    [],
    1,
  ]);
});

test("a correction and its question both get the one answer", async ({ open }) => {
  const restart = recorded({}, ({ order }) => `restarted ${order}`);
  const world = await open({ agent: { tools: { restart: restart.tool } } });
  const go = operator(world);
  const ask = (message, clientId) => post(world, { message, clientId, conversationId: "c" });
  const question = ask(ASKED, "first");
  await until(() => world.model.calls.length);
  const correction = ask(CORRECTION, "second");
  await until(
    async () => (await world.rows(sql`select from threadline.messages where key like ${`${world.id}/%second`}`)).length,
  );
  go();
  const answers = [await question, await correction, await ask(CORRECTION, "second")];
  expect(answers.map(({ reply }) => reply.text)).toEqual(Array(3).fill("I restarted staging."));
  await world.idle();
  expect([restart.runs.map(({ order }) => order), await world.statuses()]).toEqual([["staging"], ["answered"]]);
});
