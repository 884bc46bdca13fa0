import { expect, test } from "vitest";
import { Paginator } from "../../lib/reply/paginate.ts";
import { DM, GROUP, refusal } from "./fake-telegram.ts";
import { bridgeTelegram, page, STAMP } from "./support.ts";

const REQUEST_ID = "a1b2c3d4e5f6-1234567";
const asking = (threadId, more = {}) =>
  page("Approve?", {
    panel: {
      title: "Run delete_rows?",
      request: { requestId: REQUEST_ID, threadId, buttons: [{ label: "Approve", choice: "approve1" }] },
      ...more,
    },
  });

test("a message is posted, edited, edited to the same text, and removed", async () => {
  const { telegram, adapter, placeIn } = await bridgeTelegram();
  const place = await placeIn(DM);
  const shown = await adapter.show(place, page("One"), undefined, STAMP);
  expect(shown).toEqual({ id: "103", text: "One" });
  await adapter.show(place, page("Two"), shown, STAMP);
  expect(await adapter.show(place, page("Two"), { id: "103" }, STAMP)).toEqual({ id: "103", text: "Two" });
  expect(telegram.texts(DM)).toEqual(["Two"]);
  await adapter.remove(place, shown);
  await expect(adapter.show(place, page("Three"), shown, STAMP)).rejects.toMatchObject({ trouble: { kind: "gone" } });
});

test("text that grows when it is escaped loses nothing", async () => {
  const { telegram, adapter, placeIn } = await bridgeTelegram({ hasRichMessages: false });
  const place = await placeIn(DM);
  const source = Array.from({ length: 500 }, (_, index) => `(${index}...!)`).join(" ");
  for (const each of new Paginator(adapter.style(place, { plain: false })).pages(source, false)) {
    await adapter.show(place, each, undefined, STAMP);
  }
  expect(telegram.texts(DM)).toHaveLength(2);
  expect(telegram.texts(DM).join(" ").replaceAll("\\", "")).toBe(source);
});

test.for([
  [refusal(429, "Too Many Requests", { retry_after: 7 }), { kind: "limited", retryAfterMs: 7000 }],
  [refusal(403, "Forbidden: bot was blocked by the user"), { kind: "forbidden" }],
  [refusal(401, "Unauthorized"), { kind: "forbidden" }],
  [refusal(400, "Bad Request: not enough rights to send text messages to the chat"), { kind: "forbidden" }],
  [refusal(400, "Bad Request: ENTITIES_TOO_LONG"), { kind: "rejected" }],
  [refusal(502, "Bad Gateway"), { kind: "uncertain" }],
  ["reset", { kind: "uncertain" }],
])("%j is the trouble %j", async ([fault, trouble]) => {
  const { telegram, adapter, placeIn } = await bridgeTelegram();
  const place = await placeIn(GROUP);
  telegram.fault = () => fault;
  await expect(adapter.show(place, page("Hi"), undefined, STAMP)).rejects.toMatchObject({ trouble });
});

test.for([
  ["a DM", DM, {}, "11"],
  ["a group", GROUP, {}, "-1005"],
  ["a topic", GROUP, { message_thread_id: 5, is_topic_message: true }, "-1005:5"],
])("the longest button comes back as a click in %s", async ([, chat, fields, threadId]) => {
  const { telegram, adapter, placeIn, receive } = await bridgeTelegram();
  const place = await placeIn(chat, fields);
  const shown = await adapter.show(place, asking(threadId), undefined, STAMP);
  const [card] = telegram.messages;
  const press = telegram.press(card, "Approve");
  const click = await receive(press);
  expect(click).toMatchObject({ kind: "click", threadId, place, click: { requestId: REQUEST_ID, choice: "approve1" } });
  expect((await receive(press)).id).toBe(click.id);
  expect((await receive(telegram.press(card, "Approve"))).id).not.toBe(click.id);
  expect(await receive({ callback_query: { ...press.callback_query, data: "other" } })).not.toHaveProperty("click");
  await adapter.show(place, page("Approved"), shown, STAMP);
  expect(card).toMatchObject({ text: "Approved", buttons: [] });
});

test("a panel's text is literal, and its prose gives way to its code", async () => {
  const { telegram, adapter, placeIn } = await bridgeTelegram();
  const place = await placeIn(DM);
  await adapter.show(place, asking("11", { text: "[a](b) *c*\n# d", code: "{ _: 1 }" }), undefined, STAMP);
  const large = { text: ".".repeat(1500), code: `${"x".repeat(1497)}END`, note: "Small print" };
  await adapter.show(place, asking("11", large), undefined, STAMP);
  const [small, shortened] = telegram.texts(DM);
  expect(small).toBe("*Run delete\\_rows?*\n\\[a\\]\\(b\\) \\*c\\*\n\\# d\n\n```\n{ _: 1 }\n```");
  expect(shortened.endsWith(`…\n\n\`\`\`\n${large.code}\n\`\`\`\n\nSmall print`)).toBe(true);
});

test("a card is shown, unless the adapter would cut it", async () => {
  const { telegram, adapter, placeIn } = await bridgeTelegram();
  const place = await placeIn(DM);
  const card = (content) => page("", { card: { type: "card", title: "News", children: [{ type: "text", content }] } });
  await adapter.show(place, card("Hi @all"), undefined, STAMP);
  const refused = adapter.show(place, card("a.".repeat(1500)), undefined, STAMP);
  await expect(refused).rejects.toMatchObject({ trouble: { kind: "rejected" } });
  expect(telegram.texts(DM)).toEqual(["*News*\nHi @\u200ball"]);
});

test.for([
  ["@everyone and <users/all>", "@|everyone and <|users/all>"],
  ["&#64;all", "&|#64;all"],
  ["me@all.example, @types/node and a < b", "me@all.example, @types/node and a < b"],
])("model text %s pings no group", async ([source, expected]) => {
  const { adapter, placeIn } = await bridgeTelegram();
  const { format } = adapter.style(await placeIn(GROUP), { plain: false });
  expect(format(source, false).replaceAll("\u200b", "|")).toBe(expected);
});

test("a ping, an upload, a reaction and a whisper each go where they belong", async () => {
  const { telegram, adapter, receive } = await bridgeTelegram();
  const question = await receive(telegram.say(GROUP, "@helper_bot hi"));
  await adapter.show(question.place, page("Over to *you*", { plain: true, ping: { user: "12" } }), undefined, STAMP);
  const file = { name: "a.csv", mimeType: "text/csv", data: new TextEncoder().encode("1,2") };
  expect(await adapter.files.upload(question.place, file, STAMP)).toEqual({ id: "104", fileName: "a.csv" });
  expect(await telegram.messages[1].document.text()).toBe("1,2");
  await adapter.actions.react(question, question.id, "eyes", true);
  expect(telegram.calls.at(-1).params).toMatchObject({ message_id: 101, reaction: [{ emoji: "👀" }] });
  await adapter.actions.whisper(question, "Only you");
  telegram.fault = () => refusal(403, "Forbidden: bot can't initiate conversation with a user");
  await expect(adapter.actions.whisper(question, "Secret")).rejects.toMatchObject({ trouble: { kind: "forbidden" } });
  expect(telegram.calls.at(-1).params.chat_id).toBe("11");
  expect(telegram.texts(DM)).toEqual(["Only you"]);
  expect(telegram.texts(GROUP)).toEqual(["[@12](tg://user?id=12)\nOver to \\*you\\*", ""]);
});
