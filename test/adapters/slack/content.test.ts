import * as fc from "fast-check";
import { expect, test } from "vitest";
import { textOfBlocks } from "../../../adapters/slack/blocks.ts";
import { stage } from "./stage.ts";

const plain = (text) => ({ type: "plain_text", text });
const mrkdwn = (text) => ({ type: "mrkdwn", text });
const words = (text, style?) => ({ type: "text", text, style });
const section = (...elements) => ({ type: "rich_text_section", elements });
const rich = (...elements) => ({ type: "rich_text", elements });
const raw = (text) => ({ type: "raw_text", text });
const option = (text) => ({ text: plain(text), value: "hidden" });
const birds = {
  type: "table",
  rows: [
    [raw("Heron"), null, { type: "raw_number", value: 41 }],
    [rich(section(words("Ibis|a\nb"))), { type: "raw_number", value: 73, text: "73" }, raw("")],
    [raw("Owl"), { type: "raw_number", value: 0 }, { type: "raw_boolean", value: false }],
  ],
};
const BIRDS = "| Heron |  | 41 |\n| Ibis\\|a<br>b | 73 |  |\n| Owl | 0 | false |";

async function heard(text, extra) {
  const { slack, hear } = await stage();
  return hear(slack.dm(text, { extra }));
}

test.for([{ attachments: [{ fallback: "[no preview available]", blocks: [birds] }] }, { blocks: [birds] }])(
  "a pasted table keeps its rows and columns, as its author's words: %#",
  async (extra) => expect(await heard("Add up", extra)).toMatchObject({ text: `Add up\n${BIRDS}`, quotes: [] }),
);

test("rich text is read once, and in its order around a table", async () => {
  const item = (text) => section(words(text));
  const list = { type: "rich_text_list", style: "ordered", indent: 1, elements: [item("x"), item("y")] };
  const blocks = [rich(section(words("Do ", {}), words("it", { bold: true })), list)];
  expect((await heard("Do *it*\n    a. x\n    b. y", { blocks })).text).toBe("Do *it*\n    a. x\n    b. y");
  const around = [rich(item("Before")), birds, rich(item("After"))];
  expect((await heard("Before\nAfter", { blocks: around })).text).toBe(`Before\n${BIRDS}\nAfter`);
});

test.for([
  [rich(section(words("a &lt; b", { code: true }), { type: "emoji", name: "eyes" })), "`a &lt; b`:eyes:"],
  [rich(section({ type: "link", url: "https://a.example", text: "A" })), "[A](https://a.example)"],
  [rich(section({ type: "channel", channel_id: "C1" }, { type: "broadcast", range: "here" })), "<#C1><!here>"],
  [rich(section({ type: "date", timestamp: 86_400, format: "{date}" })), "1970-01-02T00:00Z"],
  [rich(section({ type: "color", value: "#F405B3" }, { type: "canvas", file_id: "F1" })), "#F405B3F1"],
  [rich({ type: "rich_text_quote", elements: [words("a\nb")] }), "> a\n> b"],
  [rich({ type: "rich_text_list", style: "ordered", offset: 4, elements: [section(words("e"))] }), "5. e"],
  [
    {
      type: "section",
      text: mrkdwn("A &amp; B"),
      fields: [plain("F")],
      accessory: { type: "button", text: plain("Go") },
    },
    "A & B\nF\n[Button: Go]",
  ],
  [{ type: "image", title: plain("Load"), alt_text: "A peak", image_url: "https://i" }, "![Load: A peak](https://i)"],
  [
    {
      type: "actions",
      elements: [{ type: "radio_buttons", options: ["A", "B"].map(option), initial_option: option("B") }],
    },
    "[Field: A, B; chosen: B]",
  ],
  [
    { type: "input", label: plain("Due"), element: { type: "datepicker", initial_date: "2027-01-02" } },
    "Due\n[Field: chosen: 2027-01-02]",
  ],
  [{ type: "plan", title: "Plan", tasks: [{ task_id: "1", title: "Look", status: "error" }] }, "Plan\n[error] Look"],
  [{ type: "carousel", elements: [{ type: "card", title: mrkdwn("T"), body: mrkdwn("B") }] }, "T\nB"],
  [
    { type: "data_visualization", title: "Sales", chart: { type: "pie", segments: [{ label: "EU", value: 4 }] } },
    "[Chart: Sales, pie]\nEU: 4",
  ],
  [{ type: "not_yet_known", title: plain("T"), child_blocks: [{ type: "header", text: plain("H") }] }, "T\nH"],
])("block %# is read", ([block, text]) => expect(textOfBlocks([block])).toBe(text));

