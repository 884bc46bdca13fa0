import { describe, expect } from "vitest";
import { building, PUBLIC, posting } from "../support/jobs.ts";
import { AS_APPROVER, calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, test, until } from "../support/world.ts";

const REFUND = calls("refund", { order: "A" });
const never = () => new Promise(() => {});

async function restart(world) {
  await world.instance.kill();
  await world.start();
  await world.idle();
}

describe.concurrent.each(PLATFORMS)("%s: a kill around an approved tool", (name) => {
  async function approved(start, result, prepare = () => {}) {
    const refund = recorded({ needsApproval: true }, result);
    const world = await start({ agent: { tools: { refund: refund.tool } } });
    world.model.script = callThenReport(REFUND);
    const sent = world[name].mention("call it");
    await world.ask(sent);
    prepare(world);
    await world.send(world[name].click(openCards(world[name], sent)[0], "Approve", AS_APPROVER[name]));
    return { world, sent, runs: refund.runs };
  }

  test("before it starts: it runs once", async ({ start }) => {
    const cutOff = (world) => world.instance.disturbStores((_, method) => (method === "save" ? "down" : undefined));
    const { world, sent, runs } = await approved(start, undefined, cutOff);
    await until(() => world.logs.some(({ message }) => message === "A checkpoint was not stored"));
    expect(runs).toEqual([]);
    await restart(world);
    expect(runs).toHaveLength(1);
    expect(world.texts(sent).at(-1)).toContain("Result: refunded A");
    expect(openCards(world[name], sent)).toEqual([]);
  });

  test("while it runs: the model and the person are told that the outcome is unknown", async ({ start }) => {
    const { world, sent, runs } = await approved(start, never);
    await until(() => runs.length);
    await restart(world);
    expect(runs).toHaveLength(1);
    expect(world.texts(sent).at(-1)).toMatch(
      /whether it took effect is not known[\s\S]*not known whether refund took effect/,
    );
  });

  test("after it ran: its result is used", async ({ start }) => {
    const stall = (world) => {
      const { script } = world.model;
      world.model.script = (call, index) => (index === 1 ? { hangAfterChunks: 0 } : script(call));
    };
    const { world, sent, runs } = await approved(start, undefined, stall);
    await until(() => world.model.calls.length === 2);
    await restart(world);
    expect(runs).toHaveLength(1);
    expect(
      world
        .texts(sent)
        .join()
        .match(/Result: refunded A/g),
    ).toHaveLength(1);
  });
});

describe.concurrent("a kill during a tool that needs no approval", () => {
  async function killedDuring(start, options, script) {
    const refund = recorded(options, () => (refund.runs.length === 1 ? never() : "again"));
    const world = await start({ agent: { tools: { refund: refund.tool } } });
    world.model.script = script;
    const sent = world.slack.mention("call it");
    await world.send(sent);
    await until(() => refund.runs.length);
    await restart(world);
    return { world, sent, runs: refund.runs };
  }

  test("a model that tries it again needs an approval", async ({ start }) => {
    const { world, sent, runs } = await killedDuring(start, {}, REFUND);
    expect(runs).toHaveLength(1);
    expect(openCards(world.slack, sent)).toMatchObject([
      { text: expect.stringContaining("may have taken effect already") },
    ]);
  });

  test("a read-only one runs again, under the same key", async ({ start }) => {
    const { world, sent, runs } = await killedDuring(start, { metadata: { readOnly: true } }, callThenReport(REFUND));
    expect(runs.map(({ context }) => context.idempotencyKey)).toEqual(Array(2).fill(runs[0].context.idempotencyKey));
    expect(world.texts(sent).at(-1)).toBe("✓ refund\n\nResult: again");
  });
});

test.concurrent("a job whose tool was cut off by a kill still gets its result", async ({ start }) => {
  const build = building({}, never);
  const world = await start({ agent: { tools: { build: build.tool } }, env: PUBLIC });
  world.model.script = callThenReport(calls("build", { order: "A" }));
  const sent = world.discord.mention("call it");
  await world.send(sent);
  await until(() => build.urls.length);
  await world.instance.kill();
  await world.start();
  expect((await world.post(posting(build.urls[0], "passed"))).status).toBe(202);
  await world.idle();
  expect([world.texts(sent), build.runs.length]).toEqual([[expect.stringContaining("has come"), "Result: passed"], 1]);
});
