import { expect, test } from "vitest";
import { run } from "../support/server-process.ts";
import { runSeeds } from "./pool.ts";
import { ANSWERED, LEAST_SEEDS, missedThresholds, NOT_OWED } from "./thresholds.ts";

const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

const simulate = (...args: string[]) =>
  run(process.execPath, ["test/simulation/main.ts", "--workers", "1", ...args], { maxBuffer: Infinity }).catch(
    (failure) => failure,
  );

test.concurrent("a seed gives the same trace whatever ran before it", async () => {
  async function tracesOf(seeds: number[]) {
    const traces = {};
    await runSeeds(seeds, {}, ({ seed, trace }) => Object.assign(traces, { [seed]: trace }));
    return traces;
  }
  const traces = await tracesOf(range(30));
  expect(new Set(Object.values(traces)).size).toBe(30);
  expect(await tracesOf(range(30).reverse())).toEqual(traces);
});

test.concurrent.for([
  ["fence", /failed\. (repeated|broken|lost|side effect)/],
  ["unique-key", /failed\. repeated/],
  ["lost-post-check", /failed\. (repeated|broken|stuck)/],
  ["own-message-check", /failed\. touched/],
  ["forgetting", /failed\. remembered/],
  ["early-changes", /failed\. (overtaken|remembered)/],
  ["started-tool-record", /failed\. side effect/],
  ["spent-address-check", /failed\. (repeated: the job|stuck: a job)/],
  ["event-key", /failed\. repeated/],
  ["correction-check", /failed\. uncorrected/],
])("it fails without the %s", async ([without, problem]) => {
  const from = (seed: number) => simulate("--without", without, "--bail", "--from", String(seed));
  const first = await from(1);
  // Which seed fails first, and how, changes with the code.
  const { code, stdout } = problem.test(first.stdout)
    ? first
    : await from(Number(/Seed (\d+) failed/.exec(first.stdout)[1]) + 1);
  expect(stdout).toMatch(problem);
  expect(stdout).toMatch(/\n\d+ passed, 1 failed\n$/);
  expect(code).toBe(1);
});

test.concurrent("a bot that only gives reasons passes each seed, and fails the run", async () => {
  const { code, stdout } = await simulate("--without", "model", "--seeds", String(LEAST_SEEDS));
  expect(stdout).toMatch(/ 0 failed\nThe run failed\. Fewer than 75% of the questions were answered\./);
  expect(code).toBe(1);
});

test.for([
  [{ answered: 75, notOwed: 11, limits: 4 }, []],
  [{ answered: 74 }, ["Fewer than 75%"]],
  [{ notOwed: 12 }, ["More than 11%"]],
  [{ limits: 5 }, ["more than 4 times"]],
  [{ answered: 0, seeds: LEAST_SEEDS - 1 }, []],
])("of 100 questions, %j misses %j", ([{ answered = 85, notOwed = 0, limits = 0, seeds = LEAST_SEEDS }, missed]) => {
  const outcomes = new Map([
    [ANSWERED, answered],
    [NOT_OWED, notOwed],
    ["given a reason", 100 - answered - notOwed],
  ]);
  expect(missedThresholds(seeds, outcomes, new Map([["a limit", limits]]))).toEqual(
    missed.map((text) => expect.stringContaining(text)),
  );
});

test.for([
  ["--seeds", "0"],
  ["--from", "x"],
  ["--without", "care"],
])("%s %s is refused", async (args) => {
  expect(await simulate(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("--bail") });
});
