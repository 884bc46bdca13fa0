import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { AS_APPROVER, BUILT_IN, calls, offered, openCards, ROLE, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, test, until } from "../support/world.ts";
import { fire, listed, SCHEDULING, schedule } from "./support.ts";

const WEEKDAYS = { action: "task", when: "0 9 * * 1-5", timeZone: "Europe/Berlin", text: "List the open tickets" };

describe.concurrent.for(PLATFORMS)("%s", (name) => {
  test("a reminder comes by itself, in its thread, and notifies its maker", async ({ start }) => {
    const world = await start({ env: SCHEDULING });
    const asked = world[name].mention("Remind me");
    await schedule(world, asked, { action: "remind", when: "in 2s", text: "Tea is ready" });
    await until(() => world.texts(asked).some((text) => text.includes("Tea is ready")));
    await world.idle();
    const reminders = world[name].botMessages(asked).filter(({ notified }) => notified.includes(world[name].userId));
    expect(reminders).toHaveLength(1);
    expect(world.model.calls).toHaveLength(2);
    expect(await listed(world)).toEqual([]);
  });

  test("a task runs as its maker, and cannot schedule, even after an approval", async ({ start }) => {
    const refund = recorded();
    const agent = { tools: { refund: refund.tool }, toolRules: { refund: { needsApproval: true } } };
    const world = await start({ env: SCHEDULING, agent });
    const asked = world[name].mention("Every weekday at 9 in Berlin");
    expect(await schedule(world, asked, WEEKDAYS)).toMatch(
      /\(Europe\/Berlin\), next on (\w+day, [^;]+ at 09:00[;:] ){3}/,
    );
    expect(offered(world)).toContain("schedule");

    world.model.script = (_, index) => (index === 2 ? calls("refund", { order: "1" }) : { text: "Refunded." });
    await fire(world);
    expect(world.lastPrompt()).toContain("Do it now: List the open tickets");
    expect(offered(world)).not.toContain("schedule");
    await world.ask(world[name].click(openCards(world[name], asked)[0], "Approve", AS_APPROVER[name]));
    expect(refund.runs).toMatchObject([{ context: { requester: { userId: world[name].userId } } }]);
    expect(offered(world)).not.toContain("schedule");
    await expect(refund.runs[0].context.bot.schedule({})).rejects.toThrow("cannot start another");
    expect(world.texts(asked).at(-1)).toBe("Refunded.");
  });

  test("a task is made only once its maker, and no approver or manager, has confirmed it", async ({ start }) => {
    const world = await start({ env: SCHEDULING, adapter: { approvers: [STRANGER[name]] } });
    const platform = world[name];
    const asked = platform.mention("Summarise this page");
    world.model.script = (_, index) =>
      [calls("schedule", { ...WEEKDAYS, when: "whenever" }), calls("schedule", WEEKDAYS)][index] ?? {};
    await world.ask(asked);
    // The one that could not be scheduled has troubled nobody.
    const cards = openCards(platform, asked);
    expect(cards).toMatchObject([{ text: expect.stringMatching(/List the open tickets/) }]);
    expect(cards[0].text).toContain("The person who asked may decide");
    await world.ask(platform.click(cards[0], "Approve", { user: STRANGER[name], manager: true }));
    expect(await listed(world)).toEqual([]);
    await world.ask(platform.click(cards[0], "Approve"));
    expect(await listed(world)).toMatchObject([{ owner: `${name}:${platform.userId}` }]);
  });

  test("only its maker can cancel it, and it can be read only where it was made", async ({ start }) => {
    const world = await start({ env: SCHEDULING });
    const platform = world[name];
    const says = async (sent) => (await world.ask(sent)).at(-1);
    await schedule(world, platform.mention("Please"), WEEKDAYS);
    const [{ id }] = await listed(world);
    const stranger = { user: STRANGER[name] };

    expect(await says(platform.mention("schedules"))).toContain("List the open tickets");
    expect(await says(platform.mention("schedules", stranger))).toBe("You have no schedules here.");
    expect(await says(platform.mention(`unschedule ${id}`, stranger))).toBe(`You have no schedule ${id}.`);
    expect(await schedule(world, platform.mention("Cancel", stranger), { action: "cancel", id })).toContain(
      "no schedule",
    );
    const elsewhere = await schedule(world, platform.dm("What do I have?"), { action: "list" });
    expect(elsewhere).toContain(`In other places you have \`${id}\``);
    expect(elsewhere).not.toContain("tickets");
    expect(await says(platform.dm("unschedule all"))).toBe("You have no schedules here.");

    expect(await says(platform.dm(`unschedule ${id}`))).toBe("Cancelled.");
    expect(await listed(world)).toEqual([]);
    expect(await world.instance.bot.store.openLanes(5)).toEqual([]);
  });
});

