import { expect, test } from "vitest";
import { setUp } from "./discord-stage.ts";

const photo = { name: "IMG_1.heic", mimeType: "image/heic", data: "heic" };
const poll = {
  question: { text: "Lunch?" },
  answers: [
    { answer_id: 1, poll_media: { text: "Pizza", emoji: { id: null, name: "🍕" } } },
    { answer_id: 2, poll_media: { text: "Soup" } },
  ],
  allow_multiselect: true,
  expiry: "2027-01-04T12:00:00+00:00",
};
const rawOf = (discord, sent) => discord.messages(sent).find(({ id }) => id === sent.id).raw;
const replyTo = (raw) => ({ extra: { type: 19, referenced_message: raw } });
const signal = new AbortController().signal;

test.for([
  [{ poll }, "[poll, several answers allowed, open until 2027-01-04T12:00:00+00:00] Lunch?\n- 🍕 Pizza\n- Soup"],
  [
    {
      poll: {
        ...poll,
        allow_multiselect: false,
        results: { is_finalized: true, answer_counts: [{ id: 2, count: 3 }] },
      },
    },
    "[poll, closed] Lunch?\n- 🍕 Pizza (votes: 0)\n- Soup (votes: 3)",
  ],
  [{ sticker_items: [{ id: "1", name: "Wave", format_type: 3 }] }, "[sticker: Wave]"],
  [{ attachments: [{ id: "1", filename: "a.png", description: "A red build" }] }, "[a.png shows: A red build]"],
  [{ activity: { type: 1 }, application: { name: "Chess" } }, "[invitation to Chess]"],
  [
    {
      components: [
        {
          type: 17,
          components: [
            {
              type: 9,
              components: [{ type: 10, content: "Deploy" }],
              accessory: { type: 2, label: "Log", url: "https://ci.test/1" },
            },
            { type: 12, items: [{ media: { url: "https://ci.test/a.png" }, description: "Graph" }] },
            {
              type: 1,
              components: [
                { type: 3, placeholder: "Stage", options: [{ label: "Live", description: "Careful", default: true }] },
              ],
            },
          ],
        },
      ],
    },
    "Deploy\n[button: Log https://ci.test/1]\n[picture: Graph https://ci.test/a.png]\n[menu: Stage]\n- Live (Careful) [selected]",
  ],
])("what a message shows is read, also in a reply to it: %#", async ([extra, text]) => {
  const { discord, hear } = await setUp();
  const sent = discord.dm("", { extra });
  expect((await hear(sent)).text).toBe(text);
  expect((await hear(discord.dm("And?", replyTo(rawOf(discord, sent))))).quotes[0].text).toContain(text);
});

test("an embed keeps its addresses, and its picture is read through Discord's proxy", async () => {
  const { discord, hear } = await setUp();
  const image = {
    url: "https://grafana.test/p.png",
    proxy_url: "https://images-ext-1.discordapp.net/external/x/p.png",
  };
  const embed = {
    ...{ title: "Disk full", url: "https://grafana.test/1", timestamp: "2027-01-02T03:04:05Z", image },
    ...{ author: { name: "Grafana" }, provider: { name: "Ops" }, thumbnail: { url: "https://grafana.test/logo.png" } },
  };
  const text =
    "Ops\nDisk full\nhttps://grafana.test/1\n[thumbnail: https://grafana.test/logo.png]\n2027-01-02T03:04:05Z";
  expect(await hear(discord.dm("", { extra: { embeds: [embed] } }))).toMatchObject({
    quotes: [{ kind: "embed", author: "Grafana", text }],
    attachments: [{ name: "p.png", url: image.proxy_url }],
  });
});

test("a reply brings the files, the forward and the reactions of its message, or says that it is gone", async () => {
  const { discord, adapter, hear } = await setUp();
  const extra = {
    message_snapshots: [{ message: { content: "Passed on" } }],
    reactions: [{ count: 2, emoji: { name: "👍" } }],
  };
  const original = discord.say("", { files: [photo], extra });
  const reply = await hear(discord.mention("What is this?", replyTo(rawOf(discord, original))));
  expect(reply.quotes[0].text).toBe("[reactions: 👍 2]\n[file: IMG_1.heic]\n[forwarded]\nPassed on");
  const [file] = reply.attachments;
  discord.expireFiles();
  expect(await (await adapter.files.download(reply, file, file.messageId, signal)).text()).toBe("heic");
  expect((await hear(discord.mention("And?", replyTo(null)))).quotes[0].text).toContain("deleted");
});

