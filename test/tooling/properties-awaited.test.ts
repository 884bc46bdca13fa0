import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("no property is asserted without waiting, which would pass whatever it finds", () => {
  const careless = globSync("test/**/*.ts").filter((file) => /[;{}]\s+fc\.assert\(/.test(readFileSync(file, "utf8")));
  expect(careless).toEqual([]);
});
