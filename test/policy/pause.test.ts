import { describe, expect } from "vitest";
import { AS_APPROVER, BUILT_IN, calls, callThenReport, offered, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";
import { ADMIN_TOKEN, admin, holdsOf, turnsOf } from "./support.ts";

const PAUSED = expect.stringContaining("has been paused");

async function withTools(start, options = {}) {
  const refund = recorded(options);
  const world = await start({
    env: { ADMIN_TOKEN },
    agent: { tools: { refund: refund.tool, other: recorded().tool } },
  });
  world.model.script = callThenReport(calls("refund", { order: "A" }));
  return { world, runs: refund.runs };
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("a pause reaches every instance at once, and each person gets a visible reason", async ({ start }) => {
    const world = await start({ env: { ADMIN_TOKEN } });
    const platform = world[name];
    const first = world.instance;
    await world.start();
    expect(await admin(world, "PUT", "/pauses/turns", first)).toEqual({ status: 200, turns: true, tools: [] });
    for (const way of ["mention", "dm", "command"]) expect(await world.ask(platform[way]("Hi"))).toContainEqual(PAUSED);
    expect([world.model.calls, await holdsOf(world)]).toEqual([[], []]);
    expect((await turnsOf(world))[0]).toEqual({ status: "refused", reason: expect.stringContaining("paused") });

    expect((await admin(world, "DELETE", "/pauses/turns", first)).turns).toBe(false);
    await world.ask(platform.dm("Again"));
    expect(world.model.calls).toHaveLength(1);
  });

  test("a click during a pause leaves its request open", async ({ start }) => {
    const { world, runs } = await withTools(start, { needsApproval: true });
    const platform = world[name];
    const sent = platform.mention("Please call it");
    await world.ask(sent);
    const approve = () => world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
    await admin(world, "PUT", "/pauses/turns");
    await approve();
    expect([runs, platform.whispers(platform.userId)]).toEqual([[], [PAUSED]]);
    await admin(world, "DELETE", "/pauses/turns");
    await approve();
    expect(runs).toHaveLength(1);
  });

  test("a paused tool does not run, even if its approval was open", async ({ start }) => {
    const { world, runs } = await withTools(start, { needsApproval: true });
    const platform = world[name];
    const sent = platform.mention("Please call it");
    await world.ask(sent);
    await admin(world, "PUT", "/pauses/tools/refund");
    await world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
    expect([runs, world.texts(sent).at(-1)]).toEqual([[], expect.stringContaining("paused this tool")]);
  });
});

test("a paused tool is not offered until its pause ends", async ({ start }) => {
  const { world } = await withTools(start);
  for (let twice = 0; twice < 2; twice++)
    expect((await admin(world, "PUT", "/pauses/tools/ref*")).tools).toEqual(["ref*"]);
  await world.ask(world.slack.dm("Hi"));
  expect(offered(world)).toEqual(["other", "ask_user", ...BUILT_IN]);
  await admin(world, "DELETE", "/pauses/tools/ref*");
  await world.ask(world.slack.dm("Hi"));
  expect(offered(world)).toContain("refund");
  expect(await admin(world, "GET", "/pauses")).toEqual({ status: 200, turns: false, tools: [] });
  expect((await admin(world, "PUT", "/pauses/tools/a%00b")).status).toBe(400);
});

test.for(["tools/refund", "turns"])("a pause of %s reaches a run that is under way", async (what, { start }) => {
  const { world, runs } = await withTools(start);
  const { script, go } = pausing("Let me see.", 1);
  world.model.script = callThenReport({ ...calls("refund", { order: "A" }), ...script });
  const sent = world.discord.dm("Please call it");
  await world.send(sent);
  await until(() => world.model.calls.length);
  await admin(world, "PUT", `/pauses/${what}`);
  go();
  await world.idle();
  expect([runs, world.texts(sent).at(-1)]).toEqual([[], expect.stringContaining("paused")]);
  expect(world.model.calls).toHaveLength(what === "turns" ? 1 : 2);
});
