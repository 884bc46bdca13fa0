import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

const automatic = (discord) => ({ autoRespond: [discord.channelId, discord.forumChannelId] });
const replyingTo = (id) => ({ extra: { type: 19, referenced_message: { id: "1", channel_id: "2", author: { id } } } });

test("gives the words without the bot's mentions, and the author's roles", async () => {
  const { discord, hear } = await setUp();
  expect(await hear(discord.mention("stop", { roles: ["9"] }))).toMatchObject({
    bareText: "stop",
    author: { roles: ["9"] },
  });
  expect((await hear(discord.say(`ask <@&${discord.botRoleId}> or <@7>`))).bareText).toBe("ask or <@7> (@Teammate 7)");
  expect((await hear(discord.dm("stop"))).bareText).toBeUndefined();
  expect((await hear(discord.command("stop", { roles: ["9"] }))).author.roles).toEqual(["9"]);
});

test("tells what is aimed at someone else", async () => {
  const { discord, hear } = await setUp();
  const root = discord.mention("Hello");
  const isForOthers = async (text, options?) => (await hear(discord.reply(root, text, options))).isForOthers;
  expect(await isForOthers("<@7> yours")).toBe(true);
  expect(await isForOthers(`<@&${discord.teamRoleId}> yours`)).toBe(true);
  expect(await isForOthers("yours", replyingTo("7"))).toBe(true);
  expect(await isForOthers("ask <@7>")).toBeUndefined();
  expect(await isForOthers(`<@7> and <@${discord.botUserId}>`)).toBeUndefined();
  expect(await isForOthers("yours", replyingTo(discord.botUserId))).toBeUndefined();
  expect(await isForOthers("also", replyingTo(discord.userId))).toBeUndefined();
});

test("a listed channel's posts count as mentions, and its thread replies do not", async () => {
  const { discord, hear, routes } = await setUp(automatic);
  const post = discord.say("It is down");
  expect(await hear(post)).toMatchObject({ kind: "mention", isAutomatic: true, threadId: post.id });
  expect(await hear(discord.mention("Hello"))).toMatchObject({ kind: "mention", isAutomatic: undefined });
  expect(await hear(discord.reply(post, "Still"))).toMatchObject({ kind: "subscribed", isAutomatic: undefined });
  expect(await hear(discord.reply(post, "Alert", { bot: true }))).toBeUndefined();
  expect(await hear(discord.say("Elsewhere", { channel: "1000" }))).toBeUndefined();
  expect(await hear(discord.say("Own", { user: discord.botUserId }))).toBeUndefined();
  expect(routes()).toEqual([]);
});

test.for([{ bot: true }, { user: "5", webhook_id: "5" }])(
  "an alert from %o gets a thread with its name",
  async (from) => {
    const { discord, turn } = await setUp(automatic);
    const extra = { webhook_id: from.webhook_id, embeds: [{ title: "Disk full" }] };
    const { question } = await turn(discord.say("", { ...from, extra }));
    expect(question).toMatchObject({ isAutomatic: true, author: { isBot: true }, quotes: [{ text: "Disk full" }] });
    expect(discord.calls).toMatchObject([{ args: { name: "Disk full" } }]);
  },
);

test("a listed forum's post is answered in its thread, with its title", async () => {
  const { discord, turn, hear } = await setUp(automatic);
  const post = discord.forumPost("It exits with 1", { title: "Build fails" });
  const { question, show, last } = await turn(post);
  expect(question).toMatchObject({ isAutomatic: true, text: "Build fails\nIt exits with 1", inThread: false });
  await show({ text: "Which step?" });
  expect(last().thread).toBe(post.id);
  expect(await hear(discord.reply(post, "Lint"))).toMatchObject({
    kind: "subscribed",
    text: "Lint",
    threadId: post.id,
  });
  expect((await hear(discord.forumPost("Other forum", { channel: "1000" }))).kind).toBe("subscribed");
});

test("looks no forum up when none is listed", async () => {
  const { discord, hear, routes } = await setUp();
  expect((await hear(discord.forumPost("Hello"))).kind).toBe("subscribed");
  expect(routes()).toEqual([]);
});

test("hears the bots that are named, but never itself", async () => {
  const { discord, hear } = await setUp(({ botUserId }) => ({ bots: ["77", botUserId] }));
  expect(await hear(discord.mention("Hi", { bot: true, user: "77" }))).toMatchObject({
    kind: "mention",
    author: { userId: "77", isBot: true },
  });
  expect(await hear(discord.mention("Hi", { bot: true }))).toBeUndefined();
  expect(await hear(discord.mention("Hi", { user: discord.botUserId }))).toBeUndefined();
});

test("a reaction has a conversation of its own, which replies to the message", async () => {
  const { discord, turn } = await setUp(() => ({ reactions: true }));
  const said = discord.say("Ship it?");
  const { question, show, last, find } = await turn(discord.react(said, "ship:123"));
  expect(question).toMatchObject({
    kind: "reaction",
    reaction: { emoji: "ship", added: true, messageId: said.id },
    threadId: `${said.channel}:reactions:${said.id}`,
    author: { userId: discord.userId, name: "You" },
  });
  await new Promise((resolve) => setTimeout(resolve, 2));
  const shown = await show({ text: "Shipping" });
  expect(last().raw.message_reference.message_id).toBe(said.id);
  expect(await find()).toEqual([shown]);
});

test("a reaction forwarded twice has one id, and one made again has another", async () => {
  const { discord, hear, routes } = await setUp(() => ({ reactions: true }));
  const said = discord.say("Vote");
  const [added, removed, again] = [false, true, false].map((remove) => discord.react(said, "👍", { remove }));
  const ids = [];
  for (const sent of [added, added, removed, again]) ids.push((await hear(sent)).id);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3]);
  expect((await hear(removed)).reaction).toEqual({ emoji: "👍", added: false, messageId: said.id });
  expect(routes()).toEqual([]);
});

test("drops the reactions of bots, and all that no handler wants", async () => {
  const { discord, hear } = await setUp(() => ({ reactions: true }));
  const said = discord.say("Beep", { bot: true });
  for (const user of [discord.botUserId, discord.messages(said)[0].user]) {
    for (const remove of [true, false]) expect(await hear(discord.react(said, "👍", { user, remove }))).toBeUndefined();
  }
  const unwanted = await setUp();
  expect(await unwanted.hear(unwanted.discord.react(unwanted.discord.say("Vote"), "👍"))).toBeUndefined();
});
