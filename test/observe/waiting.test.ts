import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";
import { operated } from "./support.ts";

test.for(PLATFORMS)("while %s is down, what is not stored is unknown", async (name, { start }) => {
  const world = await operated(start);
  const link = world[name].linkTo(world[name].mention("Never delivered"));
  world[name].disturb(() => ({ status: 500 }));
  expect(await world.why(link)).toMatchObject({ outcome: "unknown", summary: expect.stringContaining("Try again") });
});

test("a message that waits for room says so, however long it has waited", async ({ start }) => {
  const world = await operated(start, { env: { MAX_TURNS: "1" } });
  const { script, go } = pausing("Answer", 0);
  world.model.script = script;
  const waiting = world.slack.mention("Second");
  for (const sent of [world.slack.dm("First"), waiting]) await world.send(sent);
  await world.rows(sql`update threadline.lanes set wake_at = now() - interval '5 minutes'
    where bot = ${world.id} and turn_id is null`);
  const { outcome, summary } = await world.why(world.slack.linkTo(waiting));
  go();
  expect([outcome, summary]).toEqual(["queued", expect.stringContaining("waits for room: another turn is running")]);
  expect(summary).not.toContain("wake-up");
});

test("a turn that is put off says what it waits for, and until when", async ({ start }) => {
  const world = await operated(start);
  world.model.script = { status: 429, headers: { "retry-after": "60" } };
  await world.send(world.slack.dm("Hi"));
  const isPutOff = sql`select from threadline.turns where starts_with(conversation_id, ${world.id}) and resume_at is not null`;
  await until(async () => (await world.rows(isPutOff)).length);
  const { summary } = await world.why(await world.lastReference());
  expect(summary).toMatch(/^It is not being answered now: it waits for the model.*HTTP 429.*put off until \d/);
  expect(summary).not.toContain("interrupted");
});

test("a handler that posted nothing has not answered", async ({ start }) => {
  const world = await operated(start, { channels: { handlers: { onMention() {}, onReaction() {} } } });
  const sent = world.slack.mention("Hi");
  await world.ask(sent);
  expect((await world.why(await world.lastReference())).outcome).toBe("skipped");
  await world.ask(world.slack.react(sent, "eyes"));
  expect((await world.why(await world.lastReference())).outcome).toBe("handled");
});