test("a reply to a whisper does not quote it", async () => {
  const { discord, adapter, hear } = await setUp();
  await adapter.actions.whisper(await hear(discord.dm("Sign in")), "https://sign-in.test/once");
  const reply = await hear(discord.dm("This?", replyTo(discord.messages().at(-1).raw)));
  expect(reply.quotes[0].text).not.toContain("sign-in");
});

test("a picture has a copy from the media proxy, of at most 2,000 pixels a side", async () => {
  const { discord, adapter, hear } = await setUp();
  const question = await hear(discord.dm("", { files: [photo, { name: "a.txt", mimeType: "text/plain", data: "a" }] }));
  discord.expireFiles();
  const [copy, none] = await Promise.all(
    question.attachments.map((file) => adapter.files.preview(question, file, question.id, signal)),
  );
  expect([copy.headers.get("content-type"), none]).toEqual(["image/webp", undefined]);

  const large = {
    filename: "1.jpg",
    title: "東京",
    content_type: "image/jpeg",
    width: 3000,
    height: 4000,
    proxy_url: "https://media.discordapp.net/1.jpg?ex=1&hm=2&",
  };
  expect((await hear(discord.dm("", { extra: { attachments: [large] } }))).attachments).toMatchObject([
    { name: "東京.jpg", previewUrl: "https://media.discordapp.net/1.jpg?ex=1&hm=2&format=webp&width=1500&height=2000" },
  ]);
});

test("people, roles, channels and times are named, outside code, and each is looked up once", async () => {
  const { discord, hear, routes } = await setUp();
  const { teamRoleId: role, channelId: channel } = discord;
  const mentions = [{ id: discord.botUserId }, { id: "7", username: "t7", member: { nick: "Seven" } }];
  expect((await hear(discord.mention("<@7> <t:1618953630:R> `<@7>`", { extra: { mentions } }))).bareText).toBe(
    "<@7> (@Seven) <t:1618953630:R> (2021-04-20T21:20:30Z) `<@7>`",
  );
  expect(routes()).toEqual([]);
  for (const _ of [1, 2])
    expect(
      await hear(discord.mention(`<@&${role}> <#${channel}>`, { extra: { embeds: [{ description: "<@8>" }] } })),
    ).toMatchObject({
      bareText: `<@&${role}> (@Team) <#${channel}> (#general)`,
      quotes: [{ text: "<@8> (@Teammate 8)" }],
    });
  expect(routes()).toHaveLength(3);
});

test("a private thread or another server's channel is not named, and a failed look-up costs only the name", async () => {
  const { discord, hear } = await setUp();
  const hidden = `<#${discord.privateThread("Hush").channel}> <#${discord.say("Far", { workspace: "900" }).channel}>`;
  expect((await hear(discord.mention(hidden))).bareText).toBe(hidden);
  discord.disturb(() => ({ status: 500 }));
  expect((await hear(discord.mention("<#5>"))).bareText).toBe("<#5>");
});

test("a forum post has its title and tags, when it mentions the bot, is edited or is read later", async () => {
  const { discord, adapter, hear } = await setUp();
  const post = discord.forumPost("help", { title: "Build fails", tags: ["bug"], mention: true });
  const text = `Build fails [tags: bug]\n<@${discord.botUserId}> help`;
  expect(await hear(post)).toMatchObject({ text, bareText: "help" });
  const { messages } = await adapter.history.earlier(await hear(discord.reply(post, "Well?", { mention: true })), 10);
  expect(messages.map((each) => each.text)).toEqual([text]);
  expect((await hear(discord.edit(post, "Solved"))).text).toBe("Build fails [tags: bug]\nSolved");
});

test("the roles of a fetched message's author are looked up when they matter", async () => {
  const { discord, adapter, routes } = await setUp();
  discord.join("42", { roles: ["9"] });
  const isInGroup = (author, ids) => adapter.directory.isInGroup(author, ids, discord.guildId);
  expect([await isInGroup({ userId: "42", roles: [] }, ["9"]), routes()]).toEqual([false, []]);
  expect([await isInGroup({ userId: "42" }, ["9"]), await isInGroup({ userId: "42" }, ["8"])]).toEqual([true, false]);
});