test("no block, however malformed, throws", async () => {
  const types = "table data_visualization image date rich_text_list static_select call feedback_buttons".split(" ");
  const names = "rows chart elements options indent timestamp call series text style slack_file".split(" ");
  const fields = fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 }));
  const reads = (type, rest) => typeof textOfBlocks([{ ...rest, type }]) === "string";
  await fc.assert(fc.property(fc.constantFrom(...types), fields, reads), { seed: 1, numRuns: 500 });
});

test("an alert keeps its addresses", async () => {
  const alert = {
    title: "Disk full",
    title_link: "https://a.example/1",
    fields: [{ title: "Errors", value: 0 }],
    image_url: "https://a.example/graph.png",
    actions: [{ type: "button", text: "Runbook", url: "https://a.example/book" }],
    blocks: [{ type: "actions", elements: [{ type: "button", text: plain("Mute"), url: "https://a.example/mute" }] }],
  };
  expect((await heard("Why?", { attachments: [alert] })).quotes[0].text.split("\n")).toEqual([
    "[Disk full](https://a.example/1)",
    "Errors: 0",
    "[Mute](https://a.example/mute)",
    "[Runbook](https://a.example/book)",
    "![](https://a.example/graph.png)",
  ]);
});

test("a forward brings its files, its table, its own attachments and its time", async () => {
  const forward = {
    ...{ is_share: true, author_id: "U0OTHER", channel_id: "C0ELSE", ts: "86400.000100", text: "Look" },
    files: [{ id: "F1", name: "shot.png", mimetype: "image/png" }],
    message_blocks: [{ message: { blocks: [rich(section(words("Look")))], attachments: [{ blocks: [birds] }] } }],
  };
  expect(await heard("", { attachments: [forward] })).toMatchObject({
    attachments: [{ id: "F1", name: "shot.png" }],
    quotes: [
      {
        text: `Look\n1970-01-02T00:00Z\n${BIRDS}\n[File: shot.png]`,
        source: { userId: "U0OTHER", fileIds: ["F1"] },
        original: { id: "86400.000100", channelId: "C0ELSE", fileIds: ["F1"] },
      },
    ],
  });
});

test("a list's item has its columns' names", async () => {
  const schema = [{ key: "s", name: "Status", options: { choices: [{ value: "Opt1", label: "Done" }] } }];
  const attachments = [{ list_record: { record: { fields: [{ key: "s", value: "Opt1" }] }, schema } }];
  expect((await heard("This?", { attachments })).quotes[0].text).toBe("Status: Done");
});

test("people, groups and channels get their names, each by one look-up", async () => {
  const { slack, hear, argsOf } = await stage();
  const text = `<@U0OTHER> of <!subteam^S0OPS> in <#${slack.channelId}|> or <#C0GONE>`;
  const named = `<@U0OTHER> (@Teammate U0OTHER) of <!subteam^S0OPS> (@team-s0ops) in <#${slack.channelId}> (#general) or <#C0GONE>`;
  for (let round = 0; round < 2; round++)
    expect((await hear(slack.mention(text, { roles: ["S0OPS"] }))).bareText).toBe(named);
  expect([slack.calls.length, argsOf("users.info")]).toEqual([4, [{ user: "U0OTHER" }]]);
});

