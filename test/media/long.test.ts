import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pageAt, search, tidied } from "../../lib/files/text.ts";

const SEEDED = { seed: 15, numRuns: 60 };
const pieces = fc.array(
  fc.string({ unit: fc.constantFrom("a", "B", ".", "\n", "\r", "x".repeat(90)), maxLength: 30 }),
  { maxLength: 20 },
);
const plain = (given) => given.join("").replace(/\r\n?/g, "\n");
const from = (excerpt, given) => excerpt.from(tidied(given, new AbortController().signal));

test("a page is the same however the text arrives", () =>
  fc.assert(
    fc.asyncProperty(pieces, fc.nat(2000), async (given, offset) => {
      expect(await from(pageAt(offset, 100), given)).toBe(plain(given).slice(offset, offset + 101));
    }),
    SEEDED,
  ));

test("a search lists each matching line once, at its offset", () =>
  fc.assert(
    fc.asyncProperty(pieces, async (given) => {
      const text = plain(given);
      fc.pre(text.split("\n").every((line) => line.length < 500));
      const hits = [...text.matchAll(/^.*ab?\..*$/gim)].filter(([line]) => /a\./i.test(line));
      const listed = hits.map(({ index, 0: line }) => `${index}: ${line}\n`).join("");
      expect(await from(search("A.", 0, 1e6), given)).toBe(
        `${listed}[Matching lines: ${hits.length}. The file has ${text.length} characters.]`,
      );
    }),
    SEEDED,
  ));

test("a search with too many hits says where to go on", async () => {
  const text = "hit\n".repeat(10);
  expect(await search("hit", 8, 16).from([text])).toBe(
    "8: hit\n12: hit\n[Matching lines: 8. The file has 40 characters. Search from offset 16 for those not listed.]",
  );
});
