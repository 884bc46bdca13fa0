import { describe, expect } from "vitest";
import { png } from "../media/support.ts";
import { AS_APPROVER, calls, callThenReport, openCards, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, test, until, words } from "../support/world.ts";
import {
  ADMIN_TOKEN,
  admin,
  ends,
  holdsOf,
  modelOf,
  says,
  told,
  turnsOf,
  used,
  usedOf,
  watchAlerts,
} from "./support.ts";

/** About what the built-in tools add to a prompt. */
const TOOL_TOKENS = 500;

const perDay = (tokens) => ({ USER_TOKENS_PER_DAY: String(tokens) });
const spending = (input, output) => modelOf("m", () => [says("Done."), ends(input, output)]);
const asksFor = (toolName, input) => ({ type: "tool-call", toolCallId: "c", toolName, input: JSON.stringify(input) });

describe.concurrent("a budget", () => {
  test.for(PLATFORMS)("%s: once it is spent, the person and the operator are told once", async (name, { start }) => {
    const model = spending(9000, 1000);
    const world = await start({ env: perDay(20_000), agent: { model } });
    const alerts = watchAlerts(world);
    const platform = world[name];
    const all = Array.from({ length: 4 }, () => platform.mention("Hi"));
    for (const sent of all) await world.ask(sent);
    expect([await world.statuses(), model.calls.length]).toEqual([["answered", "answered", "refused", "refused"], 2]);
    expect(platform.whispers(platform.userId)).toEqual([
      expect.stringMatching(/20,000 tokens per day\. Please try again in/),
    ]);
    expect(alerts).toEqual([["budget", expect.stringMatching(/USER_TOKENS_PER_DAY .* until .*T00:00:00/)]]);
    expect([await holdsOf(world), platform.isTyping(all[2])]).toEqual([[], false]);
    await world.ask(platform.reply(all[2], "Is it followed?", { user: STRANGER[name] }));
    await world.ask(platform.mention("Hi", { user: STRANGER[name] }));
    expect((await world.statuses()).slice(4)).toEqual(["answered"]);
  });

  test("in money uses the model's prices, also for cached input, and is listed for the operator", async ({ start }) => {
    const model = modelOf("m", () => [says("Done."), ends(3000, 500, "stop", { cacheRead: 2000 })]);
    const prices = { "test/m": { input: 10, output: 100, cacheRead: 1 } };
    const limits = { workspace: { usdPerMonth: 0.08 } };
    const world = await start({ env: { ADMIN_TOKEN }, agent: { model }, bot: { prices, limits } });
    await world.ask(world.slack.dm("Hi"));
    expect((await admin(world, "GET", "/budgets")).limits.at(-1)).toMatchObject({
      ...{ scope: "workspace", unit: "usd", period: "month", max: 0.08 },
      accounts: [{ subject: expect.stringMatching(/^slack:T/), used: expect.closeTo(0.062, 9), reserved: 0 }],
    });
    expect(model.calls[0].maxOutputTokens).toBeLessThan(800);
    expect((await world.ask(world.slack.dm("More"))).at(-1)).toContain("limit of $0.08 per month");
  });

  test.for([[undefined], [0], [-5], [Number.NaN], [1e300]])(
    "a reported usage of %s is estimated",
    async ([count], { start }) => {
      const model = modelOf("m", () => [says("x".repeat(4000)), ends(count, count)]);
      const world = await start({ agent: { model } });
      await world.ask(world.slack.dm("y".repeat(8000)));
      expect(await usedOf(world, "user/tokens")).toSatisfy(
        (tokens) => tokens > 3000 + TOOL_TOKENS && tokens < 3500 + TOOL_TOKENS,
      );
    },
  );

  test("a usage that is far too low is not believed", async ({ start }) => {
    const world = await start({ agent: { model: spending(1, 1) } });
    await world.ask(world.slack.dm("y".repeat(40_000)));
    expect(await usedOf(world, "user/tokens")).toBeGreaterThan(1000);
  });

  test("a try that breaks off is paid for, and one that the provider turns down is not", async ({ start }) => {
    const model = modelOf("m", (_, index) => {
      if (index === 0) throw new Error("Overloaded");
      return index === 1 ? [says("x".repeat(4000))] : [says("Done."), ends(5000, 10)];
    });
    const world = await start({ agent: { model } });
    expect(await world.ask(world.slack.dm("y".repeat(4000)))).toEqual(["Done."]);
    expect(await usedOf(world, "user/tokens")).toSatisfy(
      (tokens) => tokens > 7010 + TOOL_TOKENS && tokens < 7500 + TOOL_TOKENS,
    );
  });

  test("with room, a long answer is whole and the provider gets no cap", async ({ start }) => {
    const pieces = Array.from({ length: 30 }, () => says(`${"long ".repeat(400)}\n\n`));
    const model = modelOf("m", () => [...pieces, says("The end."), ends(200, 15_000)]);
    const world = await start({ agent: { model } });
    expect((await world.ask(world.slack.dm("Hi"))).at(-1)).toMatch(/The end\.$/);
    expect([model.calls[0].maxOutputTokens, await usedOf(world, "user/tokens")]).toEqual([undefined, 15_200]);
  });

  test.for([2000, 7000])("of %i tokens cuts an endless answer, and says so", async (budget, { start }) => {
    function* endless() {
      for (;;) yield says("long ".repeat(20));
    }
    const model = modelOf("m", endless);
    const world = await start({ env: perDay(budget), agent: { model } });
    expect((await world.ask(world.slack.dm("Hi"))).at(-1)).toContain("reached a usage limit");
    expect(await usedOf(world, "user/tokens")).toSatisfy((tokens) => tokens <= budget && tokens > budget - 200);
    expect(model.calls[0].maxOutputTokens).toSatisfy((cap) => (budget < 4096 ? cap < budget : cap === undefined));
  });

  test("that could never hold the prompt says so, and still serves a smaller one", async ({ start }) => {
    const world = await start({ env: perDay(2000) });
    expect(await world.ask(world.slack.dm(words(2000)))).toEqual([
      expect.stringContaining("needs more than the limit"),
    ]);
    await world.ask(world.slack.dm("Hi"));
    expect([await world.statuses(), world.model.calls.length]).toEqual([["refused", "answered"], 1]);
  });

  test("that runs out between steps ends the turn, which says what has run", async ({ start }) => {
    const refund = recorded();
    const model = modelOf("m", () => [asksFor("refund", { order: "A" }), ends(9000, 1000, "tool-calls")]);
    const world = await start({ env: perDay(20_000), agent: { model, tools: { refund: refund.tool } } });
    const shown = (await world.ask(world.slack.dm("Hi"))).join("\n");
    expect(shown).toMatch(/20,000 tokens per day[\s\S]*refund had already run/);
    expect([model.calls.length, await usedOf(world, "user/tokens"), await world.statuses()]).toEqual([
      2,
      20_000,
      ["refused"],
    ]);
  });

  test("pays for sub-agents that work side by side", async ({ start }) => {
    const tasks = ["a", "b", "c"].map((task) => ({ ...asksFor("ask_expert", { task }), toolCallId: task }));
    const lead = modelOf("lead", (_, index) =>
      index ? [says("Done."), ends(500, 50)] : [...tasks, ends(500, 50, "tool-calls")],
    );
    const agents = { lead: { model: lead, agents: ["expert"] }, expert: { model: spending(100, 3000) } };
    const world = await start({ env: perDay(12_000), bot: { agents } });
    expect((await world.ask(world.slack.dm("Hi"))).at(-1)).toContain("Done.");
    expect(await usedOf(world, "user/tokens")).toBe(2 * 550 + 3 * 3100);
  });

  test("after an approval is the requester's, not the approver's", async ({ start }) => {
    const world = await start({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
    const { discord } = world;
    world.model.script = callThenReport(calls("refund", { order: "A" }));
    const sent = discord.mention("Please call it", { user: STRANGER.discord });
    await world.ask(sent);
    const before = await usedOf(world, "user/tokens");
    await world.ask(discord.click(openCards(discord, sent)[0], "Approve", AS_APPROVER.discord));
    expect(await usedOf(world, "user/tokens")).toBeGreaterThan(before);
    expect(Object.keys(await used(world)).filter((key) => key.endsWith(discord.userId))).toEqual([]);
  });

  test("pays for summaries", async ({ start }) => {
    const summariser = spending(5000, 100);
    const world = await start({
      agent: { model: spending(100, 10) },
      bot: { memory: { summaries: { model: summariser } } },
      channels: { chatOptions: { messageHistory: { maxMessages: 10 } } },
    });
    for (let count = 0; count < 6; count++) await world.ask(world.slack.dm("Hi"));
    await until(async () => summariser.calls.length && !(await holdsOf(world)).length);
    expect(await usedOf(world, "user/tokens")).toBe(6 * 110 + 5100);
  });

  test("pays for text recognition, and once it is spent no image is read", async ({ start }) => {
    let readings = 0;
    const doGenerate = async () => ({ content: [{ type: "text", text: `Sign ${++readings}` }], ...ends(6000, 1900) });
    const media = { ocr: { ...modelOf("eyes", () => []), doGenerate } };
    const world = await start({ env: perDay(12_000), agent: { model: spending(4000, 100) }, bot: { media } });
    const files = [{ name: "sign.png", mimeType: "image/png", data: png(100) }];
    for (let twice = 0; twice < 2; twice++) await world.ask(world.slack.dm("Read it", { files }));
    expect([readings, await usedOf(world, "user/tokens"), await world.statuses()]).toEqual([
      1,
      12_000,
      ["answered", "refused"],
    ]);
  });

  test("that is spent leaves the bot's own words working", async ({ start }) => {
    const world = await start({ env: perDay(5000), agent: { model: spending(4000, 1000) } });
    const sent = world.discord.dm("Hi");
    for (const each of [sent, world.discord.dm("help")]) await world.ask(each);
    expect(told(world.discord, sent).at(-1)).toContain("These words work");
    expect((await turnsOf(world)).at(-1).status).toBe("answered");
  });
});
