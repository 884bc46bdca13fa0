import { tool } from "ai";
import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { testBot } from "threadline/testing";
import { expect, test } from "vitest";
import * as z from "zod";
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

test.concurrent.for([
  ["its own", false, /v42 went out.*early/s],
  ["a shared", true, /cannot be read.*early/s],
])(
  "a trigger in %s Slack channel reads only what it may, keeps no facts, and gets an early result",
  async ([, external, seen]) => {
    const build = tool({
      inputSchema: z.object({}),
      async execute(_, { context }) {
        const job = await context.job();
        await bot.request(job.url, { method: "POST", body: "early" });
        return job;
      },
    });
    const pager = { secret: undefined, adapter: "slack", channelId: "C0REAL", prompt: "Look", tools: ["build"] };
    const adapters = { slack: { adapter: slack(), sharedChannels: "public" } };
    await using bot = await testBot(
      defineBot({ agents: { ops: { tools: { build } } }, triggers: { pager }, channels: { adapters } }),
    );
    await bot.slack.say("v42 went out", { channel: "C0ENG" });
    await bot.slack.send(bot.slack.fake.say("Hello", { external }));
    const read = { name: "read_conversation", input: { what: "<#C0ENG>" } };
    bot.model.script({ toolCalls: [read, { name: "build", input: {} }] });
    bot.model.otherwise(({ toolResults }) => toolResults.map(({ text }) => text).join());
    expect((await bot.trigger("pager")).text).toMatch(seen);
    expect(bot.model.calls[0].tools).not.toContain("remember");
  },
);
