import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { runSeeds } from "./pool.ts";

const WITHIN_MS = 300_000;
const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

const simulate = (...args: string[]) =>
  spawnSync(process.execPath, ["test/simulation/main.ts", "--workers", "1", ...args], { encoding: "utf8" });

test("a seed gives the same trace whatever ran before it", { timeout: WITHIN_MS }, async () => {
  async function tracesOf(seeds: number[]) {
    const traces = {};
    await runSeeds(seeds, {}, ({ seed, trace }) => Object.assign(traces, { [seed]: trace }));
    return traces;
  }
  const traces = await tracesOf(range(30));
  expect(new Set(Object.values(traces)).size).toBe(30);
  expect(await tracesOf(range(30).reverse())).toEqual(traces);
});

test.for([
  ["fence", /failed\. (repeated|broken|lost|side effect)/],
  ["unique-key", /failed\. repeated/],
  ["lost-post-check", /failed\. (repeated|broken|stuck)/],
  ["own-message-check", /failed\. touched/],
  ["started-tool-record", /failed\. side effect/],
])("it fails without the %s", { timeout: WITHIN_MS }, ([without, problem]) => {
  const from = (seed: number) => simulate("--without", without, "--bail", "--from", String(seed));
  const first = from(1);
  // Which seed fails first, and how, changes with the code.
  const { status, stdout } = problem.test(first.stdout)
    ? first
    : from(Number(/Seed (\d+) failed/.exec(first.stdout)[1]) + 1);
  expect(stdout).toMatch(problem);
  expect(stdout).toMatch(/\n\d+ passed, 1 failed\n$/);
  expect(status).toBe(1);
});

test.for([
  ["--seeds", "0"],
  ["--from", "x"],
  ["--without", "care"],
])("%s %s is refused", (args) => {
  expect(simulate(...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("--bail") });
});
