import { defaultTypingStatus, defineBot } from "threadline";
import { describe, expect } from "vitest";
import { BUILT_IN, calls, callThenReport, offered, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, test, until } from "../support/world.ts";

const TWICE = calls("find", { order: "secret-a" }, { order: "secret-b" });
const slowly = () => new Promise((resolve) => setTimeout(resolve, 100, "found"));

async function shown(start, name, adapter, { script = TWICE, result = slowly, action = "mention" } = {}) {
  const find = recorded({ title: "Find" }, result);
  const world = await start({ adapter, agent: { tools: { find: find.tool } } });
  world.model.script = (_, index) => (index ? { text: "Answer." } : script);
  const sent = world[name][action]("call");
  await world.ask(sent);
  return { world, sent, messages: world[name].botMessages(sent), runs: find.runs };
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test.for([{ toolDisplay: "cards" }, { cards: true }, { toolDisplay: "cards", cards: false }])(
    "%o: a card for each call, edited from running to its result, and then the answer",
    async (adapter, { start }) => {
      const { messages } = await shown(start, name, adapter);
      const card = (order) => ({
        versions: [expect.stringContaining("Running"), expect.stringMatching(`Find[^]*${order}[^]*Done`)],
      });
      expect(messages).toMatchObject([card("secret-a"), card("secret-b"), { text: "Answer." }]);
    },
  );

  test.for([{ toolDisplay: "text" }, { cards: false }])("%o: the same in plain text", async (adapter, { start }) => {
    const { messages } = await shown(start, name, adapter, { script: calls("find", { order: "a" }) });
    expect(messages).toMatchObject([
      { versions: ["Find: Running…", expect.stringMatching(/^Find: Done/)] },
      { text: "Answer." },
    ]);
  });

  test("hidden: the answer alone", async ({ start }) => {
    expect((await shown(start, name, { toolDisplay: "hidden" })).messages).toMatchObject([
      { text: "Answer.", tasks: [] },
    ]);
  });

  test.for([
    ["timeline", "✓ Find\n✓ Find\n\nAnswer."],
    ["grouped", "✓ Find ×2\n\nAnswer."],
  ])("%s heads a message that streams by edits, without arguments", async ([toolDisplay, text], { start }) => {
    const { messages } = await shown(start, name, { toolDisplay }, { action: "dm" });
    expect(messages).toMatchObject([{ text }]);
    expect(messages[0].versions.join()).not.toContain("secret");
  });

  test("without streaming, timeline gives one warning and cards", async ({ start }) => {
    const { world, messages } = await shown(start, name, { toolDisplay: "timeline", streaming: false });
    expect(messages).toHaveLength(3);
    expect(world.logs.filter((line) => line.adapter === name && /needs streaming/.test(line.message))).toHaveLength(1);
  });

  test("a failed call's card shows no error text", async ({ start }) => {
    const result = () => Promise.reject(new Error("password hunter2"));
    const { messages } = await shown(start, name, { toolDisplay: "cards" }, { result });
    expect(messages[0].text).toContain("Failed");
    expect(JSON.stringify(messages)).not.toContain("hunter2");
  });

  test("the function form gets each event, and may post", async ({ start }) => {
    const seen = [];
    const toolDisplay = (event, ctx) =>
      seen.push([event, ctx]) &&
      event.kind === "result" && { kind: "post", message: `**${event.displayName}** ${event.resultText}` };
    const { messages } = await shown(start, name, { toolDisplay }, { script: calls("find", { order: "a" }) });
    expect(messages.map(({ text }) => text)).toEqual(["**Find** found", "Answer."]);
    const event = { toolCallId: expect.any(String), toolName: "find", args: { order: "a" } };
    expect(seen).toMatchObject([
      [
        { ...event, kind: "running" },
        { mode: "streaming", platform: name },
      ],
      [{ ...event, kind: "result", result: "found" }, {}],
    ]);
  });

  test.for([
    [true, undefined, "", ["Note\n\nAnswer."]],
    [true, false, "", ["Answer."]],
    [true, false, "Looking.", ["Looking.\n\nNote\n\nAnswer."]],
    [false, undefined, "", ["Note", "Answer."]],
  ])(
    "a stream chunk with streaming %s and openIfEmpty %s after %j gives %j",
    async ([streaming, openIfEmpty, text, expected], { start }) => {
      const toolDisplay = ({ kind }) =>
        kind === "running" && { kind: "stream", chunk: { type: "markdown_text", text: "Note" }, openIfEmpty };
      const { messages } = await shown(
        start,
        name,
        { toolDisplay, streaming },
        { script: { ...calls("find", { order: "a" }), text } },
      );
      expect(messages.map((message) => message.text)).toEqual(expected);
    },
  );

  test("formatToolCall runs on results and errors only", async ({ start }) => {
    const result = ({ order }) =>
      order === "secret-a" ? "found" : slowly().then(() => Promise.reject(new Error("No")));
    const formatToolCall = ({ toolName, args, isError }) => `${toolName} ${args.order} ${isError}`;
    const { messages } = await shown(start, name, { formatToolCall }, { result });
    expect(messages.map(({ versions }) => [...new Set(versions)])).toEqual([
      ["find secret-a false"],
      ["find secret-b true"],
      ["Answer."],
    ]);
  });

  test.for([undefined, { drop: "response" }])(
    "an artifact is uploaded once, with %o on the way",
    async (fault, { start }) => {
      const report = recorded({}, (_, { attach }) =>
        attach({ name: "report.csv", mimeType: "text/csv", data: "a,ż\n" }),
      );
      const world = await start({ adapter: { toolDisplay: "hidden" }, agent: { tools: { report: report.tool } } });
      world.model.script = (_, index) => (index ? { text: "Attached." } : calls("report", { order: "a" }));
      let left = 1;
      world[name].disturb((call) =>
        /completeUpload|POST .*messages$/.test(call.name) && left-- > 0 ? fault : undefined,
      );
      const sent = world[name].mention("call");
      expect(await world.ask(sent)).toContain("Attached.");
      const files = world[name].botMessages(sent).flatMap((message) => message.files);
      expect(files.map((file) => [file.name, new TextDecoder().decode(file.data)])).toEqual([["report.csv", "a,ż\n"]]);
      const { bot, reference } = report.runs[0].context;
      expect((await bot.trace(reference)).artifacts).toMatchObject([{ name: "report.csv", mimeType: "text/csv" }]);
    },
  );

  test("getTools() reacts to the message, and no agent has it unasked", async ({ start }) => {
    const world = await start({
      adapter: { toolDisplay: "hidden" },
      agent: { tools: ({ bot }) => bot.getTools(), askUser: false },
    });
    const react = async (toolCalls) => {
      world.model.script = callThenReport({ text: "", toolCalls });
      const sent = world[name].dm("call");
      await world.ask(sent);
      return sent;
    };
    const reactionsOn = ({ id }) => world[name].messages().find((message) => message.id === id).reactions;
    const sent = await react([{ name: "add_reaction", input: { emoji: ":eyes:" } }]);
    expect(reactionsOn(sent)).toHaveLength(1);
    await react([{ name: "remove_reaction", input: { emoji: "eyes", messageId: sent.id } }]);
    expect(reactionsOn(sent)).toEqual([]);

    const plain = await start();
    await plain.ask(plain[name].dm("Hi"));
    expect(offered(plain)).toEqual(BUILT_IN);
  });
});

