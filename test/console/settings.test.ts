import { sql } from "drizzle-orm";
import { web } from "threadline/web";
import { describe, expect, vi } from "vitest";
import { ends, modelOf, says, told, turnsOf, used } from "../policy/support.ts";
import { PLATFORMS, test } from "../support/world.ts";
import { joinWeb } from "../web/client.ts";
import { channelOf, operate, set, settingsOf, undo } from "./settings-support.ts";
import { view, withConsole } from "./support.ts";

const OTHER = { slack: "C0OTHER", discord: "900000000000000001" };
const systemOf = (world) => world.model.calls.at(-1).body.messages[0].content;
const refusal = (words) => ({ status: 400, error: expect.stringContaining(words) });

describe.concurrent.each(PLATFORMS)("on %s", (name) => {
  test("instructions hold on another instance, in the channel's threads, and nowhere else", async ({ start }) => {
    const world = await start(withConsole());
    const platform = world[name];
    const first = world.instance;
    await world.start();
    const sent = platform.mention("Hi");
    await world.ask(sent);
    const plain = systemOf(world);

    await set(world, "bot", { instructions: "Be kind." }, { to: first });
    const saved = await set(world, channelOf(platform), { instructions: "Answer in French." }, { to: first });
    expect(saved).toMatchObject({ status: 200, version: 1, settings: { instructions: "Answer in French." } });
    await world.ask(platform.reply(sent, "And now?"));
    expect(systemOf(world)).toContain("Be kind.\n\nAnswer in French.");
    for (const elsewhere of [platform.mention("Hi", { channel: OTHER[name] }), platform.dm("Hi")]) {
      await world.ask(elsewhere);
      expect(systemOf(world)).toContain("Be kind.");
      expect(systemOf(world)).not.toContain("French");
    }

    await set(world, "bot", { instructions: null });
    await undo(world, saved);
    await world.ask(platform.reply(sent, "And now?"));
    expect(systemOf(world)).toBe(plain);
  });

  test("a channel's limit counts its threads, also one that began without the bot", async ({ start }) => {
    const world = await start(withConsole());
    const platform = world[name];
    await set(world, channelOf(platform), { instructions: "Rhyme.", limits: { channel: { messagesPerDay: 2 } } });
    const chatter = platform.say("Lunch?");
    await world.ask(platform.reply(chatter, "Where?", { mention: true }));
    await world.ask(platform.reply(chatter, "And when?"));
    expect(systemOf(world)).toContain("Rhyme.");
    const third = platform.mention("Hi");
    await world.ask(third);
    expect(told(platform, third)).toEqual([
      expect.stringContaining("This channel has reached the limit of 2 messages"),
    ]);
    expect((await turnsOf(world)).at(-1).reason).toContain("Settings: limits.channel.messagesPerDay");
    await world.ask(platform.mention("Hi", { channel: OTHER[name] }));
    expect(world.model.calls).toHaveLength(3);
  });

  test("channels and people have names, and DMs have none", async ({ start }) => {
    const world = await start(withConsole());
    const { channelId, dmChannelId, userId } = world[name];
    const { channels, unlisted } = await operate(world, "GET", "names/channels");
    expect(channels).toContainEqual(expect.objectContaining({ name: "general", target: channelOf(world[name]) }));
    expect([unlisted, channels.filter((each) => each.channelId === dmChannelId)]).toEqual([[], []]);
    const asked = `channel=${name}//${channelId}&channel=${name}//${dmChannelId}&person=${name}//${userId}&person=x//y`;
    expect(await operate(world, "GET", `names?${asked}`)).toMatchObject({
      channel: [{ name: "general" }, null],
      person: ["You", null],
    });
  });
});

