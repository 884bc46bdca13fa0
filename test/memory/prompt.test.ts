import { expect } from "vitest";
import { buildPrompt } from "../../lib/prompt/build.ts";
import { systemMessages } from "../../lib/prompt/system.ts";
import { GAP } from "../../lib/prompt/tags.ts";
import { estimateTokens } from "../../lib/support/text.ts";
import { PLATFORMS, test } from "../support/world.ts";

const questions = (prompt) => prompt.match(/question-\d+/g);
const TOO_LONG = { status: 400, errorMessage: "This model's maximum context length is 4096 tokens" };

async function talk(world, turns, padding = "") {
  for (let index = 0; index < turns; index++) await world.ask(world.slack.dm(`question-${index}${padding}`));
}

test.for([
  ["English", { maxPromptTokens: 1500 }, " word".repeat(300)],
  ["Chinese", { maxPromptTokens: 1500 }, "字".repeat(375)],
  ["a context window", { contextWindow: 2500 }, " word".repeat(300)],
])("the budget leaves out the oldest messages, and says so: %s", async ([, agent, padding], { start }) => {
  const world = await start({ agent });
  await talk(world, 6, padding);
  expect(estimateTokens(world.lastPrompt())).toBeLessThanOrEqual(1500);
  expect(questions(world.lastPrompt())).toEqual(["question-3", "question-4", "question-5"]);
  expect(world.lastPrompt()).toContain(GAP);
  expect(world.model.calls.at(-1).body.messages[1].role).toBe("user");
});

test("a question beyond the budget is sent whole, without history", async ({ start }) => {
  const world = await start({ agent: { maxPromptTokens: 1000 } });
  await talk(world, 2, `${" word".repeat(2000)} end`);
  expect(questions(world.lastPrompt())).toEqual(["question-1"]);
  expect(world.lastPrompt()).toContain("word end");
});

test("a context-length error is met with less history, in that turn only", async ({ start }) => {
  const world = await start();
  await talk(world, 6);
  world.model.script = ({ prompt }) => (questions(prompt).length > 3 ? TOO_LONG : { text: "It fits." });
  expect((await world.ask(world.slack.dm("question-6"))).at(-1)).toBe("It fits.");
  expect(questions(world.lastPrompt())).toEqual(["question-5", "question-6"]);
  world.model.script = {};
  await world.ask(world.slack.dm("question-7"));
  expect(questions(world.lastPrompt())).toHaveLength(8);
});

test("a question that is too long on its own ends in a reason, and spoils no later turn", async ({ start }) => {
  const world = await start();
  await talk(world, 2);
  world.model.script = ({ prompt }) => (prompt.includes("huge") ? TOO_LONG : {});
  expect((await world.ask(world.slack.dm("huge"))).at(-1)).toMatch(/^Sorry/);
  await world.ask(world.slack.dm("question-2"));
  expect(await world.statuses()).toEqual(["answered", "answered", "failed", "answered"]);
  expect(questions(world.lastPrompt())).toHaveLength(3);
});

test.for(PLATFORMS)("on %s each prompt begins with the one before, even as facts change", async (name, { start }) => {
  const world = await start();
  // The first turn learns the speaker's name.
  world.model.script = { firstChunkMs: 30 };
  await world.ask(world[name].dm("One"));
  await world.ask(world[name].dm("Two"));
  const before = world.model.calls.at(-1).body;
  world.model.script = (_, index) => (index === 2 ? { toolCalls: [{ name: "remember", input: { fact: "Tea" } }] } : {});
  await world.ask(world[name].dm("Three"));
  await world.ask(world[name].dm("Four"));
  const after = world.model.calls.at(-1).body;
  expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages);
  expect(after.tools).toEqual(before.tools);
  expect(after.messages.at(-2).content).toMatch(/^<facts>\n\d+: Tea\n/);
});

const said = (text) => ({ role: "user", text, author: { userId: "U1", name: "Ada" } });
const build = (input) =>
  buildPrompt({
    system: systemMessages("Help.", { botName: "Bot" }),
    botName: "Bot",
    maxTokens: 1000,
    history: [said("Old"), { role: "assistant", text: "Reply" }],
    current: [said("New")],
    notes: [],
    named: (author) => author,
    ...input,
  });

test("the summary and the facts count against the budget, and outlast the history", () => {
  const text = "word ".repeat(400);
  const prompt = JSON.stringify(
    build({ summary: `summed ${text}`, facts: [{ id: 1, text: `known ${text}` }] }).messages,
  );
  expect(prompt.match(/summed|known|Old|Reply|New/g)).toEqual(["summed", "known", "New"]);
});
