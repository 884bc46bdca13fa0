import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

/** Any event, as a listener forwards it. */
const forwarded = (discord, name, data) => ({
  webhooks: async () => [
    new Request("http://127.0.0.1:1/", {
      method: "POST",
      headers: { "x-discord-gateway-token": discord.env.DISCORD_BOT_TOKEN },
      body: JSON.stringify({ type: `GATEWAY_${name}`, data }),
    }),
  ],
});

function update(discord, sent, fields = {}) {
  const { raw } = discord.messages().find(({ id }) => id === sent.id);
  return forwarded(discord, "MESSAGE_UPDATE", { ...raw, guild_id: discord.guildId, ...fields });
}
const ago = (ms) => ({ edited_timestamp: new Date(Date.now() - ms).toISOString() });

test("an edit keeps its message's id and conversation, and takes the time of the edit", async () => {
  const { discord, hear, routes } = await setUp();
  const root = discord.say("Root", { sentAt: Date.now() - 3_600_000 });
  const [reply, dm] = [discord.reply(root, "Reply"), discord.dm("Private")];
  const edited = await hear(discord.edit(root, "New"));
  expect(edited).toMatchObject({ isEdit: true, kind: "subscribed", id: root.id, threadId: root.id, text: "New" });
  expect(Date.now() - edited.sentAt).toBeLessThan(60_000);
  expect(await hear(discord.edit(reply, "New"))).toMatchObject({ isEdit: true, id: reply.id, threadId: root.id });
  expect(await hear(discord.edit(dm, "New"))).toMatchObject({ isEdit: true, kind: "dm", threadId: dm.channel });
  expect((await hear(update(discord, root))).threadId).toBe(discord.channelId);
  expect(routes()).toEqual([]);
});

test("only a recent edit is a mention", async () => {
  const { discord, hear } = await setUp();
  const said = discord.say("Hello");
  expect(await hear(discord.edit(said, "Hello", { mention: true }))).toMatchObject({
    kind: "mention",
    bareText: "Hello",
    place: { channel: said.channel, starter: said.id },
  });
  expect(await hear(update(discord, said, ago(600_000)))).toMatchObject({ kind: "subscribed", bareText: "Hello" });
});

test("a bot's edit is no mention, and a person's of an overheard post is one", async () => {
  const { discord, hear } = await setUp(({ forumChannelId }) => ({ bots: ["77"], autoRespond: ["5", forumChannelId] }));
  const post = discord.forumPost("Old", { title: "Title" });
  const others = [{ bot: true }, { bot: true, user: "77" }, { channel: "5" }].map((by) => discord.say("Old", by));
  for (const sent of [post, ...others]) {
    const edited = await hear(discord.edit(sent, "New", { mention: true }));
    const kind = edited.author.isBot ? "subscribed" : "mention";
    expect(edited).toMatchObject({ isEdit: true, kind, threadId: sent.id, isAutomatic: undefined });
  }
  expect((await hear(discord.edit(post, "New"))).text).toBe("Title\nNew");
});

test("drops its own edits, unfurls, pins and withheld content without a call", async () => {
  const { discord, hear, routes } = await setUp();
  const said = discord.mention("Hello");
  const dropped = [
    discord.edit(discord.say("Own", { user: discord.botUserId }), "New"),
    forwarded(discord, "MESSAGE_UPDATE", { id: said.id, channel_id: said.channel, embeds: [{ title: "Page" }] }),
    update(discord, said, { pinned: true }),
    update(discord, said, { ...ago(0), content: "", mentions: [], mention_roles: ["9"] }),
  ];
  for (const sent of dropped) expect(await hear(sent)).toBeUndefined();
  expect(routes()).toEqual([]);
});

test("passes on every deletion, and refuses one that names no message", async () => {
  const { discord, hear, receive, routes } = await setUp();
  const own = discord.reply(discord.say("Root"), "Own", { user: discord.botUserId });
  const where = { isDeleted: true, kind: "subscribed", workspaceId: discord.guildId, threadId: own.channel };
  expect(await hear(discord.remove(own))).toMatchObject({ ...where, id: own.id });
  expect(await hear(discord.remove(discord.dm("Hi")))).toMatchObject({ workspaceId: "@me", isDM: true });
  const bulk = (ids) =>
    receive(forwarded(discord, "MESSAGE_DELETE_BULK", { ids, channel_id: own.channel, guild_id: discord.guildId }));
  expect(await bulk(["1", "2", "3"])).toMatchObject({
    message: { ...where, id: "1" },
    more: [{ id: "2" }, { id: "3" }],
  });
  await expect(bulk(undefined)).rejects.toMatchObject({ status: 400 });
  expect(routes()).toEqual([]);
});
