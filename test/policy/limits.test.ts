import { describe, expect } from "vitest";
import { AS_APPROVER, calls, callThenReport, openCards, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";
import { endWindows, told, turnsOf, usedOf, watchAlerts } from "./support.ts";

const perMinute = (count) => ({ env: { USER_MESSAGES_PER_MINUTE: String(count) } });

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("an app's alerts have a limit of their own, of which the operator hears once", async ({ start }) => {
    const channel = name === "slack" ? "C0ALERTS" : "1200000000000000057";
    const env = { USER_MESSAGES_PER_MINUTE: "1", APP_MESSAGES_PER_MINUTE: "3" };
    const world = await start({ env, adapter: { autoRespond: [channel] } });
    const alerts = watchAlerts(world);
    for (let disk = 0; disk < 5; disk++) await world.ask(world[name].say(`Disk ${disk} full`, { channel, bot: true }));
    expect(await world.statuses()).toEqual(["answered", "answered", "answered", "refused", "refused"]);
    expect(alerts).toHaveLength(1);
    expect(JSON.stringify(alerts)).toContain("APP_MESSAGES_PER_MINUTE (3 messages per minute) of the app");
  });

  test.for(["mention", "dm", "command", "reply"])(
    "past the limit, a %s is refused and told once",
    async (way, { start }) => {
      const world = await start(perMinute(1));
      const platform = world[name];
      const first = platform.mention("First");
      const next = (text) => (way === "reply" ? platform.reply(first, text) : platform[way](text));
      const [second, third] = [next("Second"), next("Third")];
      for (const sent of [first, second, third]) await world.ask(sent);
      expect(await world.statuses()).toEqual(["answered", "refused", "refused"]);
      const notices = way === "dm" ? world.texts(second) : platform.whispers(platform.userId);
      expect(notices).toEqual([
        expect.stringMatching(/limit of 1 message per minute\. Please try again in \d+ seconds/),
      ]);

      await endWindows(world);
      await world.ask(next("Fourth"));
      expect(world.lastPrompt()).toContain("Fourth");
      expect(world.lastPrompt()).not.toMatch(/Second|Third/);
      await world.ask(next("Fifth"));
      expect((await turnsOf(world)).at(-1)).toEqual({ status: "refused", reason: expect.not.stringContaining("told") });
    },
  );

  test("a limited mention does not make the bot follow its thread", async ({ start }) => {
    const world = await start(perMinute(1));
    const platform = world[name];
    const [first, second] = [platform.mention("First"), platform.mention("Second")];
    for (const sent of [first, second, platform.reply(second, "Hm", { user: STRANGER[name] })]) await world.ask(sent);
    expect(await world.statuses()).toEqual(["answered", "refused"]);
  });

  test("a limited person can still stop and click", async ({ start }) => {
    const refund = recorded({ needsApproval: true });
    const world = await start({ ...perMinute(2), agent: { tools: { refund: refund.tool } } });
    const platform = world[name];
    const asking = platform.mention("Please call it");
    world.model.script = callThenReport(calls("refund", { order: "A" }));
    await world.ask(asking);
    world.model.script = pausing(words(20)).script;
    const long = platform.dm("Go on for ever");
    await world.send(long);
    await until(() => world.texts(long).length);
    expect((await world.ask(platform.dm("stop"))).at(-1)).toContain("Stopped");
    world.model.script = {};
    await world.ask(platform.click(openCards(platform, asking)[0], "Approve", AS_APPROVER[name]));
    expect([refund.runs.length, (await world.statuses()).at(-1)]).toEqual([1, "answered"]);
  });

  test("chatter is not counted, and past the limit is still kept as context", async ({ start }) => {
    const world = await start({ ...perMinute(2), channels: { threadReplies: "mentions" } });
    const platform = world[name];
    const mention = platform.mention("Hi");
    await world.ask(mention);
    for (const text of ["One", "Two", "Three"]) await world.ask(platform.reply(mention, text));
    await world.ask(platform.reply(mention, "Well?", { mention: true }));
    await world.ask(platform.reply(mention, "An aside"));
    await world.ask(platform.reply(mention, "Sum up", { mention: true, user: STRANGER[name] }));
    expect(await world.statuses()).not.toContain("refused");
    expect(world.lastPrompt()).toContain("An aside");
    expect(platform.whispers(platform.userId)).toEqual([]);
  });

  test.for(["channel", "workspace"])("a %s's limit is shared, and each person is told", async (scope, { start }) => {
    const world = await start({ bot: { limits: { [scope]: { messagesPerDay: 2 } } } });
    const alerts = watchAlerts(world);
    const platform = world[name];
    const user = STRANGER[name];
    const first = platform.mention("Hi");
    const all = [
      first,
      platform.reply(first, "In its thread"),
      platform.mention("Hi", { user }),
      platform.mention("Hi"),
    ];
    for (const sent of all) await world.ask(sent);
    const notice = expect.stringMatching(new RegExp(`This ${scope} has reached .* 2 messages per day`));
    expect([told(platform, all[2], user), told(platform, all[3])]).toEqual([[notice], [notice]]);
    expect(alerts).toEqual([["budget", expect.stringContaining(`limits.${scope}.messagesPerDay`)]]);
    expect(await usedOf(world, "user/messages")).toBe(2);

    await world.ask(platform.dm("Hi"));
    expect((await world.statuses()).at(-1)).toBe(scope === "channel" ? "answered" : "refused");
  });
});

