import { expect, test } from "vitest";
import { page, stage, stamp } from "./stage.ts";

const automatic = { admit: (slack) => ({ autoRespond: [slack.channelId] }) };
const alert = { user: undefined, subtype: "bot_message", bot_id: "BALERTS", username: "Monitor" };

test("tells bare text, and whom a message is for", async () => {
  const { slack, hear } = await stage();
  const sent = slack.mention("stop ");
  expect((await hear(sent)).bareText).toBe("stop");
  expect(await hear(slack.reply(sent, "<@U2> see this"))).toMatchObject({ isForOthers: true, bareText: undefined });
  expect((await hear(slack.reply(sent, `<@U2> ask <@${slack.botUserId}>`))).isForOthers).toBeUndefined();
  expect((await hear(slack.dm("<@U2> is who?"))).isForOthers).toBeUndefined();
});

test("in an automatic channel, new posts and alerts count as mentions, and replies do not", async () => {
  const { slack, hear, receive } = await stage(automatic);
  const post = slack.say("The printer is down");
  expect(await hear(post)).toMatchObject({ kind: "mention", isAutomatic: true, place: { threadTs: post.id } });
  expect(await hear(slack.say("Disk full", { extra: alert }))).toMatchObject({
    isAutomatic: true,
    author: { userId: "BALERTS", name: "Monitor", isBot: true },
  });
  expect((await hear(slack.reply(post, "Still down"))).kind).toBe("subscribed");
  expect(await hear(slack.reply(post, "Noted", { bot: true }))).toBeUndefined();
  expect(await hear(slack.say("Elsewhere", { channel: "COTHER" }))).toBeUndefined();
  expect(await hear(slack.say("joined", { extra: { subtype: "channel_join" } }))).toBeUndefined();
  const [first, second] = await receive(slack.mention("Hello"));
  expect(first).toEqual(second);
  expect(first.message.isAutomatic).toBeUndefined();
});

test("never hears itself, even when it is listed or its message names no user", async () => {
  const { slack, adapter, take } = await stage({ admit: (it) => ({ ...automatic.admit(it), bots: [it.botUserId] }) });
  await adapter.show({ channel: slack.channelId }, page({ text: "Mine" }), undefined, stamp);
  const [own] = slack.botMessages(slack.channelId);
  for (const changes of [{}, { user: undefined }, { user: undefined, app_id: undefined }]) {
    expect(await take(await slack.echo({ ...own, raw: { ...own.raw, ...changes } }))).toEqual({});
  }
});

test("hears the bots that are listed, by user or bot id", async () => {
  const { slack, adapter, hear } = await stage({ admit: () => ({ bots: ["UFRIEND", "BALERTS"] }) });
  const sent = slack.mention("Hi", { bot: true, user: "UFRIEND" });
  const question = await hear(sent);
  expect(question).toMatchObject({ kind: "mention", author: { isBot: true } });
  expect((await hear(slack.reply(sent, "Listed", { extra: alert }))).kind).toBe("subscribed");
  expect(await hear(slack.reply(sent, "Unlisted", { bot: true, mention: true }))).toBeUndefined();
  expect((await adapter.history.later(question)).map(({ text }) => text)).toEqual(["Listed"]);
});

test("a reaction has a conversation of its own, and is answered in its message's thread", async () => {
  const { slack, adapter, hear } = await stage({ admit: () => ({ reactions: true }) });
  const root = slack.say("Root");
  const reply = slack.reply(root, "Reply");
  const added = await hear(slack.react(reply, "eyes"));
  const removed = await hear(slack.react(reply, "eyes", { remove: true }));
  expect(added).toMatchObject({ kind: "reaction", reaction: { emoji: "eyes", added: true, messageId: reply.id } });
  expect(removed).toMatchObject({ threadId: added.threadId, reaction: { added: false } });
  expect((await hear(slack.react(root, "eyes"))).threadId).not.toBe(added.threadId);
  const shown = await adapter.show(added.place, page({ text: "Seen" }), undefined, stamp);
  await adapter.show((await hear(reply)).place, page({ text: "Another turn", final: false }), undefined, stamp);
  expect(slack.botMessages(root)[0]).toMatchObject({ text: "Seen", thread: root.id });
  expect(await adapter.find(added.place, { reference: "ref1", after: added.position })).toEqual([{ id: shown.id }]);
});

test("drops the reactions of bots, and all of them when no handler wants any", async () => {
  const { slack, hear } = await stage({ admit: () => ({ reactions: true }) });
  const sent = slack.say("From a bot", { bot: true });
  for (const user of [slack.botUserId, slack.messages(sent)[0].user]) {
    expect(await hear(slack.react(sent, "eyes", { user }))).toBeUndefined();
  }
  const deaf = await stage();
  expect(await deaf.hear(deaf.slack.react(deaf.slack.say("Hi"), "eyes"))).toBeUndefined();
  expect(deaf.slack.calls).toEqual([]);
});
