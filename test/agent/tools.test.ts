import { tool } from "ai";
import { expect } from "vitest";
import * as z from "zod";
import { test } from "../support/world.ts";

const withTool = (execute, agent = {}) => ({
  adapter: { toolDisplay: "hidden" },
  agent: {
    tools: { lookUp: tool({ description: "Finds an order", inputSchema: z.object({ id: z.number() }), execute }) },
    ...agent,
  },
});
const calling = (input) => (_, index) =>
  index ? { text: "It has shipped." } : { text: "Let me check.", toolCalls: [{ name: "lookUp", input }] };
const toolResult = (world) => world.model.calls.at(-1).body.messages.at(-1).content;

test("a tool's result reaches the model, and history keeps it with the final text", async ({ start }) => {
  const world = await start(withTool(({ id }) => ({ id, note: "shipped\0" })));
  world.model.script = calling({ id: 7 });
  expect(await world.ask(world.slack.dm("Where is it?"))).toEqual(["Let me check.\n\nIt has shipped."]);
  expect(world.model.calls[0].body.tools[0].function).toMatchObject({ name: "lookUp", description: "Finds an order" });
  expect(JSON.parse(toolResult(world))).toMatchObject({ id: 7 });

  await world.ask(world.slack.dm("Thanks"));
  expect(world.model.calls[2].body.messages.map((message) => message.role)).toEqual([
    "system",
    "user",
    "user",
    "assistant",
    "user",
  ]);
  expect(world.lastPrompt()).toContain('{"id":7,"note":"shipped"}');
  expect(world.lastPrompt()).not.toContain("Let me check");
});

test("streaming: false gives one post for each model step, with no edits", async ({ start }) => {
  const world = await start({ ...withTool(() => "shipped"), adapter: { streaming: false, toolDisplay: "hidden" } });
  world.model.script = calling({ id: 7 });
  const mention = world.slack.mention("Where is it?");
  await world.ask(mention);
  expect(world.slack.botMessages(mention).map((message) => message.versions)).toEqual([
    ["Let me check."],
    ["It has shipped."],
  ]);
});

test("invalid input never reaches the tool", async ({ start }) => {
  const runs = [];
  const world = await start(withTool((input) => runs.push(input)));
  world.model.script = calling({ id: "seven" });
  await world.ask(world.slack.dm("Where is it?"));
  expect(runs).toEqual([]);
  expect(toolResult(world)).toContain("Invalid input");
});

test("a tool that throws is reported to the model only", async ({ start }) => {
  const world = await start(withTool(() => Promise.reject(new Error("No such order"))));
  world.model.script = calling({ id: 7 });
  expect((await world.ask(world.slack.dm("Where is it?"))).join()).not.toContain("No such order");
  expect(toolResult(world)).toBe("No such order");
});

test("a tool that hangs has an unknown outcome, and the person is told", async ({ start }) => {
  const world = await start({ ...withTool(() => new Promise(() => {})), env: { MODEL_TIMEOUT_MS: "500" } });
  world.model.script = calling({ id: 7 });
  expect((await world.ask(world.slack.dm("Where is it?")))[0]).toContain("not known whether lookUp took effect");
  expect(toolResult(world)).toContain("Do not repeat it");
});

test("the loop ends at maxSteps, and says so", async ({ start }) => {
  const world = await start(withTool(() => "again", { maxSteps: 3 }));
  world.model.script = { text: "", toolCalls: [{ name: "lookUp", input: { id: 1 } }] };
  expect(await world.ask(world.slack.dm("Loop"))).toEqual([expect.stringContaining("limit on tool steps")]);
  expect(world.model.calls.map((call) => call.body.tool_choice)).toEqual(["auto", "auto", "none"]);
});

test("an answer written beside the last tool call stands, and is remembered", async ({ start }) => {
  const world = await start(withTool(() => "filed"));
  world.model.script = (_, index) =>
    index ? { text: "" } : { text: "It is 42.", toolCalls: [{ name: "lookUp", input: { id: 1 } }] };
  expect(await world.ask(world.slack.dm("What is it?"))).toEqual(["It is 42."]);
  await world.ask(world.slack.dm("Sure?"));
  expect(world.lastPrompt()).toContain("It is 42.");
});

test("a failure after a tool ran says that it ran, to the person and to later prompts", async ({ start }) => {
  const world = await start(withTool(() => "paid"));
  world.model.script = (call, index) => (index === 1 ? { status: 401 } : calling({ id: 7 })(call, index));
  expect((await world.ask(world.slack.dm("Pay"))).at(-1)).toContain("lookUp had already run");
  await world.ask(world.slack.dm("Again"));
  expect(world.lastPrompt()).toContain("lookUp had already run");
});

test("a result that cannot be serialised is not reported as a failure", async ({ start }) => {
  const world = await start(withTool(() => ({ total: 1n })));
  world.model.script = calling({ id: 7 });
  await world.ask(world.slack.dm("Pay"));
  expect(toolResult(world)).toBe("It ran, but its result cannot be read.");
});

test("a huge result is cut for the model, and kept whole for the trace", async ({ start }) => {
  let context = {};
  const world = await start(
    withTool((_, options) => {
      context = options.context;
      return "x".repeat(500_000);
    }),
  );
  world.model.script = calling({ id: 7 });
  await world.ask(world.slack.dm("Dump"));
  expect(toolResult(world)).toMatch(/^x{31999}…\n\[Cut: these are the first 32000 of 500000 characters\.\]$/);
  const detail = await context.bot.toolCall(context.idempotencyKey);
  expect([detail.input, detail.raw.length]).toEqual([{ id: 7 }, 500_000]);
});

test("a tool that does not exist is reported to the model", async ({ start }) => {
  const world = await start(withTool(() => "never"));
  world.model.script = (_, index) => (index ? {} : { toolCalls: [{ name: "constructor", input: {} }] });
  await world.ask(world.slack.dm("Go"));
  expect(toolResult(world)).toBe("There is no tool called constructor.");
});
