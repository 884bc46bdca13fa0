import * as fc from "fast-check";
import { expect, test } from "vitest";
import { topAccounts } from "../../lib/store/budgets.ts";
import { createStore } from "../../lib/store/store.ts";
import { sharedStores } from "../support/stores.ts";

const MAX = { user: 1000, workspace: 2500 };
const tokens = (count) => ({ tokens: count, usd: 0 });

const holder = fc.record({
  person: fc.nat(3),
  calls: fc.array(
    fc.record({ most: fc.integer({ min: 10, max: 700 }), percentUsed: fc.nat(100), cannotWait: fc.boolean() }),
    {
      maxLength: 4,
    },
  ),
});

test("however holders interleave and repeat themselves, each account is exact and within its limit", async () => {
  const { db } = await sharedStores();
  const property = fc.asyncProperty(fc.array(holder, { minLength: 4, maxLength: 12 }), async (holders) => {
    const id = crypto.randomUUID();
    const store = await createStore(db, id, { maxMessages: 20 });
    const expected = {};
    async function work({ person, calls }) {
      const name = crypto.randomUUID();
      const accounts = {
        [`${id}/user/tokens/day/${person}`]: MAX.user,
        [`${id}/workspace/tokens/day/w`]: MAX.workspace,
      };
      let spent = 0;
      for (const { most, percentUsed, cannotWait } of calls) {
        const ask = {
          accounts,
          spent: tokens(spent),
          least: tokens(10),
          most: tokens(most),
          keep: tokens(0),
          cannotWait,
        };
        await store.reserveAs(name, ask);
        spent += Math.floor(((await store.reserveAs(name, ask)).granted.tokens * percentUsed) / 100);
      }
      await Promise.all([store.settle(name, tokens(spent)), store.settle(name, tokens(spent))]);
      for (const key of spent ? Object.keys(accounts) : []) expected[key] = (expected[key] ?? 0) + spent;
    }
    await Promise.all(holders.map(work));
    const rows = await topAccounts(db, `${id}/`, 10);
    expect(Object.fromEntries(rows.map(({ key, used }) => [key, used]))).toEqual(expected);
    expect(rows.filter(({ key, used, reserved }) => reserved || used > MAX[key.split("/")[1]])).toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns: 15 });
});
