import { expect, test } from "vitest";
import { page, stage, stamp } from "./stage.ts";

/** The event of a change that Slack makes by itself, or that an app makes. */
function changed(slack, sent, fields) {
  const message = slack.messages().find(({ id }) => id === sent.id);
  const change = { message: { ...message.raw, ...fields }, previous_message: message.raw };
  return slack.echo({
    ...message,
    raw: { subtype: "message_changed", hidden: true, ts: "2000000000.000000", ...change },
  });
}

test("an edit keeps its message's id, position and conversation", async () => {
  const { slack, hear } = await stage();
  const root = slack.say("At five", { sentAt: 1000 });
  const threadId = `${slack.channelId}:${root.id}`;
  const edit = await hear(slack.edit(root, "At six"));
  expect(edit).toMatchObject({
    id: root.id,
    position: root.id,
    threadId,
    text: "At six",
    kind: "subscribed",
    isEdit: true,
  });
  expect(edit.sentAt).toBeGreaterThan(Date.now() - 5000);
  expect(await hear(slack.edit(slack.reply(root, "Yes"), "No"))).toMatchObject({ threadId, inThread: true });
  expect(await hear(slack.edit(slack.dm("Yes"), "No"))).toMatchObject({
    kind: "dm",
    threadId: slack.dmChannelId,
    isEdit: true,
  });
  expect(slack.calls).toEqual([]);
});

test("only the edit that adds a mention is one, and both of its events agree", async () => {
  const { slack, hear, receive } = await stage();
  const sent = slack.say("Anyone?");
  const [first, second] = await receive(slack.edit(sent, "Anyone?", { mention: true }));
  expect(first.message).toMatchObject({ kind: "mention", isEdit: true, bareText: "Anyone?" });
  expect(second).toEqual(first);
  expect((await hear(slack.edit(sent, "Anybody?", { mention: true }))).kind).toBe("subscribed");
});

test("a listed bot's edit is no mention, and a person's in an automatic channel is one", async () => {
  const { slack, receive } = await stage({ admit: () => ({ autoRespond: ["CAUTO"], bots: ["UFRIEND"] }) });
  for (const [options, kind] of [
    [{ channel: "CAUTO" }, "mention"],
    [{ bot: true, user: "UFRIEND" }, "subscribed"],
  ]) {
    const events = await receive(slack.edit(slack.say("Old", options), "New", { mention: true }));
    expect(events.map(({ message }) => message.kind)).toEqual([kind, kind]);
  }
});

test("an alert's new attachment and a deleted file are edits", async () => {
  const { slack, take } = await stage();
  const alert = slack.say("", { bot: true, extra: { attachments: [{ text: "Firing" }] } });
  expect((await take(await changed(slack, alert, { attachments: [{ text: "Resolved" }] }))).message).toMatchObject({
    isEdit: true,
    sentAt: 2_000_000_000_000,
    quotes: [{ text: "Resolved" }],
  });
  const shared = slack.dm("Here", { files: [{ name: "a.txt", mimeType: "text/plain", data: "a" }] });
  const { message } = await take(await changed(slack, shared, { files: [{ id: "F1", mode: "tombstone" }] }));
  expect(message).toMatchObject({ isEdit: true, text: "Here", attachments: [] });
});

test("previews, reply counts and the bot's own edits are dropped without a call", async () => {
  const { slack, adapter, take } = await stage();
  const own = await adapter.show({ channel: slack.channelId }, page({ text: "Mine" }), undefined, stamp);
  const calls = slack.calls.length;
  const preview = { attachments: [{ from_url: "https://a.example", title: "Guide" }] };
  for (const [sent, fields] of [
    [slack.mention("Link"), preview],
    [slack.say("Link", { bot: true }), preview],
    [slack.dm("Edited before", { extra: { edited: { ts: "5.000000" } } }), { reply_count: 2 }],
    [own, { text: "Mine, longer" }],
    [own, { text: "Mine, longer", user: undefined }],
  ]) {
    expect(await take(await changed(slack, sent, fields))).toEqual({});
  }
  expect(slack.calls).toHaveLength(calls);
});

test("a tombstone, a reply and the bot's own message are deleted in their thread", async () => {
  const { slack, adapter, hear } = await stage();
  const root = slack.mention("Secret");
  const { place, threadId } = await hear(root);
  await adapter.show(place, page({ text: "Answer" }), undefined, stamp);
  for (const what of [root, slack.reply(root, "Secret", { bot: true }), slack.botMessages(root)[0]]) {
    expect(await hear(slack.remove(what))).toMatchObject({
      id: what.id,
      threadId,
      kind: "subscribed",
      isDeleted: true,
      text: "",
    });
  }
  expect(await hear(slack.remove(slack.dm("Oops", { workspace: "TOTHER" })))).toMatchObject({
    kind: "subscribed",
    workspaceId: "TOTHER",
    threadId: slack.dmChannelId,
  });
});

test("no change is a last try, so none brings a notice", async () => {
  const { slack, take } = await stage();
  const sent = slack.dm("One");
  const isLastTry = async (each) => (await take((await each.webhooks({ retry: 3 }))[0])).isLastTry;
  expect(await Promise.all([sent, slack.edit(sent, "Two"), slack.remove(sent)].map(isLastTry))).toEqual([
    true,
    false,
    false,
  ]);
});

test("a reply that was edited before the bot caught up is a new message", async () => {
  const { slack, adapter, hear } = await stage();
  const root = slack.mention("Hi");
  slack.edit(slack.reply(root, "Typo"), "Fixed");
  const later = await adapter.history.later(await hear(root));
  expect(later.map(({ text, isEdit }) => [text, isEdit])).toEqual([["Fixed", undefined]]);
});
