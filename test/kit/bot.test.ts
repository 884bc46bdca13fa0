import { defineBot } from "threadline";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import { expect, test } from "vitest";
import { createFakeMcp, testBot } from "../../testing/index.ts";
import { start } from "./start.ts";

const MCP_ORIGIN = "http://127.0.0.1:1/shop";
const MEMORY_TOOLS = ["remember", "forget", "search_history", "read_conversation", "schedule"];

test("every agent's model is replaced, and each request names its agent", async () => {
  const bot = await start({
    agents: {
      lead: { model: "anthropic/claude-sonnet-4-5", instructions: "Lead well.", agents: ["expert"] },
      expert: { model: "openai/gpt-5" },
    },
  });
  bot.model.script({ toolCalls: [{ name: "ask_expert", input: { task: "Count" } }] }, "Three.");
  bot.model.otherwise(async ({ toolResults }) => `The expert says: ${toolResults[0].text}`);
  expect((await bot.slack.mention("How many?")).text).toBe("The expert says: Three.");
  expect(bot.model.calls.map(({ agent }) => agent)).toEqual(["lead", "expert", "lead"]);
  expect(bot.model.calls[0]).toMatchObject({
    prompt: expect.stringMatching(/^Lead well\..*How many\?/s),
    tools: ["ask_expert", "ask_user", ...MEMORY_TOOLS],
  });
});

test("no summary takes a step of the script, and no other model needs a key", async () => {
  const bot = await start({
    memory: { summaries: { model: "anthropic/small" } },
    media: { ocr: "anthropic/small", transcription: "openai/whisper-1" },
  });
  const answers = Array.from({ length: 13 }, (_, index) => `Answer ${index}`);
  bot.model.script(...answers);
  for (const answer of answers) expect((await bot.discord.dm("Next")).text).toBe(answer);
  expect(bot.model.calls).toHaveLength(13);
});

test("a scripted failure gives the visible reason, and its cause is in the log", async () => {
  const bot = await start();
  bot.model.script({ error: "Out of credit" });
  expect((await bot.discord.mention("Hi")).text).toContain("could not get an answer from its model");
  expect(bot.logs.find(({ level }) => level === "error").error.message).toBe("Out of credit");
  expect((await bot.discord.reply("Again")).text).toBe("The model has no script for this call.");
});

test("what a step throws rejects the action", async () => {
  const bot = await start();
  bot.model.script(() => Promise.reject(new Error("Wrong prompt")));
  await expect(bot.slack.dm("Hi")).rejects.toThrow("Wrong prompt");
});

test("an adapter keeps its name and options, but not its credentials", async () => {
  const adapter = slack({ botToken: "xoxb-real", signingSecret: "real", apiUrl: "http://127.0.0.1:1/real" });
  const bot = await start({
    agents: { support: { instructions: ({ platform }) => `On ${platform}.` } },
    channels: { adapters: { work: { adapter, autoRespond: ["CHELP"] } } },
  });
  bot.model.script(({ prompt }) => prompt.split("\n")[0]);
  expect((await bot.slack.say("Help", { channel: "CHELP" })).text).toBe("On work.");
  await expect(bot.discord.dm("Hi")).rejects.toThrow("The configuration has no discord adapter.");
});

test("MCP servers are left out unless there is a fetch for them", async () => {
  const tools = [{ name: "stock", annotations: { readOnlyHint: true }, run: () => "12 left" }];
  const mcp = createFakeMcp({ origin: MCP_ORIGIN, tools });
  const config = { mcpServers: { shop: { url: mcp.env.MCP_URL } }, agents: { support: { mcpServers: ["shop"] } } };
  const without = await start(config, { env: mcp.env });
  await without.slack.dm("Hi");
  expect(without.model.calls[0].tools).toEqual(MEMORY_TOOLS);
  expect(without.logs.filter(({ level }) => level === "warn" || level === "error")).toEqual([]);

  const bot = await start(config, { fetch: mcp.fetch });
  bot.model.script({ toolCalls: [{ name: "shop_stock" }] }, ({ toolResults }) => toolResults[0].text);
  expect((await bot.slack.mention("Stock?")).text).toBe("12 left");
});

test("two bots with one id keep apart, and a turn that hangs in one is an error there only", async () => {
  const [hanging, other] = await Promise.all([
    start({}, { timeoutMs: 1500 }),
    start({}, { env: { INSTRUCTIONS: "Be brief." } }),
  ]);
  hanging.model.script(() => new Promise(() => {}));
  other.model.script("Fine.");
  const failing = expect(hanging.slack.dm("Hi")).rejects.toThrow("had not ended after 1500 ms");
  expect((await other.slack.dm("Hi")).texts).toEqual(["Fine."]);
  expect(other.model.calls[0].prompt).toMatch(/^Be brief\./);
  await failing;
});

test("`await using` closes the bot", async () => {
  async function inScope() {
    await using bot = await testBot(defineBot({ channels: { adapters: { slack: slack() } } }));
    return bot;
  }
  await expect((await inScope()).slack.dm("Hi")).rejects.toThrow("The test bot is closed.");
});

test("anything but a configuration is refused", async () => {
  await expect(testBot({ default: {} })).rejects.toThrow("testBot takes what defineBot returns.");
});

test("what a configuration says of other platforms needs no credentials", async () => {
  const bot = await start({
    models: { quick: "openai/gpt-5-mini" },
    alerts: { channel: "web:main:alerts" },
    channels: { adapters: { slack: slack(), web: web() } },
  });
  bot.model.script("Still here.");
  expect((await bot.slack.mention("Hello?")).text).toBe("Still here.");
});
