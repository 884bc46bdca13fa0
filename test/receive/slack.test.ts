import { expect } from "vitest";
import { THUMBNAIL } from "../../testing/slack/files.ts";
import { test } from "../support/world.ts";

test("either webhook of a mention is enough, and both give one answer", async ({ start }) => {
  const world = await start();
  for (const chosen of [[0], [1], [1, 0]]) {
    const mention = world.slack.mention("Hello");
    const webhooks = await mention.webhooks();
    for (const index of chosen) await world.post(webhooks[index]);
    await world.idle();
    expect(world.texts(mention)).toHaveLength(1);
  }
});

test("a plain DM is one conversation, answered where it was written", async ({ start }) => {
  const world = await start();
  const first = world.slack.dm("First line");
  await world.ask(first);
  await world.ask(world.slack.reply(first, "In a side thread"));
  expect(world.lastPrompt()).toContain("First line");
  const answers = world.slack.messages().filter((message) => message.fromBot);
  expect(answers.map((message) => message.thread)).toEqual([undefined, first.id]);
});

test("under the agent view each DM starts a streamed thread", async ({ start }) => {
  const world = await start({ env: { SLACK_AGENT_VIEW: "true" } });
  world.model.script = { chunkMs: 50 };
  const [first, second] = [world.slack.dm("Topic one"), world.slack.dm("Topic two")];
  await world.ask(first);
  await world.ask(second);
  expect(world.lastPrompt()).not.toContain("Topic one");
  await world.ask(world.slack.reply(first, "More"));
  expect(world.lastPrompt()).toContain("Topic one");
  const started = world.slack.calls.filter((call) => call.name === "chat.startStream");
  expect(started.map((call) => call.args.thread_ts)).toEqual([first.id, second.id, first.id]);
});

test("a group DM needs a mention", async ({ start }) => {
  const world = await start();
  expect(await world.ask(world.slack.groupDm("Between us"))).toEqual([]);
  expect(await world.ask(world.slack.groupDm("And you?", { mention: true }))).toHaveLength(1);
});

test.for(["thread_broadcast", "file_share"])("a %s reply is answered", async (subtype, { start }) => {
  const world = await start();
  const mention = world.slack.mention("Hello");
  await world.ask(mention);
  expect(await world.ask(world.slack.reply(mention, "Also this", { extra: { subtype } }))).toHaveLength(2);
});

test.for([{ subtype: "message_changed", hidden: true }, { subtype: "channel_join" }, { user: "USLACKBOT" }])(
  "%o starts no turn",
  async (extra, { start }) => {
    const world = await start();
    expect(await world.send(world.slack.dm("Noise", { extra }))).toEqual([200]);
    expect(await world.statuses()).toEqual([]);
  },
);

test("a reply under a command's answer is followed", async ({ start }) => {
  const world = await start();
  world.model.script = (_, index) => ({ text: `Answer ${index}` });
  const command = world.slack.command("Question");
  await world.ask(command);
  expect(await world.ask(world.slack.reply(command, "Why?"))).toContain("Answer 1");
  expect(world.lastPrompt()).toMatch(/Answer 0[\s\S]*Why\?/);
});

test("forwarded messages, files and links reach the model, marked as such", async ({ start }) => {
  const world = await start();
  const extra = {
    attachments: [{ is_share: true, author_name: "Teammate", text: "Deploy at 5 &lt; 6" }],
    files: [{ name: "chart.png", mimetype: "image/png", size: 12, url_private: "https://files.example/secret" }],
  };
  await world.ask(world.slack.dm("See <https://a.example/?x=1&amp;y=2|this> and `a*b*c`", { extra }));
  expect(world.lastPrompt()).toContain(
    'See [this](https://a.example/?x=1&y=2) and `a*b*c`\n<forwarded from="Teammate">\nDeploy at 5 < 6\n</forwarded>\n<file name="chart.png" type="image/png" bytes="12" unread=',
  );
});

test("a forward's picture and a canvas reach the model", async ({ start }) => {
  const world = await start();
  const photo = { name: "shot.png", mimeType: "image/png", data: THUMBNAIL };
  const [{ raw }] = world.slack.messages(world.slack.say("Look", { user: "U0OTHER", files: [photo] }));
  const extra = { attachments: [{ is_share: true, author_id: raw.user, text: raw.text, files: raw.files }] };
  const files = [{ name: "Plan", mimeType: "application/vnd.slack-docs", data: "<h1>Ship on Friday</h1>" }];
  expect(await world.ask(world.slack.dm("Well?", { extra, files }))).toEqual(["This is the fake model's answer."]);
  expect(JSON.stringify(world.model.calls[0].body)).toMatch(/Ship on Friday.*data:image\/png/);
});

test("an edit that adds a mention is answered once, and the replies since are not", async ({ start }) => {
  const world = await start();
  const extra = { edited: { ts: (Date.now() / 1000).toFixed(6) } };
  const edited = world.slack.mention("Old words", { sentAt: Date.now() - 7_200_000, extra });
  for (const text of ["One", "Two"]) world.slack.reply(edited, text);
  expect(await world.ask(edited)).toEqual(["This is the fake model's answer."]);
});

test.for([
  ["<https://a.example/browse/PROJ-1|PROJ-1>", "[PROJ-1](https://a.example/browse/PROJ-1)"],
  ["<http://a.example|a.example> <mailto:a@b.example|a@b.example>", "a.example a@b.example"],
])("the link %s is read as %s", async ([text, expected], { start }) => {
  const world = await start();
  await world.ask(world.slack.dm(text));
  expect(world.lastPrompt()).toContain(`\n${expected}\n`);
});

test("the end of a long thread is found a month later", async ({ start }) => {
  const world = await start();
  const began = Date.now() - 30 * 86_400_000;
  const root = world.slack.say("Root", { sentAt: began });
  for (let index = 0; index < 1500; index++) world.slack.reply(root, `note-${index}`, { sentAt: began + 1 + index });
  await world.ask(world.slack.reply(root, "Well?", { mention: true }));
  expect(world.lastPrompt().match(/note-\d+/g)).toEqual(
    Array.from({ length: 10 }, (_, index) => `note-${1490 + index}`),
  );
});

test("answers the URL check", async ({ start }) => {
  const world = await start();
  const response = await world.post(
    await world.slack.sign(JSON.stringify({ type: "url_verification", challenge: "abc" })),
  );
  expect(await response.json()).toEqual({ challenge: "abc" });
});