test("getTools() is empty with tools: false", () => {
  const names = (tools) => Object.keys(defineBot({ channels: { adapters: {}, tools } }).getTools());
  expect([names(undefined), names(false)]).toEqual([["add_reaction", "remove_reaction"], []]);
});

test("the default is grouped on Slack, inside its native stream, and cards on Discord", async ({ start }) => {
  const { world, messages } = await shown(start, "slack", {});
  expect(messages).toMatchObject([
    { text: "Answer.", streaming: false, tasks: Array(2).fill({ title: "Find", status: "complete" }) },
  ]);
  expect(world.slack.calls.find((call) => call.name === "chat.startStream").args.task_display_mode).toBe("plan");
  expect((await shown(start, "discord", {})).messages).toHaveLength(3);
});

test("a task that is stopped after its approval is not shown as done", async ({ start }) => {
  const refund = recorded({ needsApproval: true }, () => new Promise(() => {}));
  const world = await start({ agent: { tools: { refund: refund.tool } } });
  world.model.script = calls("refund", { order: "A" });
  const sent = world.slack.mention("call");
  const lastStatus = () => world.slack.botMessages(sent).findLast(({ tasks }) => tasks.length).tasks[0].status;
  await world.ask(sent);
  await world.send(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
  await until(() => refund.runs.length && lastStatus() === "in_progress");
  await world.ask(world.slack.reply(sent, "stop"));
  await until(() => lastStatus() !== "in_progress");
  expect(lastStatus()).toBe("error");
});

test("timeline keeps its layout when words come before the first task", async ({ start }) => {
  const { world, messages } = await shown(
    start,
    "slack",
    { toolDisplay: "timeline" },
    { script: { ...TWICE, text: "Looking.", chunkMs: 30 } },
  );
  expect(messages).toMatchObject([{ text: "Looking.\n\nAnswer.", tasks: [{}, {}] }]);
  expect(world.slack.calls.find((call) => call.name === "chat.startStream").args.task_display_mode).toBe("timeline");
});

describe.concurrent("typingStatus", () => {
  const statuses = async (start, typingStatus) => {
    const { world, sent } = await shown(start, "slack", { typingStatus }, { script: { ...TWICE, firstChunkMs: 900 } });
    return world.slack.statuses(sent).slice(0, 2);
  };

  test.for([
    [true, ["is typing…", "is calling find…"]],
    [false, []],
    [(chunk) => chunk.type === "tool-call" && `uses ${chunk.payload.toolName}`, ["uses find"]],
    [
      (chunk, ctx) => (chunk.type === "start" ? `${ctx.platform} thinks` : defaultTypingStatus(chunk, ctx)),
      ["slack thinks", "is calling find…"],
    ],
  ])("%# sends only the changes %j", async ([typingStatus, expected], { start }) => {
    expect(await statuses(start, typingStatus)).toEqual(expected);
  });

  test("says that it waits for approval", async ({ start }) => {
    const world = await start({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
    world.model.script = calls("refund", { order: "A" });
    const sent = world.slack.mention("call");
    await world.send(sent);
    await until(() => world.slack.statuses(sent).at(-1) === "is waiting for approval…");
  });
});
