import * as fc from "fast-check";
import { expect, test } from "vitest";
import { csvLines, csvResponse } from "../../lib/http/admin/csv.ts";

test.for([
  ["=1+1", "'=1+1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["-2+3", "'-2+3"],
  [" =1+1", "' =1+1"],
  ["\n=1+1", `"'\n=1+1"`],
  ["a;=1+1", '"a;=1+1"'],
  ['say "hi", 你好', '"say ""hi"", 你好"'],
  ["1234567890123456789", "'1234567890123456789"],
  ["1712345678.000200", "'1712345678.000200"],
  ["0042", "'0042"],
  ["12e45", "'12e45"],
  ["42", "42"],
  [-42, "-42"],
  [false, "false"],
  [new Date(0), "1970-01-01T00:00:00.000Z"],
  [{ a: 1 }, '"{""a"":1}"'],
  [null, ""],
])("the cell %j is written as %j", ([cell, written]) => {
  expect(csvLines([["x", cell]])).toBe(`x,${written}\r\n`);
});

test("any text is one cell, which never begins as a formula and loses nothing", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@ \t\r\n",;a1') });
  await fc.assert(
    fc.property(text, (cell) => {
      const [, quoted, bare] = /^(?:"((?:[^"]|"")*)"|([^",;\r\n]*))\r\n$/.exec(csvLines([[cell]]));
      const read = bare ?? quoted.replaceAll('""', '"');
      expect(read).not.toMatch(/^\s*[=+\-@]/);
      expect([cell, `'${cell}`]).toContain(read);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("a download has a byte order mark, a header, every batch and a safe name", async () => {
  const response = csvResponse('a"\r\n/é.csv', ["n"], [[[1]], [], [[2], [3]]]);
  expect(response.headers.get("content-disposition")).toBe('attachment; filename="a_____.csv"');
  expect(Buffer.from(await response.arrayBuffer()).toString()).toBe("\ufeffn\r\n1\r\n2\r\n3\r\n");
});

test("a batch that fails breaks the download off, so that half a file is not taken for the whole", async () => {
  async function* batches() {
    yield [[1]];
    throw new Error("Postgres is down");
  }
  await expect(csvResponse("a.csv", ["n"], batches()).text()).rejects.toThrow("Postgres is down");
});
