import { expect, test, vi } from "vitest";
import { batched } from "../../lib/support/batched.ts";
import { hmac } from "../../lib/support/crypto.ts";

test("calls that come while one is under way go together, each with its own result or the batch's failure", async () => {
  const batches = [];
  const double = batched(3, async (items) => {
    batches.push(items);
    if (items.includes(0)) throw new Error("down");
    return items.map((item) => item * 2);
  });
  const results = await Promise.allSettled([1, 2, 3, 4, 5, 0].map(double));
  expect(batches).toEqual([[1], [2, 3, 4], [5, 0]]);
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual([2, 4, 6, 8, "down", "down"]);
  expect(await double(6)).toBe(12);
});

test("an HMAC is RFC 4231's, with Node's modules and without", async () => {
  const sign = () => hmac("Jefe", "what do ya want for nothing?");
  const withNode = await sign();
  const spy = vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
  const without = await sign().finally(() => spy.mockRestore());
  expect([withNode, without]).toEqual(
    Array(2).fill("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"),
  );
});