describe.concurrent("settings", () => {
  const limitsOf = (world) => world.instance.bot.policy.limits.map(({ setting, max }) => [setting, max]);

  test("by default a person has 20 messages a minute and 2,000,000 tokens a day, and an app 120 messages", async ({
    start,
  }) => {
    expect(limitsOf(await start())).toEqual([
      ["USER_MESSAGES_PER_MINUTE", 20],
      ["USER_TOKENS_PER_DAY", 2_000_000],
      ["APP_MESSAGES_PER_MINUTE", 120],
    ]);
  });

  test.for(["1000000000", "99999999999999999999999999", "1e300", "2,000,000", "off"])(
    "%s is a limit",
    async (value, { start }) => {
      const world = await start({ env: { USER_MESSAGES_PER_MINUTE: value, USER_TOKENS_PER_DAY: value } });
      await world.ask(world.slack.dm("Hi"));
      expect(await world.statuses()).toEqual(["answered"]);
    },
  );

  test("an option overrides its variable", async ({ start }) => {
    const limits = { user: { messagesPerMinute: false, tokensPerDay: 5 }, app: { messagesPerMinute: false } };
    expect(limitsOf(await start({ bot: { limits } }))).toEqual([["limits.user.tokensPerDay", 5]]);
  });

  test.for([
    [{ env: { USER_TOKENS_PER_DAY: "lots" } }, "USER_TOKENS_PER_DAY must be a number above 0, or off"],
    [{ env: { USER_MESSAGES_PER_MINUTE: "0" } }, "USER_MESSAGES_PER_MINUTE must be"],
    [{ env: { USER_USD_PER_DAY: "1,50" } }, "USER_USD_PER_DAY must be"],
    [{ env: { USER_TOKENS_PER_WEEK: "5" } }, "USER_TOKENS_PER_WEEK is not a limit"],
    [{ env: { APP_TOKENS_PER_DAY: "5" } }, "For an APP, they count MESSAGES"],
    [{ env: { CHANNEL_USD_PER_DAY: "5" } }, "CHANNEL_USD_PER_DAY needs a price for fake"],
    [
      { env: { USER_USD_PER_DAY: "5", MODEL_PRICES: "fake=1/2", FALLBACK_MODELS: "openai-compatible/spare" } },
      "price for spare",
    ],
    [{ env: { MODEL_PRICES: "fake=3" } }, "model=input/output"],
    [{ env: { FALLBACK_MODELS: "anthropic/claude" } }, "FALLBACK_MODELS is"],
    [{ env: { USER_TOKENS_PER_DAY: "500.000" } }, "USER_TOKENS_PER_DAY must be a whole number"],
    [{ env: { USERS_TOKENS_PER_DAY: "5" } }, "USERS_TOKENS_PER_DAY is not a limit"],
    [{ env: { DENY_USER: "U0123ABCD" } }, "DENY_USER is not an access rule"],
    [{ env: { DENY_CHANNELS: "C0123ABCD, #board" } }, 'DENY_CHANNELS: "#board" is not an id'],
    [{ env: { DENY_USERS: "slack:@someone" } }, 'DENY_USERS: "slack:@someone" is not an id'],
    [{ env: { DENY_USERS: "U0123ABCD;U0456ABCD" } }, "is not an id"],
    [{ env: { ALLOW_USERS: "slack: U0123ABCD" } }, '"slack:" is not an id'],
    [{ bot: { access: { deny: { roles: ["<@&12>"] } } } }, 'access.deny.roles: "<@&12>" is not an id'],
    [{ bot: { access: { deny: { users: ["U1,U2"] } } } }, "is not an id"],
    [{ env: { ALLOW_USERS: "," } }, "ALLOW_USERS names nothing"],
    [{ bot: { access: { allow: { users: [] } } } }, "access.allow.users: must name someone"],
    [{ bot: { access: { deny: { people: ["U1"] } } } }, "access.deny.people is not a supported option"],
    [{ bot: { limits: { user: { tokensPerDay: -1 } } } }, "limits.user.tokensPerDay: must be above 0"],
  ])("%j does not start", async ([options, message], { start }) => {
    await expect(start(options)).rejects.toThrow(message);
  });
});
