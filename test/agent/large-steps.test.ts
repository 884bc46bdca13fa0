import { tool } from "ai";
import { expect } from "vitest";
import * as z from "zod";
import { sleep } from "../../lib/support/time.ts";
import { calls, recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";

test("a step of 120 calls runs 50 at once", async ({ start }) => {
  let [running, most] = [0, 0];
  const look = recorded({ metadata: { readOnly: true } }, async () => {
    most = Math.max(most, ++running);
    await sleep(200);
    running--;
  });
  const world = await start({ agent: { tools: { look: look.tool } }, adapter: { toolDisplay: "hidden" } });
  world.model.script = (_, index) => (index ? { text: "Done." } : calls("look", ...Array(120).fill({ order: "A" })));
  expect(await world.ask(world.slack.dm("Look"))).toEqual(["Done."]);
  expect([look.runs.length, most]).toEqual([120, 50]);
});

test("an approval's input that is nested 1,000 deep takes two messages, and is whole", async ({ start }) => {
  const deep = `${"[".repeat(1000)}1${"]".repeat(1000)}`;
  const act = tool({ inputSchema: z.object({ plan: z.unknown() }), needsApproval: true, execute: () => "" });
  const world = await start({ agent: { tools: { act } } });
  world.model.script = calls("act", { plan: JSON.parse(deep) });
  expect(await world.ask(world.slack.dm("Act"))).toEqual([
    expect.stringContaining(deep),
    expect.stringContaining("Run act?"),
  ]);
});
