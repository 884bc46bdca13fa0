import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const texts = ({ messages }) => messages.map(({ text }) => text);
const numbers = (from, to) => Array.from({ length: to - from }, (_, index) => String(from + index));

async function reader() {
  const staged = await stage();
  const { slack, adapter, hear } = staged;
  const question = await hear(slack.mention("Question"));
  const read = async (what, cursor?) =>
    adapter.history.read(question, await adapter.history.locate(question, what), cursor);
  return { ...staged, question, read };
}

test("a thread is read from its start, in pages, with one look-up for each name", async () => {
  const { slack, read, argsOf } = await reader();
  const [root] = slack.messages();
  for (const text of numbers(0, 130)) slack.reply(root, text, { user: "UTWO" });
  const first = await read("thread");
  expect(texts(first).slice(1)).toEqual(numbers(0, 100));
  expect(first.messages.slice(0, 2).map(({ author }) => author.name)).toEqual(["You", "Teammate UTWO"]);
  const second = await read("thread", first.cursor);
  expect([texts(second), second.cursor]).toEqual([numbers(100, 130), undefined]);
  expect(argsOf("users.info")).toHaveLength(2);
  await expect(read("thread", "1&channel=COTHER")).rejects.toThrow("invalid_ts_oldest");
});

test("a channel is read from its end, and its links lead into threads", async () => {
  const { slack, read } = await reader();
  const last = numbers(0, 220)
    .map((text) => slack.say(text))
    .at(-1);
  slack.reply(last, "Reply");
  slack.say("joined", { extra: { subtype: "channel_join" } });
  slack.disturb(({ name }) => (name === "users.info" ? { error: "missing_scope" } : undefined));
  const first = await read("channel");
  expect(texts(first)).toEqual(numbers(21, 220));
  expect(first.messages.at(-1)).toMatchObject({ threadId: last.id, link: slack.linkTo(last) });
  expect(texts(await read({ link: slack.linkTo(last) }))).toEqual(["219", "Reply"]);
  expect(texts(await read("channel", first.cursor)).slice(1)).toEqual(numbers(0, 21));
});

test("the first page holds the reply that a link points at", async () => {
  const { slack, read } = await reader();
  const root = slack.say("Root", { channel: "COTHER" });
  const link = slack.linkTo(
    numbers(0, 150)
      .map((text) => slack.reply(root, text))
      .at(-1),
  );
  for (const each of [link, link.split("?")[0]]) {
    expect(texts(await read({ link: each }))).toEqual(["Root", ...numbers(0, 100), "149"]);
  }
});

test("locates without a call, and only on Slack", async () => {
  const { slack, adapter, hear, question } = await reader();
  const target = { audienceChannelId: "C1", channelId: "C1", threadId: "17.000100", messageId: "17.000100" };
  for (const [link, expected] of [
    ["https://a.slack.com/archives/C1/p17000100?cid=C2&thread_ts=x", target],
    ["https://a.enterprise.slack.com/archives/C1/p17000100?thread_ts=16.000000", { ...target, threadId: "16.000000" }],
    ["https://app.slack.com/client/T1/C1/thread/C1-17.000100", target],
    ["https://slack.com.example/archives/C1/p17000100", undefined],
    ["no link", undefined],
  ]) {
    expect(await adapter.history.locate(question, { link })).toEqual(expected);
  }
  const dm = { audienceChannelId: slack.dmChannelId, channelId: slack.dmChannelId };
  expect(await adapter.history.locate(await hear(slack.reply(slack.dm("Hi"), "Aside")), "thread")).toEqual(dm);
  expect(slack.calls).toEqual([]);
});

test("guests, outsiders, integrations and shared channels are not internal", async () => {
  const { slack, adapter, hear, argsOf } = await stage({ admit: () => ({ bots: ["BHOOK"] }) });
  const isInternal = async (options) => adapter.directory.isInternal(await hear(slack.mention("Hi", options)));
  expect([await isInternal({}), await isInternal({})]).toEqual([true, true]);
  expect([argsOf("users.info").length, argsOf("conversations.info").length]).toEqual([1, 1]);
  slack.declareOutsider("UOUTSIDE");
  expect(await isInternal({ user: "UOUTSIDE" })).toBe(false);
  expect(await isInternal({ user: "UGUEST", guest: true })).toBe(false);
  expect(await isInternal({ channel: "CSHARED", external: true })).toBe(false);
  expect(await isInternal({ extra: { user: undefined, bot_id: "BHOOK" } })).toBe(false);
});

test("nobody is internal while Slack does not say", async () => {
  const { slack, adapter, question, warnings } = await reader();
  slack.disturb(({ name }) => (name === "conversations.info" ? { error: "missing_scope" } : undefined));
  expect(await adapter.directory.isInternal(question)).toBe(false);
  expect(warnings).toEqual([expect.stringContaining("count as external")]);
  slack.disturb();
  expect(await adapter.directory.isInternal(question)).toBe(true);
});
