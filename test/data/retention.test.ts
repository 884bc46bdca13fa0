import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { runCron } from "../../lib/hosts/cron.ts";
import { admin } from "../schedules/support.ts";
import { openCards, recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";
import { age, calling, complete, erase, placesOf, startEverywhere, traces, unique } from "./support.ts";

const prune = (world) => complete(world, "POST", "/prune");
const bytes = (text) => new TextEncoder().encode(text);

describe.concurrent("pruning", () => {
  test("by default keeps what was said, and removes tool details and what has expired", async ({ start }) => {
    const [said, result, unsent] = [unique("said"), unique("result"), unique("unsent")];
    const world = await startEverywhere(start, { agent: { tools: { look: recorded({}, () => result).tool } } });
    await world.ask(world.slack.dm(`${said} ${calling(["look", { order: "1" }])}`));
    const member = await world.join("Member");
    await member.say("A file", { fileIds: [await member.upload("a.txt", "text/plain", bytes(said))] });
    await member.upload("b.txt", "text/plain", bytes(unsent));
    await world.idle();
    const kept = await placesOf(world, said);
    await prune(world);
    expect(await placesOf(world, unsent)).toEqual(["files"]);

    await age(world, 29);
    await prune(world);
    expect(await placesOf(world, result, unsent)).toEqual(["tool_calls"]);
    await age(world, 400);
    await prune(world);
    expect(await traces(world, result)).toEqual({});
    expect(await placesOf(world, said)).toEqual(kept);
    const left = await placesOf(world, world.id);
    expect(left.filter((place) => ["web_sessions", "web_invites", "budgets"].includes(place))).toEqual([]);
  });

  test.for([
    [undefined, 364, 1],
    [undefined, 366, 0],
    ["7", 8, 0],
    ["off", 4000, 1],
  ])(
    "with ADMIN_ACTION_DAYS=%s, of one action that is %i days old keeps %i",
    async ([setting, days, kept], { start }) => {
      const world = await startEverywhere(start, { env: { ADMIN_ACTION_DAYS: setting } });
      await admin(world, "PUT", "/pauses/turns");
      await age(world, days);
      await prune(world);
      const left = sql`select from threadline.admin_actions where bot = ${world.id} and method = 'PUT'`;
      expect(await world.rows(left)).toHaveLength(kept);
    },
  );

  test("with RETENTION_DAYS removes all that is older, and a redelivery is still not answered", async ({ start }) => {
    const [old, recent] = [unique("old"), unique("recent")];
    const report = recorded({}, (_input, { attach }) => attach({ name: "r.txt", mimeType: "text/plain", data: old }));
    const world = await startEverywhere(start, {
      env: { RETENTION_DAYS: "7" },
      agent: { tools: { report: report.tool } },
    });
    const asked = world.slack.reply(
      world.slack.say(old),
      calling(["remember", { fact: old }], ["report", { order: old }]),
      { mention: true },
    );
    const abandoned = world.discord.mention(old);
    for (const sent of [asked, abandoned]) await world.ask(sent);
    const member = await world.join("Member");
    await member.say(old, { fileIds: [await member.upload("a.txt", "text/plain", bytes(old))] });
    await world.idle();
    await world.rows(sql`update threadline.conversations c set summary = ${old},
      summary_up_to = (select max(id) from threadline.turns where conversation_id = c.id) where bot = ${world.id}`);
    await age(world, 4);
    const shown = await world.ask(world.slack.reply(asked, recent));
    await age(world, 4);

    await prune(world);
    expect(await traces(world, old)).toEqual({});
    expect(await placesOf(world, `${world.id}/discord/`)).not.toContain("conversations");
    await world.emptyRedis();
    await world.start();
    expect(await world.ask(asked, { retry: 3 })).toEqual(shown);
    expect(await world.ask(abandoned, { retry: 1 })).toHaveLength(1);
    await world.ask(world.slack.reply(asked, "Go on"));
    expect(world.lastPrompt()).toContain(recent);

    await age(world, 31);
    await prune(world);
    await age(world, 31);
    await prune(world);
    expect(await placesOf(world, world.id)).not.toContain("messages");
  });

  test("leaves nothing that a later erasure misses", async ({ start }) => {
    const world = await startEverywhere(start, { env: { RETENTION_DAYS: "1" } });
    const asked = world.slack.mention("First", { user: "U0LONGGONE" });
    await world.ask(asked);
    await age(world, 2);
    await world.ask(world.slack.reply(asked, "Second", { mention: true }));
    await prune(world);
    await erase(world, "slack:U0LONGGONE");
    expect(await traces(world, "U0LONGGONE")).toEqual({});
  });

  test("leaves an open approval and a schedule working", async ({ start }) => {
    const refund = recorded();
    const world = await startEverywhere(start, {
      bot: { retention: { days: 1, toolDetailDays: 1 } },
      agent: { tools: { refund: refund.tool }, toolRules: { refund: { needsApproval: true } } },
    });
    const [order, reminder] = [unique("order"), unique("reminder")];
    const asked = world.slack.mention(calling(["refund", { order }]));
    await world.ask(asked);
    await world.ask(world.slack.dm(calling(["schedule", { action: "remind", when: "in 9d", text: reminder }])));
    await age(world, 5);
    await prune(world);
    expect(await placesOf(world, reminder)).toEqual(["messages", "schedules"]);
    expect((await world.ask(world.slack.click(openCards(world.slack, asked)[0], "Approve"))).at(-1)).toBe("Done.");
    expect(refund.runs).toMatchObject([{ order }]);
    await age(world, 5);
    await prune(world);
    expect(await traces(world, order)).toEqual({});
  });

  test("is done by one cron run a day among all instances, and by no turn", async ({ start }) => {
    const old = unique("old");
    const world = await startEverywhere(start, { env: { RETENTION_DAYS: "1" } });
    async function isKeptAfterCron() {
      await world.ask(world.slack.dm(old));
      await age(world, 2);
      await world.ask(world.slack.dm("A later turn"));
      expect(await placesOf(world, old)).not.toEqual([]);
      const { bot } = await world.start();
      const pending = [];
      await runCron(bot, {
        waitUntil: (work) => pending.push(work),
        wakeIn() {},
        signal: new AbortController().signal,
      });
      await Promise.all(pending);
      return (await placesOf(world, old)).length > 0;
    }
    expect([await isKeptAfterCron(), await isKeptAfterCron()]).toEqual([false, true]);
  });

  test.for(["0", "-1", "1.5", "soon"])("RETENTION_DAYS=%s is refused", async (days, { start }) => {
    await expect(start({ env: { RETENTION_DAYS: days } })).rejects.toThrow("RETENTION_DAYS: must be a whole number");
  });
});