test("the agent and the model are defaults, and a bad setting leaves the old one standing", async ({ start }) => {
  const big = modelOf("big", () => [says("From the big one"), ends(10, 10)]);
  const agents = {
    helper: { instructions: "HELPER" },
    coder: { instructions: "CODER" },
    payroll: { instructions: "PAYROLL", channels: [OTHER.slack] },
  };
  const world = await start(withConsole({ bot: { agents, models: { big } } }));
  const { slack } = world;
  const here = channelOf(slack);
  await set(world, here, { agent: "coder" });
  await world.ask(slack.mention("Hi"));
  expect(systemOf(world)).toContain("CODER");
  await world.ask(slack.mention("helper: Hi"));
  expect(systemOf(world)).toContain("HELPER");
  await set(world, "bot", { agent: "coder" });
  await world.ask(slack.mention("Hi", { channel: OTHER.slack }));
  expect(systemOf(world)).toContain("PAYROLL");
  await set(world, here, { model: "big" });
  expect(await world.ask(slack.mention("Hi"))).toEqual(["From the big one"]);

  for (const [body, words] of [
    [{ agent: "payroll" }, "agent must be among the agents that may work there: helper, coder."],
    [{ model: "openai/other", instructions: "Half" }, "model must be among the configured models"],
    [{ tools: ["refund"] }, "tools is not a setting"],
    [{ access: { external: true } }, "access is not a setting"],
    [{ autoRespond: "yes" }, "autoRespond must be true or false"],
    [{ instructions: "x".repeat(10_001) }, "instructions must be at most"],
    [{ instructions: "a\0b" }, "instructions must not hold"],
    [{ limits: { channel: { tokensPerDay: 0 } } }, "limits.channel.tokensPerDay must be"],
    [{ limits: { channel: { messagesPerDay: 1.5 } } }, "limits.channel.messagesPerDay must be a whole"],
    [{ limits: { user: { tokensPerDay: 5 } } }, "limits.user is not a setting"],
    [{ limits: { channel: { usdPerDay: 5 } } }, "limits.channel.usdPerDay needs a price"],
    [{ version: "1" }, "version must be"],
    ['{"__proto__":{"x":1}}', "__proto__ is not a setting"],
    ["[]", "The body must be"],
    ["{", "The body must be"],
  ])
    expect(await set(world, here, body)).toEqual(refusal(words));
  expect(await settingsOf(world, here)).toEqual({ agent: "coder", model: "big" });
  expect(await set(world, "bot", { agent: "payroll" })).toEqual(refusal("may work everywhere"));
  for (const target of ["channels/slack:%23help", "channels/slack:help", "channels/C0123", "people/discord:ann"])
    expect(await set(world, target, {})).toEqual(refusal("A name will not do"));
  expect(await set(world, "channels/slak:C0123", {})).toEqual(refusal('No adapter "slak"'));
  expect((await set(world, "channels/slack:C0123", { instructions: "Hi" })).warning).toContain("finds no channel");

  const sent = world.discord.mention("Hi");
  await world.ask(sent);
  expect(await set(world, channelOf(world.discord, sent.id), {})).toEqual(refusal(channelOf(world.discord)));

  await world.start({ agents: { helper: agents.helper }, models: {} });
  expect(await world.ask(slack.mention("Hi"))).not.toEqual(["From the big one"]);
  expect(systemOf(world)).toContain("HELPER");
});

test("operators who edit at once lose nothing, and each change can be undone", async ({ start }) => {
  const world = await start(withConsole());
  const limits = ["Minute", "Hour", "Day", "Month"].map((period) => ({ [`messagesPer${period}`]: 50 }));
  const [first] = await Promise.all(limits.map((user) => set(world, "bot", { limits: { user } })));
  expect(await settingsOf(world, "bot")).toEqual({ limits: { user: Object.assign({}, ...limits) } });

  const raced = await Promise.all(["A", "B"].map((instructions) => set(world, "bot", { instructions, version: 4 })));
  expect(raced.map(({ status }) => status).sort()).toEqual([200, 409]);
  const winner = raced.find(({ status }) => status === 200);
  expect((await set(world, "bot", { instructions: "C" }, { headers: { "if-match": '"4"' } })).status).toBe(409);
  const blind = await set(world, "bot", { instructions: "C" });
  const replaced = [{ name: "instructions", before: winner.settings.instructions, after: "C" }];
  expect(blind.change.differences).toEqual(replaced);

  expect(await undo(world, winner)).toEqual({ status: 409, error: expect.stringContaining("instructions has been") });
  const undone = await undo(world, first);
  expect(undone.settings).toEqual({ instructions: "C", limits: { user: Object.assign({}, ...limits.slice(1)) } });
  expect((await undo(world, first)).status).toBe(409);
  expect((await undo(world, { change: { id: 999_999_999 } })).status).toBe(404);
  expect((await set(world, "bot", { instructions: " C " })).change).toBeUndefined();

  const { rows } = await operate(world, "GET", "settings/changes?target=bot");
  expect(rows).toHaveLength(7);
  expect(rows.slice(0, 2)).toMatchObject([{ undoes: first.change.id }, { differences: replaced }]);
  expect((await view(world, "actions")).rows).toContainEqual(
    expect.objectContaining({ path: "/settings/bot", status: 409 }),
  );
  expect((await set(world, "bot", { limits: null })).settings).toEqual({ instructions: "C" });
});

