import { describe, expect } from "vitest";
import { recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";
import { ends, modelOf, says, turnsOf, usedOf } from "./support.ts";

const FALLBACK_MODELS = "openai-compatible/second, openai-compatible/third";
const asked = (world) => world.model.calls.map(({ body }) => body.model);
const scripted = (byModel) => (call) => byModel[call.body.model] ?? { text: `From ${call.body.model}` };

describe.concurrent("fallback models", () => {
  test.for([
    ["keeps failing", { status: 500 }, 3],
    ["breaks off", { text: "Half of an answer that must go", breakAfterChunks: 1 }, 3],
    ["has a wrong key", { status: 401 }, 1],
    ["asks for a long wait", { status: 429, headers: { "retry-after": "20" } }, 1],
    ["hangs", { hangAfterChunks: 0 }, 1],
  ])("are asked in order when the model %s", async ([, fake, tries], { start }) => {
    const world = await start({ env: { FALLBACK_MODELS, MODEL_TIMEOUT_MS: "2000" } });
    world.model.script = scripted({ fake, second: { status: 404 } });
    expect(await world.ask(world.discord.dm("Hi"))).toEqual(["From third"]);
    expect(asked(world)).toEqual([...Array(tries).fill("fake"), "second", "third"]);
  });

  test("are left alone while the model works, and give one reason when all fail", async ({ start }) => {
    const world = await start({ env: { FALLBACK_MODELS } });
    await world.ask(world.slack.dm("Hi"));
    world.model.script = { status: 401 };
    expect((await world.ask(world.slack.dm("Hi"))).slice(1)).toEqual([
      expect.stringContaining("could not get an answer"),
    ]);
    expect(asked(world)).toEqual(["fake", "fake", "second", "third"]);
    expect((await turnsOf(world)).at(-1).reason).toContain("HTTP 401");
  });

  test("of an agent replace the variable's, and are paid for at their own price", async ({ start }) => {
    const spare = modelOf("spare", () => [says("From the spare."), ends(1000, 100)]);
    const env = { FALLBACK_MODELS, USER_USD_PER_DAY: "5", MODEL_PRICES: "fake=1/1, test/spare=10/100" };
    const world = await start({ env, agent: { fallbackModels: [spare] } });
    world.model.script = { status: 401 };
    expect([await world.ask(world.slack.dm("Hi")), asked(world)]).toEqual([["From the spare."], ["fake"]]);
    expect(await usedOf(world, "user/usd")).toBeCloseTo(0.02, 9);
  });

  test("get earlier steps without what only their provider can read, and keep the run", async ({ start }) => {
    const providerMetadata = { first: { signature: "signed" } };
    const model = modelOf("first", (_, index) => {
      if (index) throw Object.assign(new Error("Gone"), { isRetryable: false, statusCode: 403 });
      return [
        { type: "reasoning-delta", id: "r", delta: "Private thought", providerMetadata },
        { type: "tool-call", toolCallId: "s", toolName: "web", input: "{}", providerExecuted: true },
        { type: "tool-result", toolCallId: "s", toolName: "web", result: "Found online" },
        { ...says("Refunding."), providerMetadata },
        { type: "tool-call", toolCallId: "odd:id/1", toolName: "refund", input: '{"order":"A"}', providerMetadata },
        ends(10, 10, "tool-calls"),
      ];
    });
    const refund = recorded();
    const world = await start({ env: { FALLBACK_MODELS }, agent: { model, tools: { refund: refund.tool } } });
    world.model.script = (_, index) =>
      index ? { text: "Both done." } : { toolCalls: [{ name: "refund", input: { order: "B" } }] };
    expect((await world.ask(world.slack.dm("Hi"))).at(-1)).toContain("Both done.");
    expect([refund.runs.map(({ order }) => order), model.calls.length, asked(world)]).toEqual([
      ["A", "B"],
      2,
      ["second", "second"],
    ]);

    expect(JSON.stringify(model.calls[1].prompt)).toContain("signed");
    const [step, result] = world.model.calls[0].body.messages.slice(-2);
    expect(JSON.stringify(step)).not.toMatch(/signed|Private thought/);
    expect(step).toMatchObject({
      content: expect.stringContaining("Found online"),
      tool_calls: [{ id: result.tool_call_id }],
    });
    expect(result).toMatchObject({ tool_call_id: expect.stringMatching(/^[a-z\d]{9}$/), content: "refunded A" });
  });
});
