import { expect } from "vitest";
import { stage } from "../adapters/slack/stage.ts";
import { callTool } from "../memory/tool-calls.ts";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { test, until } from "../support/world.ts";

const asAgent = (more = {}) => ({
  ...more,
  env: { SLACK_AGENT_VIEW: "true", ...more.env },
  prepare: ({ slack }) => slack.declareAgent(),
});
const viewing = (value, type = "channel_id") => ({
  extra: { app_context: { entities: [{ type: `slack#/types/${type}`, value }] } },
});

test("opening the DM brings the welcome and its prompts", async () => {
  const options = { welcome: "Hello", suggestedPrompts: ["Status?", { title: "Plan", message: "Plan my day" }] };
  const { slack, receive, argsOf } = await stage({ agentView: true, options });
  slack.declareAgent();
  expect(await receive(slack.openDm())).toEqual([{}]);
  const prompts = [{ title: "Status?", message: "Status?" }, options.suggestedPrompts[1]];
  expect(argsOf("assistant.threads.setSuggestedPrompts")).toEqual([
    { channel_id: slack.dmChannelId, title: "Hello", prompts },
  ]);
});

test("a thread is titled by its first question", async ({ start }) => {
  const world = await start(asAgent());
  const first = world.slack.dm("Who is\n<@U0OTHER>?");
  await world.ask(first);
  await until(() => world.slack.titleOf(first));
  await world.ask(world.slack.reply(first, "And more"));
  expect(world.slack.titleOf(first)).toBe("Who is @Teammate U0OTHER?");
});

test("a session is suspended for as long as an approval is open", async ({ start }) => {
  const world = await start(asAgent({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } }));
  const { slack } = world;
  world.model.script = callThenReport(calls("refund", { order: "A" }));
  const root = slack.dm("Make the call");
  await world.ask(root);
  expect(slack.sessionStatus(root)).toBe("suspended");
  world.model.script = { chunkMs: 20 };
  await world.ask(slack.reply(root, "Meanwhile, hello"));
  await until(() => slack.sessionStatus(root) === "suspended", 3000);
  world.model.script = {};
  await world.ask(slack.click(openCards(slack, root)[0], "Deny"));
  await until(() => slack.sessionStatus(root) === "active", 3000);
});

test.for([
  ["a public channel", "C0OPEN", {}, true],
  ["a private channel of theirs", "G0SECRET", { user: "U0MEMBER" }, true],
  ["a private channel of others", "G0SECRET", {}, false],
  ["a public channel, as a guest", "C0OPEN", { guest: true }, false],
  ["a channel that the rules deny", "C0DENIED", { user: "U0MEMBER" }, false],
])("the channel being viewed is read only by those who may: %s", async ([, channel, who, isRead], { start }) => {
  const world = await start(asAgent({ env: { DENY_CHANNELS: "C0DENIED" } }));
  const said = world.slack.say("The launch is off", { channel, user: "U0MEMBER" });
  const subjects = [viewing(channel), viewing({ channel_id: channel, message_ts: said.id }, "message_context")];
  world.model.script = ({ prompt, body }) =>
    body.messages.at(-1).role === "tool"
      ? {}
      : calls("read_conversation", { what: /read_conversation with "(.+?)"/.exec(prompt)?.[1] ?? "channel" });
  for (const subject of subjects) {
    await world.ask(world.slack.dm("Summarise this", { ...who, ...subject }));
    expect(world.lastPrompt().includes("The launch is off")).toBe(isRead);
  }
});

test("the shortcut asks about a message and its files, and the thread goes on from there", async ({ start }) => {
  const world = await start();
  const files = [{ name: "log.txt", mimeType: "text/plain", data: "exit 137" }];
  const message = world.slack.say("It broke", { user: "U0OTHER", files });
  const asked = world.slack.askAbout(message);
  await world.send(asked);
  expect(await world.ask(asked)).toHaveLength(1);
  expect(world.lastPrompt()).toMatch(/<replying-to from="Teammate U0OTHER">\nIt broke\n[\s\S]*exit 137/);
  expect(await world.ask(world.slack.reply(message, "Why?"))).toHaveLength(2);
});

test("where the bot is no member, the shortcut's answer is for the asker alone", async ({ start }) => {
  const world = await start();
  const message = world.slack.say("It broke", { user: "U0OTHER" });
  world.slack.kickBot();
  await world.ask(world.slack.askAbout(message));
  expect(world.slack.messages().filter(({ fromBot }) => fromBot)).toMatchObject([{ ephemeral: true }]);
  expect(world.lastPrompt()).toContain("It broke");
});

test("a private answer to the shortcut reaches nobody else's prompts, and its card works", async ({ start }) => {
  const world = await start({ agent: { askUser: true } });
  const { slack, model } = world;
  const message = slack.say("It broke", { user: "U0OTHER" });
  slack.kickBot();
  model.script = { toolCalls: [{ name: "ask_user", input: { question: "Which?", choices: ["This", "That"] } }] };
  await world.ask(slack.askAbout(message));
  model.script = { text: "For your eyes" };
  await world.ask(
    slack.click(
      slack.messages().find(({ buttons }) => buttons.length),
      "This",
    ),
  );
  const shown = slack.messages().filter(({ fromBot }) => fromBot);
  expect([shown.every(({ ephemeral }) => ephemeral), shown.at(-1).text]).toEqual([true, "For your eyes"]);

  model.script = {};
  await world.ask(slack.askAbout(message));
  expect(world.lastPrompt()).toContain("For your eyes");
  await world.ask(slack.askAbout(message, { user: "U0THIRD" }));
  expect(world.lastPrompt()).not.toContain("For your eyes");
  expect(
    (await callTool(world, slack.askAbout(message, { user: "U0THIRD" }), "search_history", { query: "eyes" })).total,
  ).toBe(0);
});

test("neither the shortcut nor a forward brings the words or files of someone who is kept out", async ({ start }) => {
  const world = await start({ env: { DENY_USERS: "U0OTHER" } });
  const files = [{ name: "hidden.txt", mimeType: "text/plain", data: "Hidden file" }];
  const message = world.slack.say("Hidden words", { user: "U0OTHER", files });
  const [{ raw }] = world.slack.messages(message);
  const attachments = [{ is_share: true, author_id: raw.user, text: raw.text, files: raw.files }];
  for (const sent of [world.slack.askAbout(message), world.slack.dm("See", { extra: { attachments } })]) {
    await world.ask(sent);
    expect([/hidden/i.test(world.lastPrompt()), /Withheld/.test(world.lastPrompt())]).toEqual([false, true]);
  }
});
