import { expect, test } from "vitest";
import { run } from "../support/server-process.ts";

// The tag is a hash of V8's flags. One that this V8 does not know leaves it as it was.
const PROGRAM = `
  import { cachedDataVersionTag } from "node:v8";
  import { stayWarm } from ${JSON.stringify(new URL("../../lib/hosts/node/stay-warm.ts", import.meta.url))};
  const before = cachedDataVersionTag();
  stayWarm();
  process.stdout.write(before === cachedDataVersionTag() ? "unchanged" : "changed");`;

const runWith = (...flags) => run(process.execPath, [...flags, "--no-warnings", "--input-type=module", "-e", PROGRAM]);

test("V8 takes the flag that keeps an idle process warm", async () => {
  expect(await runWith()).toEqual({ stdout: "changed", stderr: "" });
});

test("the operator's own value stands", async () => {
  expect(await runWith("--memory-reducer-gc-count=2")).toEqual({ stdout: "unchanged", stderr: "" });
});
