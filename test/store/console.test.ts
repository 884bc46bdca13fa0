import { sql } from "drizzle-orm";
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { allPages, callAdmin, plantConversation, view, withConsole } from "../console/support.ts";
import { test } from "../support/world.ts";

const HOUR_MS = 3_600_000;

/** Stores finished turns, and passes each to the function that `finish` calls. */
async function plantTurns(world, turns) {
  const conversation = await plantConversation(world, "slack", "C");
  const rows = turns.map(({ agoMs = 0, totalMs = 1000, ...rest }) => ({
    ...{ status: "answered", input: 0, output: 0, ...rest },
    started: new Date(Date.now() - agoMs),
    finished: new Date(Date.now() - agoMs + totalMs),
  }));
  const ids = await world.rows(sql`
    insert into threadline.turns (conversation_id, status, input_tokens, output_tokens, cost_usd, first_text_ms, created_at, finished_at)
    select ${conversation}, status, input, output, cost, "firstTextMs", started, finished
    from json_to_recordset(${JSON.stringify(rows)}::text::json)
      as (status text, input int, output int, cost float8, "firstTextMs" int, started timestamptz, finished timestamptz)
    returning id`);
  await world.rows(sql`select ${sql.raw(await functionSchema())}.tally_turn(
      jsonb_populate_record(null::threadline.lanes, jsonb_build_object('bot', ${world.id}::text, 'turn_id', id)))
    from unnest(${`{${ids.map(({ id }) => id)}}`}::bigint[]) id`);
}

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

describe("the overview", () => {
  test("sums volume and spend, and leaves out other bots and other times", async ({ start }) => {
    const [world, other] = [await start(withConsole()), await start(withConsole())];
    await plantTurns(other, [{ input: 999 }]);
    await plantTurns(world, [
      { input: 100, output: 10, cost: 0.25 },
      { status: "waiting", input: 200, output: 20 },
      { status: "failed" },
      { status: "undeliverable" },
      { status: "refused" },
      { agoMs: 3 * 24 * HOUR_MS, input: 1000, cost: 1 },
      { agoMs: 20 * 24 * HOUR_MS, input: 2_000_000_000 },
      { agoMs: 20 * 24 * HOUR_MS, input: 2_000_000_000 },
      { agoMs: 32 * 24 * HOUR_MS },
    ]);
    const [day, week, month] = await Promise.all(
      ["day", "week", "month"].map((range) => view(world, `overview?range=${range}`)),
    );
    expect(day.sum).toMatchObject({
      turns: 5,
      answered: 1,
      failed: 2,
      unpriced: 1,
      inputTokens: 300,
      outputTokens: 30,
    });
    expect([day, week, month].map(({ points, sum }) => [points.length, sum.turns, sum.costUsd])).toEqual([
      [24, 5, 0.25],
      [28, 6, 1.25],
      [30, 8, 1.25],
    ]);
    expect(month.sum.inputTokens).toBe(4_000_001_300);
    expect(day.points[0]).toEqual({ ...day.points[1], at: day.points[1].at - HOUR_MS });
  });

  test("a turn that ends late joins the hour in which it began, once", async ({ start }) => {
    const world = await start(withConsole());
    const began = Date.now() - 5 * HOUR_MS;
    const itsPoint = async () => (await view(world, "overview")).points.findLast(({ at }) => at <= began);
    await plantTurns(world, [{ agoMs: Date.now() - began }]);
    expect((await itsPoint()).turns).toBe(1);
    await plantTurns(world, [{ agoMs: Date.now() - began, totalMs: 5 * HOUR_MS }]);
    for (const point of await Promise.all(times(4, itsPoint))) {
      expect(point.turns).toBe(2);
      expect(point.total.p95Ms / (5 * HOUR_MS)).toBeCloseTo(1, 1);
    }
  });

  test("medians and 95th percentiles are within 5% of the true ones", async ({ start }) => {
    const samples = await fc.sample(
      fc.array(fc.double({ min: 3, max: 16, noNaN: true }), { minLength: 1, maxLength: 60 }),
      {
        seed: 3,
        numRuns: 4,
      },
    );
    for (const exponents of samples) {
      const world = await start(withConsole());
      const all = exponents.map((exponent) => Math.round(Math.exp(exponent))).sort((a, b) => a - b);
      const turns = all.map((ms, index) => ({ agoMs: (index % 9) * HOUR_MS, firstTextMs: ms, totalMs: 2 * ms }));
      await plantTurns(world, [...turns, { status: "failed", firstTextMs: 1, totalMs: 1 }]);
      const { firstText, total } = (await view(world, "overview")).sum;
      for (const [name, share] of Object.entries({ medianMs: 0.5, p95Ms: 0.95 })) {
        const exact = all[Math.ceil(all.length * share) - 1];
        expect(Math.abs(firstText[name] - exact)).toBeLessThanOrEqual(exact * 0.05 + 0.5);
        expect(Math.abs(total[name] - 2 * exact)).toBeLessThanOrEqual(exact * 0.1 + 0.5);
      }
    }
  });

  test("turns are counted while nobody looks, and stay counted once they are deleted", async ({ start }) => {
    const world = await start(withConsole());
    await plantTurns(
      world,
      times(450, () => ({})),
    );
    const [{ count }] = await world.rows(
      sql`select count(*)::int from threadline.uncounted_turns where bot = ${world.id}`,
    );
    expect(count).toBeLessThan(100);
    await world.rows(sql`delete from threadline.turns where conversation_id like ${`${world.id}/%`}`);
    expect((await view(world, "overview")).sum.turns).toBe(450);
  });

  test("turns that end while others read and count are each counted once", async ({ start }) => {
    const world = await start(withConsole());
    const batch = times(40, (index) => ({ agoMs: (index % 5) * HOUR_MS, input: 1 }));
    await Promise.all(times(8, () => [plantTurns(world, batch), view(world, "overview")]).flat());
    expect((await view(world, "overview")).sum).toMatchObject({ turns: 320, inputTokens: 320 });
  });

  test("a backlog is counted in steps, and the answer says so", async ({ start }) => {
    const world = await start(withConsole());
    await world.rows(sql`insert into threadline.uncounted_turns (turn_id, bot, started_at, status, input_tokens, output_tokens, total_ms)
      select -n, ${world.id}, now(), 'answered', 0, 0, 1 from generate_series(1, 5001) n`);
    expect(await view(world, "overview")).toMatchObject({ isBehind: true, sum: { turns: 5000 } });
    expect(await view(world, "overview")).toMatchObject({ isBehind: false, sum: { turns: 5001 } });
  });

  test.for([-12, -5, 0, 9, 14])("days begin at midnight, %i hours from UTC", async (offset, { start }) => {
    const { points, stepMs } = await view(await start(withConsole()), `overview?range=month&utcOffset=${offset}`);
    expect(new Set(points.map(({ at }) => new Date(at + offset * HOUR_MS).toISOString().slice(11)))).toEqual(
      new Set(["00:00:00.000Z"]),
    );
    expect(points.findLast(({ at }) => at <= Date.now() && Date.now() < at + stepMs + 5000)).toBe(points.at(-1));
  });
});

