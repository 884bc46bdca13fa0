import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { testBot } from "threadline/testing";
import { expect, test } from "vitest";
import { building } from "../support/jobs.ts";
import { PLATFORMS } from "../support/world.ts";

test.concurrent.for(PLATFORMS)("%s: a test fires triggers, and finishes and expires jobs", async (name) => {
  const build = building();
  const pager = { secret: undefined, adapter: name, channelId: "C0REAL", prompt: "Rebuild", tools: ["build"] };
  const adapters = { slack: slack(), discord: discord() };
  await using bot = await testBot(
    defineBot({ agents: { ops: { tools: { build: build.tool } } }, triggers: { pager }, channels: { adapters } }),
  );
  bot.model.otherwise(
    ({ toolResults: [result] }) => result?.text ?? { toolCalls: [{ name: "build", input: { order: "A" } }] },
  );

  const fire = () => bot.trigger("pager", { alert: "Down" }, { headers: { "idempotency-key": "1" } });
  const event = await fire();
  expect([event.texts[0], event.text]).toEqual(["Event from pager", expect.stringContaining("Waiting for build")]);
  await bot[name].dm("Build it");
  expect((await bot.expireJob()).text).toContain("timed out");
  expect((await bot.finishJob({ state: "passed" }, { url: build.urls[0] })).texts.slice(-2)).toEqual([
    expect.stringContaining("has come"),
    '{"state":"passed"}',
  ]);
  bot.model.script("Because.");
  expect((await bot[name].reply("Why?")).text).toBe("Because.");
  expect((await fire()).text).toBe("Because.");
  await expect(bot.finishJob("late")).rejects.toThrow("410");
  expect((await bot.request("/api/triggers/pager", { method: "POST" })).status).toBe(404);
});