test("a private channel is named only to a member, in private", async () => {
  const { slack, hear } = await stage();
  slack.say("Hi", { channel: "G0SECRET", user: "U0MEMBER" });
  const asked = [slack.dm("<#G0SECRET>"), slack.mention("<#G0SECRET>", { user: "U0MEMBER" })];
  for (const sent of asked) expect((await hear(sent)).text).toMatch(/<#G0SECRET>$/);
  expect((await hear(slack.dm("<#G0SECRET>", { user: "U0MEMBER" }))).text).toBe("<#G0SECRET> (#privategroup)");
});

test("a name that cannot be looked up costs only the name", async () => {
  const { slack, hear } = await stage();
  slack.disturb(() => ({ status: 500 }));
  expect((await hear(slack.dm("Ask <@U0OTHER>"))).text).toBe("Ask <@U0OTHER>");
});

test("a person who writes through an app is heard, and the app itself is not", async () => {
  const { slack, hear } = await stage();
  const extra = { bot_id: "B0APP", app_id: "A0APP", bot_profile: { name: "Mailer" } };
  const { kind, author } = await hear(slack.mention("Hi", { extra }));
  expect([kind, author]).toEqual(["mention", { userId: slack.userId }]);
  expect(await hear(slack.mention("Hi", { bot: true }))).toBeUndefined();
});

test("an allowed app's mention counts in a block or an attachment, but not in what it forwards", async () => {
  const { slack, hear } = await stage({ admit: () => ({ bots: ["B0APP"] }) });
  const text = `<@${slack.botUserId}> look`;
  const post = (extra) => hear(slack.say("Alert", { bot: true, extra: { bot_id: "B0APP", ...extra } }));
  const blocks = [rich(section({ type: "user", user_id: slack.botUserId }))];
  for (const extra of [{ blocks }, { blocks: [{ type: "section", text: mrkdwn(text) }] }, { attachments: [{ text }] }])
    expect((await post(extra)).kind).toBe("mention");
  expect(await post({ attachments: [{ text, is_share: true }] })).toBeUndefined();
});

test.for([
  ["USLACKBOT", ["USLACKBOT"], "mention"],
  ["USLACKBOT", [], undefined],
  ["USLACK", ["USLACK"], undefined],
  ["USLACK", [], undefined],
])("a mention by %s, with %j allowed, is %s", async ([user, bots, kind]) => {
  const { slack, hear } = await stage({ admit: ({ channelId }) => ({ bots, autoRespond: [channelId] }) });
  const message = await hear(slack.mention("Reminder: report", { user }));
  expect([message?.kind, message?.author.isBot]).toEqual([kind, kind && true]);
});

test.for([true, false])("a thread is read from its start (Slack gives the newest page: %s)", async (isNewest) => {
  const { slack, adapter, hear } = await stage();
  if (isNewest) slack.listNewestReplies();
  const root = slack.say("Root");
  for (let index = 0; index < 105; index++) slack.reply(root, `note-${index}`);
  const question = await hear(slack.reply(root, "Well?", { mention: true }));
  const target = await adapter.history.locate(question, "thread");
  const first = await adapter.history.read(question, target);
  const second = await adapter.history.read(question, target, first.cursor);
  expect([first.messages[1].text, first.messages.length + second.messages.length]).toEqual(["note-0", 107]);
});

test("a canvas, a list and a photo's smaller copy are opened", async () => {
  const { slack, adapter, hear } = await stage();
  const files = [
    { name: "Plan", mimeType: "application/vnd.slack-docs", data: "<h1>Plan</h1>" },
    { name: "Bugs", mimeType: "application/vnd.slack-list", data: "Name,Status" },
    { name: "photo.heic", mimeType: "image/heic", data: "large" },
  ];
  const question = await hear(slack.dm("Read", { files }));
  const [canvas, list, photo] = question.attachments;
  const open = (how, file) => adapter.files[how](question, file, question.id, new AbortController().signal);
  expect(await (await open("download", canvas)).text()).toBe("<h1>Plan</h1>");
  expect([list.name, await (await open("download", list)).text()]).toEqual(["Bugs.csv", "Name,Status"]);
  for (const file of [photo, { ...photo, previewUrl: undefined }])
    expect((await open("preview", file)).headers.get("content-type")).toBe("image/png");
  expect(await open("preview", canvas)).toBeUndefined();
});
