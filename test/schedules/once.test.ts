import { sql } from "drizzle-orm";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, vi } from "vitest";
import { addressOf, addSchedule } from "../../lib/schedules/make.ts";
import { readWhen } from "../../lib/schedules/when.ts";
import { PLATFORMS, test, until, words } from "../support/world.ts";
import { ADMIN, admin, fire, listed, makeDue, SCHEDULING, schedule, wakeUp } from "./support.ts";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

async function hourly(world, name, what = { text: "Stand up" }) {
  const target = { adapter: name, channelId: world[name].channelId, when: "0 * 1 7 *", timeZone: "Europe/Berlin" };
  expect(await admin(world, "POST", "/schedules", { ...target, ...what })).toMatchObject({ status: 201 });
  return () => world[name].botMessages(world[name].channelId).map(({ text }) => text);
}

describe.concurrent.for(PLATFORMS)("%s", (name) => {
  test("each occurrence is shown once by three instances, also when Redis is emptied", async ({ start }) => {
    const world = await start({ env: ADMIN });
    await Promise.all([world.start(), world.start()]);
    const shown = await hourly(world, name);
    for (let count = 1; count <= 3; count++) {
      await fire(world, 0, world.instances);
      await world.emptyRedis();
      await wakeUp(world, world.instances);
      expect(shown()).toEqual(Array(count).fill("Stand up"));
    }
    expect(world.model.calls).toEqual([]);
  });

  test("an instance that dies in an occurrence leaves one answer, the earlier ones and the next", async ({ start }) => {
    const world = await start({ env: ADMIN });
    const shown = await hourly(world, name, { prompt: "Report" });
    const scripts = [{ text: "First" }, { text: words(40), hangAfterChunks: 3 }, { text: "Second" }];
    world.model.script = (_, index) => scripts[index];
    await fire(world);
    await makeDue(world);
    await world.start();
    await until(() => shown().length === 2);
    await world.close();
    await world.emptyRedis();
    await world.start();
    await world.idle();
    expect(shown()).toEqual(["First", "Second"]);
    const waiting = sql`select from threadline.messages where turn_id is null and key like ${`${world.id}/%`}`;
    expect(await world.rows(waiting)).toHaveLength(1);
  });

  test("after a year's outage it fires once, and goes on from now", async ({ start }) => {
    const world = await start({ env: ADMIN });
    const shown = await hourly(world, name);
    await fire(world, 366 * DAY_MS);
    await wakeUp(world);
    expect(shown()).toEqual(["Stand up"]);
    expect(Date.parse((await listed(world))[0].nextAt)).toBeGreaterThan(Date.now());
  });
});

test("a schedule stops after three occurrences in a row that could not be shown, and says so", async ({ start }) => {
  const world = await start({ env: SCHEDULING });
  const asked = world.slack.dm("Remind me");
  await schedule(world, asked, { action: "remind", when: "0 9 1 7 *", text: "Water" });
  for (const isKicked of [true, true, false, true, true, true]) {
    expect(await listed(world)).toMatchObject([{ stoppedFor: null }]);
    world.slack.disturb((call) => (isKicked && call.name.startsWith("chat.") ? { error: "is_archived" } : undefined));
    await fire(world);
  }
  world.slack.disturb();
  expect(await listed(world)).toMatchObject([{ nextAt: null, stoppedFor: "undeliverable" }]);
  expect(await world.instance.bot.store.openLanes(5)).toEqual([]);
  expect((await world.ask(world.slack.dm("schedules"))).at(-1)).toContain(
    "Stopped, as the bot could not post here: Water",
  );
});

const CLOCK_CHANGES = [
  ["Europe/Berlin", "2037-03-29"],
  ["Europe/Berlin", "2037-10-25"],
  ["America/New_York", "2037-03-08"],
  ["America/New_York", "2037-11-01"],
  ["Australia/Lord_Howe", "2037-04-05"],
  ["Australia/Lord_Howe", "2037-10-04"],
  ["America/Havana", "2037-03-08"],
  ["America/Havana", "2037-11-01"],
];

test("a daily time fires once on each local day, whatever the clocks do", async ({ start }) => {
  const world = await start();
  const bot = world.instance.bot;
  const channel = bot.platforms.get("slack");
  const address = await addressOf(channel, { channelId: world.slack.channelId });
  const outgoing = { platform: channel, address, author: { userId: "U1" }, text: "Daily" };
  const realNow = Date.now;
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  const attempt = fc.record({
    afterMs: fc.nat(3 * HOUR_MS),
    skewMs: fc.integer({ min: -2 * DAY_MS, max: 2 * DAY_MS }),
  });
  const days = fc.array(fc.array(attempt, { minLength: 1, maxLength: 3 }), { minLength: 4, maxLength: 4 });

  const property = fc.asyncProperty(
    fc.constantFrom(...CLOCK_CHANGES),
    fc.nat(3),
    fc.constantFrom(0, 15, 30, 59),
    days,
    async ([timeZone, change], hour, minute, attemptsByDay) => {
      const timing = readWhen(`${minute} ${hour} * * *`, timeZone, Date.parse(change) - 2 * DAY_MS, 1);
      const { schedule } = await addSchedule({ ...bot, store: bot.schedules.store }, outgoing, timing, {
        owner: "o",
        most: 100,
        key: crypto.randomUUID(),
      });
      const scheduleId = String(schedule.id);
      const fired = [];
      for (const attempts of attemptsByDay) {
        const taken = await world.rows(sql`delete from threadline.messages
          where turn_id is null and details->'proactive'->>'scheduleId' = ${scheduleId} returning details`);
        expect(taken).toHaveLength(1);
        const [{ details }] = taken;
        fired.push(details.sentAt);
        for (const { afterMs, skewMs } of attempts) {
          const turn = { reference: "", startedAt: details.sentAt, ageMs: afterMs };
          clock.mockImplementation(() => realNow() + skewMs);
          const claim = { turn, conversation: { adapter: "slack" }, messages: [details] };
          await bot.schedules.around(claim, { waitUntil() {} }, async () => {});
          clock.mockImplementation(realNow);
        }
      }
      const local = fired.map((at) => new Date(at).toLocaleString("sv", { timeZone }).split(" "));
      const dates = local.map(([date]) => Date.parse(date));
      expect(dates.map((date) => (date - dates[0]) / DAY_MS)).toEqual([0, 1, 2, 3]);
      expect(dates).toContain(Date.parse(change));
      for (const [date, time] of local) {
        const lateMinutes = 60 * (time.slice(0, 2) - hour) + (time.slice(3, 5) - minute);
        expect(lateMinutes).toBeGreaterThanOrEqual(0);
        expect(lateMinutes).toBeLessThanOrEqual(date === change ? 60 : 0);
      }
    },
  );
  await fc.assert(property, { seed: 9, numRuns: 60 });
});
