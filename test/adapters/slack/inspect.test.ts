import { expect, test } from "vitest";
import { page, stage, stamp } from "./stage.ts";

test("a linked message is what its webhook gave", async () => {
  const { slack, adapter, hear } = await stage();
  slack.declareOutsider("UOUT");
  const root = slack.mention("First");
  for (const sent of [root, slack.reply(root, "Second"), slack.dm("Third"), slack.mention("Hi", { user: "UOUT" })]) {
    const ids = { workspaceId: slack.teamId, channelId: sent.channel, messageId: sent.id };
    const link = slack.linkTo(sent);
    expect(await adapter.history.inspect(link)).toEqual({ ...ids, message: await hear(sent) });
    expect(await adapter.history.inspect(link.split("?")[0])).toEqual(await adapter.history.inspect(link));
  }
});

const linkTo = (slack, sent, then = (_sent) => {}) => {
  const link = slack.linkTo(sent);
  then(sent);
  return link;
};

test.for([
  ["does not mention the bot", (slack) => linkTo(slack, slack.say("Lunch?"))],
  ["to allowBots", (slack) => linkTo(slack, slack.mention("Hi", { bot: true }))],
  ["subtype channel_join", (slack) => linkTo(slack, slack.mention("joined", { extra: { subtype: "channel_join" } }))],
  ["wrote this message itself", (slack) => linkTo(slack, slack.say("Hi", { user: slack.botUserId }))],
  ["was deleted", (slack) => linkTo(slack, slack.mention("Hi"), slack.remove)],
  ["was deleted", (slack) => linkTo(slack, slack.reply(slack.say("Root"), "Hi"), slack.remove)],
  ["was deleted", (slack) => linkTo(slack, slack.mention("Hi"), (it) => slack.reply(it, "And") && slack.remove(it))],
  ["not in this channel, so", (slack) => linkTo(slack, slack.mention("Hi"), () => slack.kickBot())],
  ["which is private", (slack) => linkTo(slack, slack.mention("Hi", { channel: "G1" }), () => slack.kickBot("G1"))],
  ["needs the scope channels:history", (slack) => linkTo(slack, slack.mention("Hi"), () => slack.grantScopes([]))],
])("names the reason: %s", async ([reason, act]) => {
  const { slack, adapter } = await stage();
  const { message, why, workspaceId } = await adapter.history.inspect(act(slack));
  expect(why).toContain(reason);
  expect([message, workspaceId]).toEqual([undefined, slack.teamId]);
});

test("gives the ids when Slack is down or refuses the token, and nothing for other links", async () => {
  const { slack, adapter } = await stage();
  const sent = slack.mention("Hi");
  const ids = { channelId: sent.channel, messageId: sent.id, isUnread: true };
  const inspect = () => adapter.history.inspect(slack.linkTo(sent));
  slack.disturb(() => ({ drop: "request" }));
  expect(await inspect()).toEqual({ ...ids, workspaceId: "", why: expect.stringContaining("Try again") });
  slack.disturb(({ name }) => (name === "auth.test" ? undefined : { retryAfterMs: 1 }));
  expect(await inspect()).toEqual({ ...ids, workspaceId: slack.teamId, why: expect.stringContaining("rate limited") });
  const revoked = await stage();
  revoked.slack.revokeTokens("bot");
  expect((await revoked.adapter.history.inspect(slack.linkTo(sent))).why).toContain("token_revoked");
  expect(adapter.history.inspect("https://slack.com.example.org/archives/C1/p1700000000000100")).toBeUndefined();
});

test("an address leads to a channel, a thread or a DM, in the conversation that people have there", async () => {
  const { slack, adapter, hear } = await stage();
  const root = slack.mention("Hi");
  const reply = slack.reply(root, "And?");
  const dm = slack.dm("Hi");
  const thread = await adapter.directory.address({ channelId: root.channel, threadId: reply.id });
  expect(thread).toMatchObject({ workspaceId: slack.teamId, threadId: (await hear(root)).threadId, inThread: true });
  expect(await adapter.directory.address({ channelId: dm.channel })).toMatchObject({
    threadId: (await hear(dm)).threadId,
    isDM: true,
  });

  const channel = await adapter.directory.address({ channelId: root.channel });
  await adapter.show(thread.place, page({ text: "Below" }), undefined, stamp);
  const shown = await adapter.show(channel.place, page({ text: "On top" }), undefined, stamp);
  const written = slack.messages().filter(({ fromBot }) => fromBot);
  expect(written.map((it) => [it.text, it.thread])).toEqual([
    ["Below", root.id],
    ["On top", undefined],
  ]);
  const search = { reference: stamp.reference, after: adapter.history.positionAt(Date.now()) };
  expect(await adapter.find(channel.place, search)).toEqual([{ id: shown.id }]);
});

test("an address that the bot cannot write to is refused, but an outage is left to delivery", async () => {
  const { slack, adapter } = await stage();
  const { channelId, teamId: workspaceId } = slack;
  await expect(adapter.directory.address({ channelId: "#general" })).rejects.toThrow("by its id");
  await expect(adapter.directory.address({ channelId, threadId: "latest" })).rejects.toThrow("timestamp");
  await expect(adapter.directory.address({ channelId, threadId: "1.5" })).rejects.toThrow("thread_not_found");
  slack.kickBot();
  await expect(adapter.directory.address({ channelId })).rejects.toThrow("not_in_channel");
  slack.disturb(() => ({ status: 503 }));
  expect(await adapter.directory.address({ channelId, workspaceId })).toMatchObject({ channelId });
});
