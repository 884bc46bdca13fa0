import { expect, test } from "vitest";
import { BOT, DM, GROUP, OTHER, PERSON, refusal } from "./fake-telegram.ts";
import { bridgeTelegram, create } from "./support.ts";

const ALERTS = { id: 77, is_bot: true, first_name: "Alerts" };
const earlier = (from, text) => ({ message_id: 5, date: 1, chat: GROUP, from, text });

test("a DM has its number as id and position, and keeps its attachments", async () => {
  const { telegram, adapter } = await bridgeTelegram();
  const document = { file_id: "f", file_name: "a.pdf", mime_type: "application/pdf", file_size: 9 };
  const update = telegram.say(DM, undefined, { caption: "Read this", document });
  const { message, response } = await adapter.receive(telegram.webhook(update));
  expect(message).toMatchObject({
    kind: "dm",
    id: "101",
    position: "101",
    threadId: "11",
    text: "Read this",
    author: { userId: "11", name: "Requester" },
    attachments: [{ name: "a.pdf", mimeType: "application/pdf", size: 9 }],
  });
  expect(await response.text()).toBe("OK");
});

test.for([
  ["a mention", "@Helper_Bot stop", {}, { kind: "mention", bareText: "stop", threadId: "-1005" }],
  ["chatter", "Lunch?", {}, { kind: "subscribed", isForOthers: undefined }],
  ["a longer name", "@helper_bot2 hi", {}, { kind: "subscribed", isForOthers: true }],
  ["an edit", "@helper_bot hi", { edit_date: 7 }, { kind: "mention", id: "101", isEdit: true, sentAt: 7000 }],
  ["a command", "/help@helper_bot", {}, { kind: "mention", text: "/help", bareText: "help", position: "101" }],
  ["a command with words", "/ask why?", {}, { kind: "mention", text: "/ask why?", bareText: "why?" }],
  [
    "a reply to the bot, which stays in the group's conversation",
    "Why?",
    { message_thread_id: 5, reply_to_message: earlier(BOT, "Because") },
    { threadId: "-1005", underBot: true, quotes: [{ kind: "reply", author: "Helper", text: "Because" }] },
  ],
  [
    "a reply to a photo",
    "What is this?",
    { reply_to_message: { ...earlier(BOT, undefined), photo: [{ file_id: "p" }] } },
    { attachments: [{ name: "image" }], quotes: [{ original: { fileIds: [expect.stringContaining('"p"')] } }] },
  ],
  ["a reply to a person", "Yes", { reply_to_message: earlier(OTHER, "Lunch?") }, { isForOthers: true }],
  [
    "a message in a topic",
    "Hi",
    { message_thread_id: 5, is_topic_message: true, reply_to_message: earlier(OTHER, undefined) },
    { threadId: "-1005:5", channelId: "-1005", isForOthers: undefined, quotes: [] },
  ],
])("in a group: %s", async ([, text, fields, expected]) => {
  const { telegram, receive } = await bridgeTelegram();
  expect(await receive(telegram.say(GROUP, text, fields))).toMatchObject(expected);
});

test("bots, reactions and unaddressed posts pass only where they are admitted", async () => {
  const outcomes = async (admits) => {
    const { telegram, receive } = await bridgeTelegram({ admits });
    const thumb = [{ type: "emoji", emoji: "👍" }];
    const reaction = { chat: GROUP, message_id: 5, user: PERSON, old_reaction: [], new_reaction: thumb };
    return Promise.all([
      receive(telegram.say(GROUP, "Disk full", { from: ALERTS })),
      receive(telegram.say(GROUP, "@helper_bot hi", { from: BOT })),
      receive(telegram.update({ message_reaction: reaction })),
    ]);
  };
  expect(await outcomes({})).toEqual([undefined, undefined, undefined]);
  expect(await outcomes({ bots: ["77", "900"], reactions: true })).toMatchObject([
    { kind: "subscribed", author: { isBot: true } },
    undefined,
    { kind: "reaction", threadId: "-1005", reaction: { emoji: "👍", added: true, messageId: "5" } },
  ]);
  expect(await outcomes({ autoRespond: ["-1005"] })).toMatchObject([
    { kind: "mention", isAutomatic: true },
    undefined,
    undefined,
  ]);
});

test("a wrong secret and a broken body are refused", async () => {
  const { telegram, adapter } = await bridgeTelegram();
  const wrong = telegram.webhook(telegram.say(DM, "Hi"), "guess");
  await expect(adapter.receive(wrong)).rejects.toMatchObject({ name: "WebhookError", status: 401 });
  await expect(adapter.receive(telegram.webhook("{"))).rejects.toMatchObject({ name: "WebhookError", status: 400 });
});

test("the adapter's own dedupe does not swallow a redelivery, and its cache does not grow", async () => {
  const { telegram, sdk, receive } = await bridgeTelegram();
  const update = telegram.say(DM, "Hi");
  expect([await receive(update), await receive(update)]).toMatchObject([{ id: "101" }, { id: "101" }]);
  expect((await sdk.fetchMessages("telegram:11")).messages).toEqual([]);
});

test("an album is handed over late, as one message, and webhooks beside it keep their own", async () => {
  const { telegram, receive } = await bridgeTelegram();
  const photo = (caption) => telegram.say(DM, undefined, { caption, media_group_id: "g", photo: [{ file_id: "p" }] });
  const updates = [photo("Two views"), photo(undefined), telegram.say(DM, "One"), telegram.say(GROUP, "Two")];
  const [first, second, ...others] = await Promise.all(updates.map(receive));
  expect([first, second].filter(Boolean)).toMatchObject([
    { text: "Two views", attachments: [{ name: "image" }, { name: "image" }] },
  ]);
  expect(others.map(({ text }) => text)).toEqual(["One", "Two"]);
});

test("a slow typing sign does not hold up the message", async () => {
  const { telegram, receive } = await bridgeTelegram();
  telegram.fault = (method) => (method === "sendChatAction" ? new Promise(() => {}) : undefined);
  expect(await receive(telegram.say(DM, "Hi"))).toMatchObject({ text: "Hi" });
});

test("while the adapter cannot learn who it is, its 503 is passed on", async () => {
  const { telegram, adapter, receive } = await bridgeTelegram();
  const update = telegram.say(GROUP, "@helper_bot hi");
  telegram.fault = () => refusal(502, "Bad Gateway");
  expect((await adapter.receive(telegram.webhook(update))).response.status).toBe(503);
  telegram.fault = () => undefined;
  expect(await receive(update)).toMatchObject({ kind: "mention" });
});

test("one adapter object serves two runtimes", async () => {
  const { telegram, sdk, adapter } = await bridgeTelegram();
  const second = await create(sdk);
  for (const each of [adapter, second, adapter]) {
    const { message } = await each.receive(telegram.webhook(telegram.say(GROUP, "@helper_bot hi")));
    expect(message.kind).toBe("mention");
  }
});

test("it never polls, and needs a secret", async () => {
  const { telegram, receive } = await bridgeTelegram();
  await receive(telegram.say(GROUP, "Hi"));
  expect(telegram.calls.map(({ method }) => method)).toEqual(["getMe"]);
  await expect(create(telegram.adapter({ mode: "polling" }))).rejects.toThrow('needs mode: "webhook"');
  await expect(create(telegram.adapter({ secretToken: "" }))).rejects.toThrow("set secretToken");
});
