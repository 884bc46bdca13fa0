import * as fc from "fast-check";
import { expect, test } from "vitest";
import { abridge, createRestorer } from "../../web/server/news.ts";

/** The updates of one edition, whole and as they are sent. */
function updatesOf(gains) {
  const live = { type: "live", id: "reply", revision: 3, text: "", thinking: "" };
  return gains.map(([part, chars], index) => {
    const told = { text: live.text.length, thinking: live.thinking.length };
    live[part] += "".padEnd(chars, `${index},`);
    return { whole: { ...live }, sent: JSON.parse(JSON.stringify(abridge({ ...live }, told))) };
  });
}

test("a listener gets each live update whole, or after a loss not at all, and never wrong", async () => {
  const gain = fc.tuple(fc.constantFrom("text", "thinking"), fc.integer({ min: 1, max: 1500 }));
  await fc.assert(
    fc.property(fc.array(gain, { maxLength: 12 }), fc.nat(15), (gains, lost) => {
      const restore = createRestorer();
      for (const [index, { whole, sent }] of updatesOf(gains).entries()) {
        if (index === lost) continue;
        const heard = restore(sent);
        if (heard || index < lost || !sent.omits) expect(heard).toEqual(whole);
      }
    }),
    { seed: 1 },
  );
});

test("the rest of one edition is not joined to another's", () => {
  const [first, second] = updatesOf([
    ["text", 3000],
    ["text", 10],
  ]);
  const restore = createRestorer();
  restore({ ...first.sent, revision: 2 });
  expect(restore(second.sent)).toBeUndefined();
});

test("ten times the text sends no more than ten times the bytes", () => {
  const bytes = (count) => JSON.stringify(updatesOf(Array(count).fill(["text", 100])).map(({ sent }) => sent)).length;
  expect(bytes(1000)).toBeLessThanOrEqual(10 * bytes(100));
});
