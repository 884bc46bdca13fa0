import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Limiter } from "../../lib/support/limiter.ts";

const party = (workspace, person) => ({ workspace, person: `${workspace}/${person}`, seenAt: performance.now() });
const wanted = (more) => ({ waitMs: Infinity, signal: new AbortController().signal, ...more });

test("it never holds more than its size, and everyone gets a turn", async () => {
  const ask = fc.record({
    workspace: fc.nat(2),
    person: fc.nat(2),
    weight: fc.integer({ min: 1, max: 5 }),
    ticks: fc.nat(6),
  });
  const property = fc.asyncProperty(fc.array(ask, { maxLength: 30 }), fc.boolean(), async (asks, keepsRoom) => {
    const limiter = new Limiter(8, { keepsRoom });
    let held = 0;
    const work = async ({ workspace, person, weight, ticks }) => {
      const grant = await limiter.take(party(`w${workspace}`, person), wanted({ weight }));
      held += weight;
      expect(held).toBeLessThanOrEqual(8);
      for (let tick = 0; tick < ticks; tick++) await null;
      held -= weight;
      grant.release();
      grant.release();
    };
    await Promise.all(asks.map(work));
    expect(limiter.tryTake(party("any", "one"), 8)).toBeDefined();
    expect(limiter.tryTake(party("other", "one"))).toBeUndefined();
  });
  await fc.assert(property, { seed: 14 });
});

test("workspaces take turns, then their people, and then the oldest goes first", async () => {
  const limiter = new Limiter(1);
  const first = limiter.tryTake(party("x", "x"));
  const order = [];
  const all = ["a1", "a1", "a1", "a2", "b1", "b1"].map(async (name, since) => {
    const grant = await limiter.take(party(...name), wanted({ since }));
    order.push(name);
    grant.release();
  });
  first.release();
  await Promise.all(all);
  expect(order).toEqual(["a1", "b1", "a2", "b1", "a1", "a1"]);
});

test("a full queue turns away the latest of whoever has most in it", async () => {
  const limiter = new Limiter(1, { maxWaiting: 2 });
  limiter.tryTake(party("x", "x"));
  const waits = ["a1", "a1", "b1"].map(async (name, since) =>
    limiter.take(party(...name), wanted({ since })).then(() => since),
  );
  expect(await Promise.race(waits)).toBe(1);
});

test("the room of a holder that has gone silent is taken back", () => {
  const limiter = new Limiter(1);
  limiter.tryTake(party("x", "x"));
  expect(limiter.tryTake(party("a", "a"))).toBeUndefined();
  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 70_000);
  const grant = limiter.tryTake(party("a", "a"));
  later.mockRestore();
  expect(grant).toBeDefined();
});