test("one person gets more room today, which follows export and erasure", async ({ start }) => {
  const world = await start(withConsole({ env: { USER_TOKENS_PER_DAY: "off" } }));
  const { slack } = world;
  const subject = `slack:${slack.userId}`;
  async function ask(options = {}) {
    await world.ask(slack.mention("Hi", options));
    return (await world.statuses()).at(-1);
  }
  await set(world, "bot", { limits: { user: { tokensPerDay: 100_000, messagesPerMinute: false } } });
  expect(await ask()).toBe("answered");
  expect(Object.keys(await used(world))).toEqual([`user/tokens/day/${subject}`]);
  await ask({ user: "U0OTHER" });
  await world.rows(sql`update threadline.budgets set used = 100000 where key like ${`${world.id}/%`}`);
  expect(await ask()).toBe("refused");

  const room = await set(world, `people/${subject}`, { today: { tokensPerDay: 200_000 } });
  expect([await ask(), await ask({ user: "U0OTHER" })]).toEqual(["answered", "refused"]);
  expect((await operate(world, "GET", "budgets")).limits).toContainEqual(
    expect.objectContaining({
      max: 100_000,
      accounts: [expect.objectContaining({ subject, max: 200_000 }), expect.anything()],
    }),
  );
  expect(JSON.stringify(await operate(world, "GET", `people/${subject}/export`))).toContain('"tokensPerDay":200000');

  await world.rows(
    sql`update threadline.settings set value = value || '{"day":"2020-01-01"}' where bot = ${world.id} and target <> 'bot'`,
  );
  expect([await ask(), await settingsOf(world, `people/${subject}`)]).toEqual(["refused", {}]);
  expect((await undo(world, room)).status).toBe(409);

  await set(world, channelOf(slack), { instructions: "Ours" });
  for (const path of [`people/${subject}`, `workspaces/slack:${slack.teamId}/data`])
    while ((await operate(world, "DELETE", path)).status === 202);
  const left = await world.rows(sql`select target from threadline.settings where bot = ${world.id}
    union select target from threadline.setting_changes where bot = ${world.id}`);
  expect(left).toEqual([{ target: "bot" }]);
  expect(JSON.stringify(await view(world, "actions"))).not.toContain(slack.userId);
});

test("a web channel's settings stay in its workspace", async ({ start }) => {
  const world = await start(withConsole({ channels: { adapters: { web: web() } } }));
  const send = (path, init) => world.post(new Request(`http://127.0.0.1${path}`, init));
  const ann = await joinWeb(send, "Ann");
  expect((await set(world, "channels/web:general", { instructions: "Rhyme." })).target).toBe(
    "channels/web:main/general",
  );
  const ben = await joinWeb(send, "Ben", { workspaceId: "other" });
  expect(await set(world, "channels/web:general", {})).toEqual(refusal("web:WORKSPACE/general"));
  expect(await set(world, "channels/web:main/general", { autoRespond: true })).toEqual(refusal("autoRespond is not"));
  for (const person of [ann, ben]) {
    await person.say("Hi");
    await world.idle();
    expect(systemOf(world).includes("Rhyme.")).toBe(person === ann);
  }
  expect((await operate(world, "GET", `names?person=web//${ben.id}`)).person).toEqual(["Ben"]);
});

test("an app's own user has the name under which they wrote", async ({ start }) => {
  const authenticate = () => ({ userId: "u7", name: "Ann", workspaceId: "acme" });
  const world = await start(withConsole({ channels: { adapters: { web: web({ authenticate }) } } }));
  const headers = { "content-type": "application/json" };
  await world.post(new Request("http://127.0.0.1/api/chat", { method: "POST", headers, body: '{"message":"Hi"}' }));
  await world.idle();
  const { person } = await operate(world, "GET", "names?person=web//u7&person=web/other/u7&person=web//u8");
  expect(person).toEqual(["Ann", null, null]);
});

test("a channel's bare name is refused at the start", async ({ start }) => {
  await expect(start({ adapter: { autoRespond: ["help"] } })).rejects.toThrow('slack.autoRespond: "help" is a name');
});

test("a turn under settings asks the store no more than one without, and old changes are pruned", async ({ start }) => {
  const world = await start(withConsole({ env: { USER_TOKENS_PER_DAY: "off" } }));
  const { slack } = world;
  await set(world, channelOf(slack), { instructions: "Rhyme.", limits: { channel: { tokensPerDay: 1_000_000 } } });
  await set(world, `people/slack:${slack.userId}`, { today: { tokensPerHour: 1_000_000 } });
  const asked = ["reserve", "admit", "pauses"].map((name) => vi.spyOn(world.instance.bot.store, name));
  await world.ask(slack.mention("Hi"));
  expect(asked.flatMap(({ mock }) => mock.calls)).toEqual([]);
  expect(Object.keys(await used(world)).filter((key) => key.includes("/tokens/"))).toHaveLength(2);

  await world.rows(sql`update threadline.setting_changes set created_at = '2020-01-01' where bot = ${world.id}`);
  await operate(world, "POST", "prune");
  expect((await operate(world, "GET", "settings/changes")).rows).toEqual([]);
  expect((await operate(world, "GET", "settings")).entries).toMatchObject([{ target: channelOf(slack) }]);
});
