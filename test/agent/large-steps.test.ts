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

const nested = (depth) => JSON.parse(`${"[".repeat(depth)}1${"]".repeat(depth)}`);

test.for([
  ["50 deep", nested(49), true],
  ["51 deep", nested(50), false],
  ["1,000 deep", nested(1000), false],
  ["of 40,000 characters", "x".repeat(39_989), true],
  ["of 40,001 characters", "x".repeat(39_990), false],
])("an approval's input %s is shown whole, or refused", async ([, plan, isShown], { start }) => {
  const act = tool({ inputSchema: z.object({ plan: z.unknown() }), needsApproval: true, execute: () => "" });
  const world = await start({ agent: { tools: { act } }, adapter: { toolDisplay: "hidden" } });
  world.model.script = (_, index) => (index ? { text: "Too large." } : calls("act", { plan }));
  const sent = world.slack.dm("Act");
  const texts = await world.ask(sent);
  expect(texts.length).toBeLessThan(7);
  expect(texts.at(-1)).toContain(isShown ? "Run act?" : "Too large.");
  if (isShown) expect(texts.join("").replace(/```(json)?|\s/g, "")).toContain(JSON.stringify(plan));
  else expect(world.lastPrompt()).toContain("at most 40000 characters of input, 50 levels deep");

  // No depth keeps its message from being forgotten.
  expect(await world.send(world.slack.remove(sent))).toEqual([200]);
  await world.idle();
});