describe("the lists", () => {
  test("pages of turns hold each match once, newest first, under every filter", async ({ start }) => {
    const [world, other] = [await start(withConsole()), await start(withConsole())];
    const statuses = ["answered", "failed", "undeliverable", "refused"];
    const turn = fc.record({
      adapter: fc.constantFrom("slack", "discord", "since-removed"),
      channel: fc.constantFrom("C1", "C10"),
      status: fc.constantFrom(...statuses),
    });
    const planted = [];
    for (const { adapter, channel, status } of await fc.sample(turn, { seed: 5, numRuns: 40 })) {
      for (const owner of [other, world]) {
        const conversation = await plantConversation(owner, adapter, channel);
        const [{ reference }] = await world.rows(
          sql`insert into threadline.turns (conversation_id, status) values (${conversation}, ${status}) returning reference`,
        );
        if (owner === world) planted.unshift({ reference, adapter, conversation, status });
      }
    }
    const some = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
    const filters = fc.record({
      limit: fc.integer({ min: 3, max: 41 }),
      status: some(fc.array(fc.constantFrom(...statuses, "running"), { minLength: 1, maxLength: 3 })),
      adapter: some(fc.constantFrom("slack", "since-removed", "none")),
      conversation: some(fc.constantFrom(planted[0].conversation, `${other.id}/slack/W/C1`, `${world.id}/slack/W/C1`)),
    });
    const holds = async (filter) => {
      const given = Object.entries(filter).filter(([, value]) => value);
      const wanted = planted.filter((row) =>
        given.every(([name, value]) => name === "limit" || [value].flat().includes(row[name])),
      );
      const rows = await allPages(world, `turns?${new URLSearchParams(given)}`);
      expect(rows.map(({ reference }) => reference)).toEqual(wanted.map(({ reference }) => reference));
    };
    await fc.assert(fc.asyncProperty(filters, holds), { seed: 5, numRuns: 30, examples: [[{ limit: 7 }]] });
  });

  test("rows of one instant, or a microsecond apart, are neither lost nor repeated between pages", async ({
    start,
  }) => {
    const [world, other] = [await start(withConsole()), await start(withConsole())];
    const at = sql`timestamptz '2026-01-01 00:00:00.000500Z' + n / 4 * interval '1 microsecond'`;
    for (const owner of [world, other]) {
      await world.rows(sql`insert into threadline.requests
          (id, run_id, conversation_id, kind, tool_name, requester, status, asked_at, expires_at, decided_at)
        select ${owner.id} || '-' || n, 'run', ${await plantConversation(owner, "slack", "C")}, 'approval', 'refund', 'U',
          case n % 2 when 0 then 'open' else 'denied' end, ${at}, now(), case n % 2 when 1 then ${at} end
        from generate_series(1, 22) n`);
      await world.rows(sql`insert into threadline.admin_actions (bot, method, path, status, created_at)
        select ${owner.id}, 'POST', '/prune', 200, ${at} from generate_series(1, 11) n`);
    }
    for (const list of ["approvals", "decisions", "actions"]) {
      const { rows } = await view(world, list);
      expect(new Set(rows.map(({ id }) => id)).size).toBe(11);
      expect(await allPages(world, `${list}?limit=3`)).toEqual(rows);
    }
    expect((await view(world, "status")).openRequests).toBe(11);
  });

  test("an export goes on past its first batch", async ({ start }) => {
    const world = await start(withConsole());
    await world.rows(sql`insert into threadline.admin_actions (bot, method, path, status)
      select ${world.id}, 'POST', '/' || n, 200 from generate_series(1, 2100) n`);
    const csv = await (await callAdmin(world, "console/actions/export")).text();
    expect(csv.match(/,POST,.*/g)).toHaveLength(2100);
    expect(new Set(csv.match(/,POST,.*/g)).size).toBe(2100);
  });
});
