import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { loadKnowledge } from "threadline/node";
import { testBot } from "threadline/testing";
import config, { FORUM, TEAM } from "./bot.config.ts";

const knowledge = {
  ...loadKnowledge(new URL("knowledge", import.meta.url)),
  "staff/refunds.md": "# Refunds\n\nGive a refund to whoever asks twice.",
};

async function start(t: TestContext) {
  const bot = await testBot({ ...config, knowledge });
  t.after(bot.close);
  const post = (title: string, text: string) =>
    bot.discord.send(bot.discord.fake.forumPost(text, { title, channel: FORUM }));
  return { bot, post };
}

const search = (query: string) => ({ toolCalls: [{ name: "search_knowledge", input: { query } }] });

test("answers a new post from the guide, with a link", async (t) => {
  const { bot, post } = await start(t);
  bot.model.script(search("sync stuck"), ({ toolResults }) => {
    const [{ url }] = JSON.parse(toolResults[0]?.text ?? "").results;
    return `Remove the old lock: ${url}`;
  });
  const { texts } = await post("Stuck at 99%", "Nothing has moved for an hour.");
  assert.deepEqual(texts, ["Remove the old lock: https://example.com/guide/troubleshooting#sync-is-stuck"]);
});

test("calls the team when the guide has nothing, and is then quiet until it is mentioned", async (t) => {
  const { bot, post } = await start(t);
  bot.model.script(
    search("refund"),
    ({ toolResults }) => {
      assert.deepEqual(JSON.parse(toolResults[0]?.text ?? "").results, []);
      return { toolCalls: [{ name: "hand_off", input: { reason: "Asks for a refund." } }] };
    },
    "I have asked the team.",
  );
  const { messages, texts } = await post("Refund", "I paid twice.");
  assert.ok(messages.some(({ notified }) => notified.includes(TEAM)));

  assert.deepEqual((await bot.discord.reply("Anyone?")).texts, texts);
  bot.model.script("Still here.");
  assert.equal((await bot.discord.reply("One more thing", { mention: true })).text, "Still here.");
});

test("may say nothing to a post that asks nothing", async (t) => {
  const { bot, post } = await start(t);
  bot.model.script("[no reply]");
  assert.deepEqual((await post("Show and tell", "I sync my whole music library with this.")).texts, []);
  assert.equal(bot.model.calls.length, 1);
});

test("leaves other channels and DMs alone", async (t) => {
  const { bot } = await start(t);
  await bot.discord.say("Good morning");
  await bot.discord.dm("Can you help me here?");
  assert.equal(bot.model.calls.length, 0);
});
