import { sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { open } from "./open.ts";

test("of many first messages at once, one gets the claim", async () => {
  const { accept } = await open();
  const results = await Promise.all([1, 1, 2, 2, 3, 3, 4, 4].map((position) => accept(position)));
  expect(results.filter(({ claim }) => claim)).toHaveLength(1);
  expect(results.filter(({ outcome }) => outcome === "stored")).toHaveLength(4);
});

test("however accepts and finishes race, each message is in one turn and none is left waiting", async () => {
  const arrivals = fc.array(
    fc.record({ position: fc.nat(15), delayMs: fc.nat(12), userId: fc.constantFrom("A", "B") }),
    { size: "medium", maxLength: 25 },
  );
  await fc.assert(
    fc.asyncProperty(arrivals, async (all) => {
      const { store, accept, finish } = await open();
      const answered = [];
      await Promise.all(
        all.map(async ({ position, delayMs, userId }) => {
          await new Promise((resolve) => setTimeout(resolve, delayMs));
          for (let { claim } = await accept(position, { userId }); claim; claim = await finish(claim)) {
            expect(new Set(claim.messages.map(({ author }) => author.userId)).size).toBe(1);
            answered.push(...claim.messages.map(({ id }) => id));
          }
        }),
      );
      expect(answered.sort()).toEqual([...new Set(all.map(({ position }) => `${position}`))].sort());
      expect(await store.openLanes(1)).toEqual([]);
    }),
    { seed: 3, numRuns: 40 },
  );
});

test("one of two takeovers wins, and the old owner can write nothing", async () => {
  const { db, id, store, accept, finish } = await open();
  const { claim: old } = await accept(1);
  expect(await store.takeOver(old, 60_000)).toBeUndefined();
  const winners = (await Promise.all([store.takeOver(old, 0), store.takeOver(old, 0)])).filter(Boolean);
  expect(winners).toMatchObject([{ fence: old.fence + 1, turn: { attempts: 2, reference: old.turn.reference } }]);

  expect(await store.save(old, { checkpoint: { revision: 9 } })).toBe(false);
  await finish(old);
  await store.setSubscribed(old, false);
  const { rows } = await db.execute(sql`
    select status, checkpoint, subscribed from threadline.turns t
    join threadline.conversations c on c.id = t.conversation_id where c.id = ${id}`);
  expect(rows).toEqual([{ status: "running", checkpoint: null, subscribed: true }]);
});

test("a late checkpoint does not replace a newer one", async () => {
  const { store, accept } = await open();
  const { claim } = await accept(1);
  for (const revision of [2, 1]) await store.save(claim, { checkpoint: { revision } });
  expect((await store.takeOver(claim, 0)).turn.checkpoint).toEqual({ revision: 2 });
});

test("a reply token is erased when its turn ends", async () => {
  const { db, id, store, accept, finish } = await open();
  await finish((await accept(1)).claim);
  const { rows } = await db.execute(sql`select place from threadline.messages where key = ${`${id}/1`}`);
  expect(rows).toEqual([{ place: {} }]);
  expect(await store.followed("any", 5)).toEqual([
    { workspaceId: "W", channelId: "C", threadId: "C", isDM: true, position: "1", place: {} },
  ]);
});

test("a reply in a thread that is not followed stores nothing", async () => {
  const { db, id, accept } = await open();
  expect((await accept(1, { kind: "subscribed" })).outcome).toBe("ignored");
  expect((await db.execute(sql`select from threadline.lanes where id = ${id}`)).rows).toEqual([]);
});

test("history is read through an index, so a thread of 10,000 costs no more than one of 20", async () => {
  async function pagesRead(length) {
    const { db, id, store, accept } = await open();
    await db.execute(sql`
      insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, text)
      select ${id} || '/old/' || n, ${id}, ${id}, ${id}, -n, n, 'user', 'old' from generate_series(1, ${length}::int) n`);
    await db.execute(sql`analyze threadline.messages`);
    const { claim } = await accept(length + 1);
    expect(claim.history).toHaveLength(20);
    const call = sql`select ${sql.raw(await functionSchema())}.describe_claim(l, '{"maxMessages": 20}') from threadline.lanes l where id = ${id}`;
    await store.save(claim);
    const counts = [];
    // The least of several runs leaves out what a new connection reads to make its plans.
    for (let run = 0; run < 8; run++) {
      const { rows } = await db.execute(sql`explain (analyze, buffers, format json) ${call}`);
      counts.push(rows[0]["QUERY PLAN"][0].Plan["Shared Hit Blocks"]);
    }
    return Math.min(...counts);
  }
  const long = await pagesRead(10_000);
  expect(long).toBeLessThan((await pagesRead(20)) + 30);
});

test("a stop that is stored late cancels what was written before it, and nothing later", async () => {
  const { store, accept } = await open();
  const command = (at, more) => accept(at, { sentAt: at, isTimedHere: true, ...more });
  const { claim } = await command(1);
  await command(2);
  await command(4);
  await command(3, { control: "stop", stopsTurn: true });
  const ending = { status: "stopped", hideQuestion: false, shownIds: [], servesStops: true };
  const { messages } = await store.finish(claim, ending, "next");
  expect(messages.map(({ id, isCancelled }) => [id, Boolean(isCancelled)])).toEqual([
    ["2", true],
    ["3", true],
    ["4", false],
  ]);
});
