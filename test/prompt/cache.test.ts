import { sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect } from "vitest";
import { historyLimits } from "../../lib/config/history.ts";
import { historyWindow, summaryDue } from "../../lib/prompt/history.ts";
import { claude, events, text, toolUse, withoutMarks } from "../support/anthropic.ts";
import { recorded } from "../support/tools.ts";
import { FAST_WRITER, test, until } from "../support/world.ts";

const isSummary = (request) => JSON.stringify(request).includes("Bring the summary");
const marked = ({ system, messages }) => [
  Boolean(system.at(-1).cache_control),
  ...messages.flatMap(({ content }, index) => (content.some((block) => block.cache_control) ? index : [])),
];
const begins = (request, earlier, length) =>
  withoutMarks([request.tools, request.system, request.messages.slice(0, length)]) ===
  withoutMarks([earlier.tools, earlier.system, earlier.messages.slice(0, length)]);

/** A conversation's windows, with each summary ready by the next turn. `gaps` are the minutes before each turn. */
function play(gaps, hasSummaries = true) {
  const limits = historyLimits();
  const all = [];
  let [now, upTo, summaries] = [0, 0, 0];
  const turns = gaps.map((gap, index) => {
    now += gap * 60_000;
    const history = all.slice(-limits.maxMessages).map((entry) => ({ ...entry, ageMs: now - entry.at }));
    const held = history.slice(historyWindow(history, hasSummaries ? upTo : undefined, limits).start);
    const turn = { first: held[0]?.turnId ?? 1, count: held.length, stored: all.length, upTo };
    const due = hasSummaries && summaryDue(history, upTo, limits, { added: 2, maxTokens: 60_000 });
    if (due) [upTo, summaries] = [Math.min(due, index + 1), summaries + 1];
    all.push(...["user", "assistant"].map((role) => ({ role, text: "Hi", turnId: index + 1, at: now })));
    return turn;
  });
  return { turns, summaries, starts: [...new Set(turns.map(({ first }) => first))] };
}

test("at any pace a prompt holds at least 20 messages, and a summary covers all before them", async () => {
  const isWhole = (gaps) => {
    for (const { first, count, stored, upTo } of play(gaps).turns) {
      expect(count).toBeGreaterThanOrEqual(Math.min(20, stored));
      expect(count).toBeLessThanOrEqual(62);
      expect(upTo).toBeGreaterThanOrEqual(first - 1);
    }
  };
  await fc.assert(fc.property(fc.array(fc.constantFrom(0, 1, 1, 1, 30), { minLength: 60, maxLength: 120 }), isWhole), {
    seed: 1,
    numRuns: 40,
  });
});

test("a lively conversation is cut back seldom, also without summaries", () => {
  expect(play(Array(100).fill(1))).toMatchObject({ starts: [1, 22, 43, 64, 85], summaries: 4 });
  expect(play(Array(100).fill(1), false).starts.length).toBeLessThan(10);
});

test("a slow conversation holds 20 messages, and one that wakes up keeps its start", () => {
  const { turns, summaries } = play([...Array(60).fill(30), ...Array(15).fill(1)]);
  expect(new Set(turns.slice(10, 60).map(({ count }) => count))).toEqual(new Set([20]));
  expect([summaries, new Set(turns.slice(59).map(({ first }) => first)).size]).toEqual([9, 1]);
});

test("each of Claude's prompts begins with the last, and so does the summary's", async ({ start }) => {
  const { model, requests } = claude(() => events([text("An answer.")]));
  const world = await start({ agent: { model }, env: FAST_WRITER });
  for (let turn = 0; turn < 31; turn++) await world.ask(world.discord.dm(`question-${turn}`));
  const summary = await until(() => requests.find(isSummary));
  const [before, last] = requests.filter((request) => !isSummary(request)).slice(-2);
  expect([last.messages.length, begins(last, before, 59), marked(last)]).toEqual([61, true, [true, 59, 60]]);
  expect([summary.messages.length, begins(summary, last, 42), marked(summary)]).toEqual([43, true, [true, 41]]);

  await until(
    async () =>
      (await world.rows(sql`select summary from threadline.conversations where bot = ${world.id}`))[0].summary,
  );
  await world.ask(world.discord.dm("question-31"));
  expect(JSON.stringify(requests.at(-1)).match(/<summary>\\n|question-\d+/g)).toEqual([
    "<summary>\\n",
    ...Array.from({ length: 11 }, (_, index) => `question-${21 + index}`),
  ]);
});

test("every step marks its last block, and where the step before it ended", async ({ start }) => {
  const { model, requests } = claude((_, index) =>
    events([index < 2 ? toolUse("refund", { order: "A" }) : text("Done.")]),
  );
  const world = await start({ agent: { model, tools: { refund: recorded().tool } } });
  await world.ask(world.slack.dm("Go"));
  expect(requests.map(marked)).toEqual([
    [true, 0],
    [true, 0, 2],
    [true, 2, 4],
  ]);
});

test("a conversation whose cache always expires writes nothing to it but the instructions", async ({ start }) => {
  const { model, requests } = claude(() => events([text("An answer.")]));
  const world = await start({ agent: { model } });
  for (let turn = 0; turn < 3; turn++) {
    await world.ask(world.slack.dm("Hi"));
    await world.rows(
      sql`update threadline.messages set created_at = created_at - interval '1 hour' where conversation_id like ${`${world.id}/%`}`,
    );
  }
  expect(requests.map(marked)).toEqual([[true, 0], [true, 1, 2], [true]]);
});

test("instructions that are made for one person never reach a summary", async ({ start }) => {
  const world = await start({ agent: { instructions: () => "Their salary is private." }, env: FAST_WRITER });
  for (let turn = 0; turn < 31; turn++) await world.ask(world.discord.dm("Hi"));
  expect((await until(() => world.model.calls.find(isSummary))).prompt).not.toContain("salary");
});
