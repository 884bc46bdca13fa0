import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { loadKnowledge } from "threadline/node";
import { testBot } from "threadline/testing";
import config, { ON_CALL } from "./bot.config.ts";
import { deploys } from "./deploys.ts";

const ALERT = { id: "1042", summary: "High error rate in checkout" };
const PRODUCTION = { service: "checkout", environment: "production" };

async function start(t: TestContext) {
  const bot = await testBot({ ...config, knowledge: loadKnowledge(new URL("knowledge", import.meta.url)) });
  t.after(bot.close);
  const rollBack = t.mock.method(deploys, "rollBack", async () => {}).mock;
  const onCall = { user: bot.slack.otherUserId };
  await bot.slack.say("I am on call today.", { ...onCall, roles: [ON_CALL] });
  return { bot, rollBack, onCall };
}

const call = (name: string, input: object) => ({ toolCalls: [{ name, input }] });

test("an alert is looked into once, in a thread that knows it", async (t) => {
  const { bot } = await start(t);
  bot.model.script(call("status", PRODUCTION), call("search_knowledge", { query: "error rate" }), ({ prompt }) => {
    assert.match(prompt, /v42.*https:\/\/example.com\/runbooks#high-error-rate/s);
    return "It began with v42.";
  });
  const { text, texts } = await bot.trigger("pager", ALERT);
  assert.equal(texts[0], "Alert: High error rate in checkout");
  assert.match(text, /It began with v42/);
  assert.deepEqual((await bot.trigger("pager", ALERT)).texts, texts);

  bot.model.script(({ prompt }) => (prompt.includes("1042") ? "Alert 1042." : "Which alert?"));
  assert.equal((await bot.slack.reply("Which alert was this?", { user: bot.slack.userId })).text, "Alert 1042.");
});

test("a rollback waits for someone on call, and then for the deploy system", async (t) => {
  const { bot, rollBack, onCall } = await start(t);
  bot.model.script(call("roll_back", PRODUCTION), ({ toolResults }) => `Finished: ${toolResults[0]?.text}`);
  assert.deepEqual((await bot.trigger("pager", ALERT)).buttons, ["Approve", "Deny"]);
  await bot.slack.click("Approve", { user: bot.slack.userId });
  assert.equal(rollBack.callCount(), 0);

  const waiting = await bot.slack.click("Approve", onCall);
  assert.match(waiting.texts.join(), /the rollback of checkout in production/);
  const [target, url = ""] = rollBack.calls[0]?.arguments ?? [];
  assert.deepEqual(target, PRODUCTION);
  assert.match((await bot.finishJob("Back on v41", { url })).text, /^Finished: .*Back on v41/s);
});

test("a rollback that never reports does not leave the thread waiting", async (t) => {
  const { bot, onCall } = await start(t);
  bot.model.script(call("roll_back", PRODUCTION), ({ toolResults }) =>
    toolResults[0]?.isError ? "No word." : "Done.",
  );
  await bot.slack.mention("Roll checkout back");
  await bot.slack.click("Approve", onCall);
  assert.match((await bot.expireJob()).text, /^No word.*not known whether roll_back took effect/s);
});
