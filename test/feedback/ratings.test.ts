import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { OTHER_USER_IDS } from "../../testing/platform/types.ts";
import { allPages, callAdmin, view, withConsole } from "../console/support.ts";
import { calls, openCards, recorded } from "../support/tools.ts";
import { FAST_WRITER, PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const hasButtons = (message) => JSON.stringify(message.raw.blocks ?? []).includes("feedback_buttons");
const ratingsOf = async (world, query = "") => (await view(world, `ratings?${query}`)).rows;

async function answer(world, name, sent) {
  await world.ask(sent);
  return world[name].botMessages(sent).at(-1);
}

const rate = (world, name, message, verdict, options) =>
  world.send(
    name === "slack"
      ? world.slack.rate(message, verdict, options)
      : world.discord.react(message, verdict === "good" ? "👍🏽" : "👎", options),
  );

async function comment(world, text, user) {
  await until(() => world.slack.openForm(user), 5000);
  await world.send(world.slack.submitForm(text, user));
}

describe.each(PLATFORMS)("on %s", (name) => {
  test("a person's last rating counts once, and is neither a turn nor a model call", async ({ start }) => {
    const denied = { slack: "U0DENIED", discord: "100000000000000009" }[name];
    const world = await start(withConsole({ agent: {}, env: { DENY_USERS: `${name}:${denied}` } }));
    const platform = world[name];
    world.model.script = { text: "Paris." };
    const message = await answer(world, name, platform.mention("The capital of Peru?"));

    for (const verdict of ["good", "bad", "bad"]) expect(await rate(world, name, message, verdict)).toEqual([200]);
    await rate(world, name, message, "good", { user: OTHER_USER_IDS[name] });
    await rate(world, name, message, "bad", { user: denied });
    await world.idle();

    expect(await world.statuses()).toEqual(["answered"]);
    expect(world.model.calls).toHaveLength(1);
    const [{ reference }] = (await view(world, "turns")).rows;
    expect(await ratingsOf(world, "verdict=bad")).toMatchObject([
      { reference, question: "The capital of Peru?", answer: "Paris.", agent: "helper", userId: platform.userId },
    ]);
    const half = { good: 1, bad: 1 };
    const feedback = await view(world, "feedback");
    expect(feedback).toMatchObject({ sum: half, agents: [{ agent: "helper", ...half }] });
    expect(feedback.channels).toMatchObject([{ adapter: name, channelId: platform.channelId, ...half }]);
    expect(feedback.points.filter(({ good }) => good)).toMatchObject([half]);
    expect((await view(world, "feedback?agent=other")).sum).toEqual({ good: 0, bad: 0 });
    expect(await allPages(world, "ratings?limit=1")).toHaveLength(2);
  });
});

test("an answer that is rated before its turn is on record has its agent", async ({ start }) => {
  const world = await start(withConsole({ agent: {} }));
  const { script, go } = pausing(words(30));
  world.model.script = script;
  const rated = PLATFORMS.map(async (name) => {
    const sent = world[name].dm("Hi");
    await world.send(sent);
    await rate(world, name, await until(() => world[name].botMessages(sent)[0]), "bad");
  });
  await until(
    () =>
      world.slack.botMessages(world.slack.dmChannelId)[0] && world.discord.botMessages(world.discord.dmChannelId)[0],
  );
  setTimeout(go, 100);
  await Promise.all(rated);
  expect((await ratingsOf(world)).map(({ agent }) => agent)).toEqual(["helper", "helper"]);
});

test("on Discord a thumb can be taken back, and only one on an answer counts", async ({ start }) => {
  const world = await start(withConsole());
  const { discord } = world;
  const asked = discord.mention("Hello");
  const message = await answer(world, "discord", asked);
  const help = await answer(world, "discord", discord.dm("help"));
  for (const to of [asked, help]) await world.send(discord.react(to, "👎"));
  await world.send(discord.react(message, "🎉"));
  expect(await ratingsOf(world)).toEqual([]);

  await world.send(discord.react(message, "👍"));
  await world.send(discord.react(message, "👎"));
  await world.send(discord.react(message, "👍", { remove: true }));
  expect(await ratingsOf(world)).toMatchObject([{ isGood: false }]);
  await world.send(discord.react(message, "👎", { remove: true }));
  expect(await ratingsOf(world)).toEqual([]);
});

test("Slack's buttons end the answer, and cost no call", async ({ start }) => {
  async function play(feedback) {
    const world = await start({ adapter: { feedback, typingStatus: false }, env: FAST_WRITER });
    const { slack } = world;
    const shown = [];
    for (const send of [slack.mention, slack.dm, slack.command]) {
      world.model.script = { text: "Yes." };
      const sent = send("Well?");
      await world.ask(sent);
      shown.push(slack.botMessages(sent).map(hasButtons));
    }
    return { world, shown, writes: slack.calls.map(({ name }) => name).filter((name) => name.startsWith("chat.")) };
  }
  const [on, off] = [await play(true), await play(false)];
  expect([on.shown, off.shown]).toEqual([Array(3).fill([true]), Array(3).fill([false])]);
  expect(on.writes).toEqual(off.writes);

  const { world } = on;
  const { script, go } = pausing(words(1600));
  world.model.script = script;
  const long = world.slack.mention("At length?");
  await world.send(long);
  await until(() => world.slack.botMessages(long).length);
  go();
  await world.idle();
  expect(world.slack.botMessages(long).map(hasButtons)).toEqual([false, true]);

  world.model.script = { text: "**Bold**" };
  world.slack.disturb(({ args }) => (args.blocks?.length ? { error: "invalid_blocks" } : undefined));
  expect(await answer(world, "slack", world.slack.dm("Again"))).toMatchObject({ text: "**Bold**", format: "markdown" });
});

test("the answer that follows an approval has Slack's buttons, and the words before it have none", async ({
  start,
}) => {
  const world = await start(withConsole({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } }));
  const { slack } = world;
  world.model.script = (_, index) =>
    index < 2 ? { ...calls("refund", { order: `${index}` }), text: "First this." } : { text: "Done." };
  const sent = slack.mention("Refund both");
  await world.ask(sent);
  for (const _ of ["first", "second"]) await world.ask(slack.click(openCards(slack, sent)[0], "Approve"));
  const rateable = slack.botMessages(sent).filter(hasButtons);
  expect(rateable.map(({ text }) => text)).toEqual([expect.stringContaining("Done.")]);
  await rate(world, "slack", rateable[0], "bad");
  expect(await ratingsOf(world)).toMatchObject([{ answer: "Done.", question: "Refund both", agent: "helper" }]);
});

