import * as fc from "fast-check";
import { expect, test } from "vitest";
import { snippet } from "../../lib/tools/search/search.ts";

test("the hit is in the middle, unless one side is short", () => {
  const long = "0123456789";
  expect(snippet({ before: long, hit: "HIT", after: long }, 11)).toBe("…789HIT012…");
  expect(snippet({ before: "a", hit: "HIT", after: long }, 11)).toBe("aHIT012345…");
  expect(snippet({ before: long, hit: "HIT", after: "z" }, 11)).toBe("…456789HITz");
});

test("a snippet fits, shows the hit and splits no character", async () => {
  const side = fc.array(fc.constantFrom("a", "中", "e\u0301", "👩‍👩‍👧", "🇯🇵")).map((chars) => chars.join(""));
  await fc.assert(
    fc.property(side, side, fc.integer({ min: 5, max: 60 }), (before, after, maxChars) => {
      const cut = snippet({ before, hit: "HIT", after }, maxChars);
      expect(cut.length).toBeLessThanOrEqual(maxChars);
      expect(cut).toMatch(/^…?(a|中|e\u0301|👩‍👩‍👧|🇯🇵)*HIT(a|中|e\u0301|👩‍👩‍👧|🇯🇵)*…?$/u);
    }),
    { seed: 4, numRuns: 500 },
  );
});
