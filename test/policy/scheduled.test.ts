import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { fire, listed, SCHEDULING, schedule } from "../schedules/support.ts";
import { ROLE } from "../support/tools.ts";
import { PLATFORMS, test } from "../support/world.ts";
import { admin, usedOf } from "./support.ts";

const daily = (action) => ({ action, when: "0 9 * * *", timeZone: "UTC", text: "Open tickets" });

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("a scheduled prompt counts against its author", async ({ start }) => {
    const world = await start({ env: { ...SCHEDULING, USER_MESSAGES_PER_DAY: "2" } });
    await schedule(world, world[name].mention("Daily"), daily("task"));
    const before = await usedOf(world, "user/tokens");
    for (let twice = 0; twice < 2; twice++) await fire(world);
    expect(await world.statuses()).toEqual(["waiting", "answered", "answered", "refused"]);
    expect(await usedOf(world, "user/tokens")).toBeGreaterThan(before);
  });

  test("a post passes a limit, a pause and a denial", async ({ start }) => {
    const world = await start({ env: { ...SCHEDULING, USER_MESSAGES_PER_DAY: "1" } });
    const asked = world[name].mention("Daily");
    await schedule(world, asked, daily("remind"));
    await world.instance.kill();
    await world.start({ access: { deny: { users: [world[name].userId] } } });
    await admin(world, "PUT", "/pauses/turns");
    await fire(world);
    expect(world.texts(asked).at(-1)).toContain("Open tickets");
  });
});

test("a scheduled prompt ends with its author's role", async ({ start }) => {
  const world = await start({ env: { ...SCHEDULING, ALLOW_ROLES: ROLE.discord } });
  const { discord } = world;
  await schedule(world, discord.mention("Daily", { roles: [ROLE.discord] }), daily("task"), { roles: [ROLE.discord] });
  discord.join(discord.userId, { roles: [] });
  await fire(world);
  expect(await world.statuses()).toEqual(["waiting", "answered", "refused"]);
});

test.for([
  ["a pause", {}, null],
  ["a spent limit", { limits: { user: { messagesPerMinute: 1 } } }, null],
  ["a spent budget", { limits: { user: { tokensPerDay: 1 } } }, null],
  ["a denial", { access: { deny: { users: ["*"] } } }, "refused"],
])("after nine failures, %s leaves a schedule as it should", async ([cause, options, stoppedFor], { start }) => {
  const world = await start({ env: SCHEDULING });
  await schedule(world, world.slack.mention("Daily"), daily("task"));
  await world.rows(sql`update threadline.schedules set failures = 9 where bot = ${world.id}`);
  await world.instance.kill();
  await world.start(options);
  if (cause === "a pause") await admin(world, "PUT", "/pauses/turns");
  await fire(world);
  expect(await world.statuses()).toEqual(["waiting", "answered", "refused"]);
  expect(await listed(world)).toMatchObject([{ stoppedFor }]);
});
