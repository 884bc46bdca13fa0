import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));
const whole = (channelId) => ({ audienceChannelId: channelId, channelId });

async function setUpReading() {
  const stage = await setUp();
  /** The texts of every page. */
  async function pages(question, what) {
    const target = await stage.adapter.history.locate(question, what);
    const all = [await stage.adapter.history.read(question, target, undefined)];
    while (all.at(-1).cursor) all.push(await stage.adapter.history.read(question, target, all.at(-1).cursor));
    return all.map(({ messages }) => messages.map(({ text }) => text.replace(/<@\d+> /, "")));
  }
  return { ...stage, pages };
}

test("a public thread's audience is its parent, and a private thread's or a DM's is itself", async () => {
  const { discord, adapter, hear } = await setUp();
  const locate = async (sent, what = "thread") => adapter.history.locate(await hear(sent), what);
  const channel = whole(discord.channelId);
  const [root, hidden] = [discord.mention("Root"), discord.privateThread("Secret")];
  expect(await locate(root)).toEqual({ ...channel, threadId: root.id });
  expect(await locate(discord.reply(root, "Reply"))).toEqual({ ...channel, threadId: root.id });
  expect(await locate(discord.reply(root, "Reply"), "channel")).toEqual(channel);
  expect(await locate(hidden)).toEqual({ ...channel, audienceChannelId: hidden.channel, threadId: hidden.channel });
  expect(await locate(discord.dm("Hi"))).toEqual(whole(discord.dmChannelId));
  expect(await locate(discord.command("Hi"))).toEqual(channel);
});

test("a link locates nothing outside the question's server or DM", async () => {
  const { discord, adapter, hear } = await setUp();
  const [said, dm] = [discord.mention("Here"), discord.dm("Here")];
  const foreign = discord.linkTo(discord.say("There", { workspace: "4242", channel: "99" }));
  const outside = [
    foreign,
    foreign.replace("/4242/", `/${discord.guildId}/`),
    discord.linkTo(discord.dm("Theirs", { user: "7" })),
    discord.linkTo(dm).replace("@me", discord.guildId),
    discord.linkTo(said).replace("discord.com", "discord.com.invalid"),
    `${discord.linkTo(said)}/../../99`,
  ];
  for (const [sent, other] of [
    [said, dm],
    [dm, said],
  ]) {
    const locate = async (link) => adapter.history.locate(await hear(sent), { link });
    expect(await locate(discord.linkTo(sent))).toEqual({ ...whole(sent.channel), messageId: sent.id });
    for (const link of [...outside, discord.linkTo(other)]) expect(await locate(link)).toBeUndefined();
  }
});

test("reads a thread from its starter onwards, even before it exists", async () => {
  const { discord, hear, pages } = await setUpReading();
  const root = discord.mention("Root");
  const question = await hear(root);
  expect(await pages(question, "thread")).toEqual([["Root"]]);
  const replies = numbers(250).map((text) => discord.reply(root, text));
  const all = await pages(question, "thread");
  expect(all.map((page) => page.length)).toEqual([99, 100, 52]);
  expect(all.flat()).toEqual(["Root", ...numbers(250)]);
  expect(await pages(question, { link: discord.linkTo(replies[248]) })).toEqual([["248", "249"]]);
  expect(await pages(await hear(discord.forumPost("Post")), "thread")).toEqual([["New post\nPost"]]);
});

test("reads a channel backwards, from its end or from around a link", async () => {
  const { discord, hear, pages } = await setUpReading();
  const said = numbers(250).map((text) => discord.say(text));
  const question = await hear(discord.command("Sum up"));
  expect((await pages(question, "channel")).reverse().flat()).toEqual(numbers(250));
  const around = await pages(question, { link: discord.linkTo(said[120]) });
  expect(around).toEqual([numbers(170).slice(70), numbers(70)]);
});

test("a channel's message counts its replies, and its link leads to them", async () => {
  const { discord, adapter, hear, pages } = await setUpReading();
  discord.reply(discord.say("Root"), "Reply");
  const question = await hear(discord.mention("Sum up"));
  const [root] = (await adapter.history.read(question, whole(discord.channelId), undefined)).messages;
  expect(root.threadId).toBe(root.id);
  expect(await pages(question, { link: root.link })).toEqual([["Root", "Reply"]]);
});

test("leaves whispers out, and refuses a cursor that is no id", async () => {
  const { discord, adapter, hear, pages } = await setUpReading();
  const question = await hear(discord.dm("Hello"));
  await adapter.actions.whisper(question, "Sign in here");
  expect(await pages(question, "channel")).toEqual([["Hello"]]);
  await expect(adapter.history.read(question, whole(discord.dmChannelId), "1&limit=5")).rejects.toThrow(
    "Unknown cursor",
  );
});

test("a server's channel is internal, unless the app is only the person's own", async () => {
  const { discord, adapter, hear } = await setUp();
  const isInternal = async (sent) => adapter.directory.isInternal(await hear(sent));
  const extra = { authorizing_integration_owners: { 1: discord.userId } };
  const sent = [discord.mention("Hi"), discord.command("Hi"), discord.dm("Hi"), discord.command("Hi", { extra })];
  expect(await Promise.all(sent.map(isInternal))).toEqual([true, true, false, false]);
});
