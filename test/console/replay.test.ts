import { createAnthropic } from "@ai-sdk/anthropic";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { startEverywhere } from "../data/support.ts";
import { png } from "../media/support.ts";
import { admin } from "../schedules/support.ts";
import { calls, openCards, recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";
import { lookUp, references, view } from "./support.ts";

const replay = async (world, draft, index = 0) =>
  admin(world, "POST", `/turns/${(await references(world)).at(index)}/replay`, draft);

describe.concurrent("a replay", () => {
  test("gets recorded results, and runs no tool, handler or callback, and posts nothing", async ({ start }) => {
    const [look, refund] = [lookUp(), recorded({ needsApproval: true })];
    const ran = [];
    const world = await startEverywhere(start, {
      env: { MODEL_PRICES: "fake=3/15" },
      agent: { tools: { look_up: look.tool, refund: refund.tool }, onStepEnd: () => void ran.push("callback") },
      channels: { handlers: { onMention: (thread, message, next) => ran.push("handler") && next(thread, message) } },
    });
    const { slack, model } = world;
    const asked = [
      ["look_up", { order: "A" }],
      ["look_up", { order: "broken" }],
      ["refund", { order: "A" }],
    ];
    const sent = slack.mention("Look", { files: [{ name: "a.png", mimeType: "image/png", data: png(200) }] });
    const making = (list) => ({ toolCalls: list.map(([name, input]) => ({ name, input })) });
    model.script = (_, index) => (index ? { text: "Done." } : making(asked));
    await world.ask(sent);
    await world.ask(slack.click(openCards(slack, sent)[0], "Approve"));
    await world.ask(slack.reply(sent, "Something later", { mention: true }));
    const [original] = model.calls;
    const stored = () =>
      world.rows(sql`select (select count(*) from threadline.facts where bot = ${world.id}) as facts,
      (select count(*) from threadline.messages where key like ${`${world.id}/%`}) as messages`);
    const effects = async () => [look.runs.length, refund.runs.length, [...ran], world.texts(sent), await stored()];
    const before = await effects();

    const again = [...asked, ["look_up", { order: "B" }], ["remember", { fact: "Likes tea" }]];
    model.script = ({ body: { messages } }) =>
      messages.at(-1).role === "tool"
        ? { text: messages.flatMap(({ role, content }) => (role === "tool" ? content : [])).join(" | ") }
        : making(again);
    const made = model.calls.length;
    const result = await replay(world, {}, 1);
    expect(model.calls[made].body).toEqual(original.body);
    expect(result.new.text).toMatch(
      /^A has shipped \| The warehouse is down \| refunded A( \| [^|]*was not recorded[^|]*){2}$/,
    );
    expect(result.new.calls.map(({ status }) => status)).toEqual(["done", "error", "done", "unrecorded", "unrecorded"]);
    expect(result).toMatchObject({ question: expect.stringContaining("Look"), old: { text: "Done." }, caveats: [] });
    expect(result.old.calls).toHaveLength(3);
    for (const { inputTokens, outputTokens, costUsd } of [result.old, result.new])
      expect(costUsd / ((3 * inputTokens + 15 * outputTokens) / 1e6)).toBeCloseTo(1);
    expect(await effects()).toEqual(before);
    expect((await view(world, "overview")).sum).toMatchObject({
      turns: 3,
      inputTokens: model.calls.reduce((sum, { usage }) => sum + usage.prompt_tokens, 0),
      outsideTokens: result.new.inputTokens + result.new.outputTokens,
    });

    model.script = calls("look_up", { order: "A" });
    expect((await replay(world, {})).caveats).toEqual([expect.stringContaining("limit on tool steps")]);
  });

  test("tells a model that rewords a call which inputs have a result, and gives it none unasked", async ({ start }) => {
    const look = lookUp();
    const world = await startEverywhere(start, { agent: { tools: { look_up: look.tool } } });
    const { slack, model } = world;
    const asked = calls("look_up", { order: "A" }, { order: "x".repeat(3000) });
    model.script = (_, index) => (index ? { text: "Done." } : asked);
    await world.ask(slack.mention("Look"));

    const told = [];
    model.script = ({ body: { messages } }) => {
      const { role, content } = messages.at(-1);
      if (role !== "tool") return calls("look_up", { order: "order A" });
      told.push(content);
      const [, ...offered] = content.split("\n");
      return offered.length ? calls("look_up", ...offered.map((input) => JSON.parse(input))) : { text: content };
    };
    const result = await replay(world, {});
    expect(told[0]).toContain("was not recorded");
    expect(told[0]).not.toContain("has shipped");
    expect(result.new).toMatchObject({ text: "A has shipped", calls: [{ status: "unrecorded" }, { status: "done" }] });
    expect(look.runs).toHaveLength(2);
  });

  test("takes a draft or another model, and offers a provider's own tools only as stand-ins", async ({ start }) => {
    const requests = [];
    const anthropic = createAnthropic({
      apiKey: "key",
      async fetch(_, { body }) {
        requests.push(JSON.parse(body));
        return Response.json(
          { type: "error", error: { type: "authentication_error", message: "No" } },
          { status: 401 },
        );
      },
    });
    let made = 0;
    const world = await startEverywhere(start, {
      bot: { models: { claude: anthropic("claude-sonnet-4-5") } },
      agent: {
        instructions: () => `Made ${++made} times.`,
        tools: { web_search: anthropic.tools.webSearch_20250305() },
        providerOptions: { anthropic: { mcpServers: [{ type: "url", name: "shop", url: "https://shop.example" }] } },
      },
    });
    const set = (target, instructions) => admin(world, "PUT", `/settings/${target}`, { instructions });
    await set(`channels/slack:${world.slack.channelId}`, "Be curt.");
    await world.ask(world.slack.mention("Hello"));
    await set("bot", "Be kind.");
    await replay(world, {});
    expect(world.lastPrompt()).toMatch(/^Made 1 times\.\s+Be kind\.\s+Be curt\.\s+Your name is/);
    expect((await replay(world, { instructions: "Answer in $& French." })).status).toBe(200);
    expect(world.lastPrompt()).toMatch(/^Made 1 times\.\s+Be kind\.\s+Answer in \$& French\.\s+Your name is/);

    expect(await replay(world, { model: "claude" })).toMatchObject({
      status: 502,
      error: expect.stringMatching(/^The model failed/),
    });
    expect(requests[0].mcp_servers).toBeUndefined();
    expect(requests[0].tools.find(({ name }) => name === "web_search")).toEqual(
      expect.not.objectContaining({ type: expect.anything() }),
    );
    await world.ask(world.slack.mention("Hello again"));
    expect(world.lastPrompt()).not.toContain("French");
  });

  test("is refused for a DM even where DMs are shown, for bad input, and beyond the workspace's budget", async ({
    start,
  }) => {
    const world = await startEverywhere(start, {
      env: { CONSOLE_SHOW_DMS: "true", WORKSPACE_TOKENS_PER_DAY: "40000" },
    });
    const { slack, discord, model } = world;
    const sent = [slack.dm("Hi"), slack.groupDm("Hi", { mention: true }), discord.command("Hi", { private: true })];
    for (const each of [...sent, slack.mention("help"), slack.mention("Hi")]) await world.ask(each);
    const made = model.calls.length;
    for (const index of [0, 1, 2])
      expect(await replay(world, {}, index)).toEqual({ status: 403, error: "A DM cannot be replayed." });
    expect((await replay(world, {}, 3)).status).toBe(409);
    for (const [draft, fault] of [
      [{ model: "openai/gpt" }, "model: must be one of fake"],
      [{ instructions: 5 }, "instructions: must be text"],
      [{ instruction: "Be brief" }, "instruction"],
      ["{", "The body"],
    ])
      expect(await replay(world, draft, 4)).toEqual({ status: 400, error: expect.stringContaining(fault) });
    await world.rows(sql`update threadline.budgets set used = 40000 where key like ${`${world.id}/%`}`);
    expect((await replay(world, {}, 4)).status).toBe(429);
    expect(model.calls).toHaveLength(made);
  });
});