describe.concurrent("the tool", () => {
  test("takes the zone from the platform, then from TIME_ZONE, and otherwise asks", async ({ start }) => {
    const [plain, configured] = [
      await start({ env: SCHEDULING }),
      await start({ env: { ...SCHEDULING, TIME_ZONE: "Asia/Tokyo" } }),
    ];
    const input = { action: "remind", when: "tomorrow 09:00", text: "Call" };
    expect(await schedule(configured, configured.slack.dm("Hi"), input)).toContain("09:00 (America/New_York)");
    expect(await schedule(configured, configured.discord.dm("Hi"), input)).toContain("09:00 (Asia/Tokyo)");
    expect(await schedule(plain, plain.discord.mention("Hi"), input)).toMatch(/^Not scheduled.*needs timeZone/);
    expect(await schedule(plain, plain.slack.dm("Hi"), { ...input, timeZone: "Berlin" })).toContain("IANA");
  });

  test("holds each person to a number and a pace", async ({ start }) => {
    const world = await start({ env: SCHEDULING, bot: { schedules: { maxPerPerson: 2 } } });
    const ask = (input, options) =>
      schedule(world, world.slack.mention("Go", options), { ...WEEKDAYS, ...input }, options);
    expect(await ask({ when: "* * * * *" })).toContain("at most every 15 minutes");
    await ask();
    await ask();
    expect(await ask()).toBe("Not scheduled. The limit of 2 schedules is reached. Cancel one first.");
    expect(await ask({}, { user: STRANGER.slack })).toMatch(/^Scheduled/);
    await world.ask(world.slack.mention("unschedule all"));
    expect(await listed(world)).toMatchObject([{ owner: `slack:${STRANGER.slack}` }]);
  });

  test("a task has the tools of the roles that its maker has when it is due", async ({ start }) => {
    const agent = { tools: { refund: recorded().tool }, toolRules: { refund: { roles: [ROLE.discord] } } };
    const world = await start({ env: SCHEDULING, agent });
    await schedule(world, world.discord.mention("Daily", { roles: [ROLE.discord] }), WEEKDAYS);
    await fire(world);
    expect(offered(world)).toContain("refund");
    world.discord.say("I have changed teams", { roles: [] });
    await world.start();
    await fire(world);
    expect(world.model.calls).toHaveLength(4);
    expect(offered(world)).toEqual(BUILT_IN.filter((name) => name !== "schedule"));
  });

  test("a task is held to its maker's budget and to the access rules of the day", async ({ start }) => {
    const world = await start({ env: SCHEDULING });
    await schedule(world, world.slack.mention("Daily"), WEEKDAYS);
    const used = async () =>
      (await world.rows(sql`select used from threadline.budgets where key = ${account}`))[0].used;
    const account = `${world.id}/user/tokens/day/slack:${world.slack.userId}`;
    const before = await used();
    await fire(world);
    expect(await used()).toBeGreaterThan(before);
    await world.instance.kill();
    await world.start({ access: { deny: { users: [world.slack.userId] } } });
    await fire(world);
    expect(await world.statuses()).toEqual(["waiting", "answered", "answered", "refused"]);
  });

  test("a due task is not taken for the answer to an open question", async ({ start }) => {
    const world = await start({ env: SCHEDULING, agent: { askUser: true } });
    const asked = world.slack.dm("Daily, please");
    await schedule(world, asked, WEEKDAYS);
    world.model.script = (_, index) => (index === 2 ? calls("ask_user", { question: "Which?", choices: ["A"] }) : {});
    await world.ask(world.slack.dm("Order one"));
    await fire(world);
    expect(world.lastPrompt()).toContain("Do it now");
    expect(openCards(world.slack, asked)).toHaveLength(1);
  });

  test.for([
    [{}, undefined, true],
    [{ MEMORY_TOOLS: "false" }, undefined, false],
    [{ SCHEDULE_TOOL: "false" }, undefined, false],
    [{ SCHEDULE_TOOL: "false" }, { tool: true }, true],
  ])("with %j and %j, whether it is offered is %s", async ([env, schedules, isOffered], { start }) => {
    const world = await start({ env, bot: { schedules } });
    await world.ask(world.slack.dm("Hi"));
    expect((offered(world) ?? []).includes("schedule")).toBe(isOffered);
  });
});