test("a comment stays text, is hidden in DMs, and goes with its question, its author and its turn", async ({
  start,
}) => {
  const world = await start(withConsole({ env: FAST_WRITER }));
  const { slack } = world;
  const other = OTHER_USER_IDS.slack;
  async function complain(sent, text, user) {
    await rate(world, "slack", await answer(world, "slack", sent), "bad", { user });
    await comment(world, text, user);
    return sent;
  }
  await complain(slack.dm("dm-secret"), "dm-secret too");
  await complain(slack.groupDm("group-secret", { mention: true }), "group-secret too");
  const deleted = await complain(slack.mention("Soon gone"), "It repeats: Soon gone");
  await complain(slack.mention("@SUM(A1)"), "=1+1\0", other);

  expect((await ratingsOf(world)).map(({ comment, isDM }) => [comment?.slice(0, 4), isDM])).toEqual([
    ["=1+1", false],
    ["It r", false],
    [undefined, true],
    [undefined, true],
  ]);
  const csv = await (await callAdmin(world, "console/ratings/export")).text();
  expect(csv + JSON.stringify(await ratingsOf(world))).not.toContain("secret");
  expect(csv).toMatch(/'=1\+1.*'@SUM/);

  await world.ask(slack.remove(deleted));
  expect((await ratingsOf(world))[1]).toMatchObject({ comment: null, isGood: false });

  expect(await (await callAdmin(world, `people/slack:${other}/export`)).text()).toMatch(/"rating".*=1\+1/);
  await until(async () => (await callAdmin(world, `people/slack:${other}`, "DELETE")).status === 200);
  expect((await ratingsOf(world)).map(({ userId }) => userId)).toEqual(Array(3).fill(slack.userId));

  await world.rows(sql`update threadline.turns set created_at = created_at - interval '3 days'
    where conversation_id like ${`${world.id}/%`}`);
  await world.start({ retention: { days: 1 } });
  await until(async () => (await callAdmin(world, "prune", "POST")).status === 200);
  expect(await world.rows(sql`select from threadline.ratings where bot = ${world.id}`)).toEqual([]);
});
