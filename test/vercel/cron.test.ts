import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { askCronToSweep, hasPerMinuteCron, runCron } from "../../lib/hosts/cron.ts";

const MINUTE_MS = 60_000;

let [values, isRedisDown, sweeps] = [];

const redis = (command) => async (name, value) => {
  if (isRedisDown) throw new Error("Redis is down");
  return command(name, value);
};
const bot = {
  async pruneIfDue() {},
  coordinator: { read: redis((name) => values.get(name)), write: redis((name, value) => values.set(name, value)) },
  wake: async () => void sweeps++,
};

/** Runs the cron after each of the gaps, and returns which runs asked Postgres. */
async function runsAfter(gapsMs, schedule) {
  const asked = [];
  for (const gapMs of gapsMs) {
    vi.advanceTimersByTime(gapMs);
    sweeps = 0;
    await runCron(bot, { waitUntil() {} }, schedule);
    asked.push(sweeps);
  }
  return asked;
}
const minutes = (count) => runsAfter(Array(count).fill(MINUTE_MS));

beforeEach(() => {
  vi.useFakeTimers();
  [values, isRedisDown] = [new Map(), false];
});
afterEach(() => void vi.useRealTimers());

test("an idle day wakes Postgres twice an hour", async () => {
  expect((await minutes(1440)).filter(Boolean)).toHaveLength(48);
});

test("runs sweep until one has done so after the time that was asked for", async () => {
  await minutes(1);
  await askCronToSweep(bot, Date.now() + 1.5 * MINUTE_MS);
  expect(await minutes(4)).toEqual([1, 1, 0, 0]);
});

test("Postgres sleeps until the earliest of the distant times", async () => {
  await minutes(1);
  for (const after of [9, 4.5, 600]) await askCronToSweep(bot, Date.now() + after * MINUTE_MS);
  expect(await minutes(6)).toEqual([0, 0, 0, 0, 1, 0]);
});

test("a run sweeps when Redis was emptied, is down, or was down", async () => {
  await minutes(1);
  values.clear();
  expect(await minutes(2)).toEqual([1, 0]);
  isRedisDown = true;
  expect(await askCronToSweep(bot, Date.now())).toBe(false);
  expect(await minutes(1)).toEqual([1]);
  isRedisDown = false;
  expect(await minutes(2)).toEqual([1, 0]);
});

test.for([
  ["Vercel's, at its first run", [0], "* * * * *", true],
  ["another scheduler's, at its second run", [0, MINUTE_MS], undefined, true],
  ["the daily one, delivered twice", [0, 1440 * MINUTE_MS, 2000], "0 4 * * *", false],
  ["one that runs every five minutes", [0, 5 * MINUTE_MS], "*/5 * * * *", false],
])("a per-minute cron is told from others: %s", async ([, gapsMs, schedule, isPerMinute]) => {
  await runsAfter(gapsMs, schedule);
  expect(await hasPerMinuteCron(bot)).toBe(isPerMinute);
  vi.advanceTimersByTime(3 * MINUTE_MS);
  expect(await hasPerMinuteCron(bot)).toBe(false);
});
