import { tool } from "ai";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import * as z from "zod";
import { inKeyOrder, keyOrderOf } from "../../lib/support/key-order.ts";
import { sleep } from "../../lib/support/time.ts";
import { png } from "../media/support.ts";
import { ends, modelOf, says } from "../policy/support.ts";
import { claude, events, refusal, text, thinking, toolUse, withoutMarks } from "../support/anthropic.ts";
import { AS_APPROVER, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, test } from "../support/world.ts";

/** Signs each thinking block with all that came before it, and refuses one whose past has changed. */
function strictClaude(steps, modelId?) {
  const refusals = [];
  const pastOf = ({ system, tools, messages }, length) => withoutMarks([system, tools, messages.slice(0, length)]);
  const fake = claude((request) => {
    const isBroken = request.messages.some(({ content }, index) =>
      content.some(({ signature }) => signature && signature !== pastOf(request, index)),
    );
    if (isBroken)
      return (
        refusals.push(request) &&
        refusal("Invalid `signature` in `thinking` block. The block is bound to a different conversation")
      );
    const step = steps[request.messages.filter(({ role }) => role === "assistant").length];
    return events([thinking("Hmm.", pastOf(request, Infinity)), step]);
  }, modelId);
  const thoughts = () =>
    fake.requests
      .at(-1)
      .messages.flatMap(({ content }) => content)
      .filter(({ type }) => type === "thinking");
  return { ...fake, refusals, thoughts };
}

const lookUp = tool({
  inputSchema: z.looseObject({}),
  execute: () => ({ zebra: [{ long_name: 1, b: 2 }], a: "\u0000" }),
});
const STEPS = [
  toolUse("lookUp", { zebra: 1, a: { yy: 1, x: 2 } }),
  toolUse("refund", { order: "A" }),
  text("Refunded."),
];

describe.concurrent.each(PLATFORMS)("on %s, a model that binds its thinking", (name) => {
  async function waiting(start) {
    const fake = strictClaude(STEPS);
    const refund = recorded({ needsApproval: true });
    const world = await start({ agent: { model: fake.model, tools: { lookUp, refund: refund.tool } } });
    const sent = world[name].mention("Refund this", {
      files: [{ name: "shot.png", mimeType: "image/png", data: png(100) }],
    });
    await world.ask(sent);
    const approve = () => world.ask(world[name].click(openCards(world[name], sent)[0], "Approve", AS_APPROVER[name]));
    return { ...fake, world, sent, approve, runs: refund.runs };
  }

  test("gets the same screenshot and JSON again after an approval", async ({ start }) => {
    const { world, sent, approve, refusals, thoughts, runs } = await waiting(start);
    world[name].expireFiles?.();
    await approve();
    expect([world.texts(sent).at(-1), runs.length, refusals, thoughts().length]).toEqual(["Refunded.", 1, [], 2]);
  });

  test("goes on without its thinking when the screenshot is gone", async ({ start }) => {
    const { world, sent, approve, thoughts, runs } = await waiting(start);
    world[name].disturb((call) => (/url_private|attachments|cdn/i.test(call.name) ? { status: 404 } : undefined));
    await approve();
    expect([world.texts(sent).at(-1), runs.length, thoughts()]).toEqual(["Refunded.", 1, []]);
  });
});

test("its thinking is dropped beforehand when the tools change", async ({ start }) => {
  const fake = strictClaude([STEPS[0], text("Done.")]);
  const prepareStep = ({ stepNumber }) => ({ activeTools: stepNumber ? ["lookUp"] : undefined });
  const world = await start({ agent: { model: fake.model, tools: { lookUp, refund: recorded().tool }, prepareStep } });
  expect(await world.ask(world.slack.mention("Hi"))).toEqual(["Done."]);
  expect([fake.refusals, fake.thoughts()]).toEqual([[], []]);
});

test("any JSON gets its order of keys back", async () => {
  const sorted = (value) =>
    Array.isArray(value)
      ? value.map(sorted)
      : value && typeof value === "object"
        ? Object.fromEntries(
            Object.keys(value)
              .sort()
              .map((key) => [key, sorted(value[key])]),
          )
        : value;
  function keepsOrder(value) {
    expect(JSON.stringify(inKeyOrder(sorted(value), keyOrderOf(value)))).toBe(JSON.stringify(value));
  }
  await fc.assert(fc.property(fc.jsonValue(), keepsOrder), { seed: 1, numRuns: 300 });
});

describe.concurrent("long thinking", () => {
  const env = { MODEL_TIMEOUT_MS: "400" };
  async function* pinging(count) {
    const [first, ...rest] = events([text("Here it is.")]);
    yield first;
    for (let sent = 0; sent < count; sent++) yield await sleep(50).then(() => ({ type: "ping" }));
    yield* rest;
  }

  test("with nothing but pings is one call", async ({ start }) => {
    const { model, requests } = claude(() => pinging(24));
    const world = await start({ agent: { model }, env });
    expect([await world.ask(world.slack.dm("Think")), requests.length]).toEqual([["Here it is."], 1]);
  });

  test("in an open block of reasoning is one call", async ({ start }) => {
    const model = modelOf("m", async function* () {
      yield { type: "reasoning-start", id: "r" };
      await sleep(1200);
      yield* [{ type: "reasoning-end", id: "r" }, says("Here it is."), ends(1, 1)];
    });
    const world = await start({ agent: { model }, env });
    expect([await world.ask(world.slack.dm("Think")), model.calls.length]).toEqual([["Here it is."], 1]);
  });

  test("that never ends gives a reason", async ({ start }) => {
    const world = await start({
      agent: { model: claude(() => pinging(Infinity)).model, maxRetries: 0 },
      env: { ...env, MAX_WAIT_MS: "0" },
    });
    expect(await world.ask(world.slack.dm("Think"))).toEqual([expect.stringMatching(/^Sorry/)]);
  });
});
