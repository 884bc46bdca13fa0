// Runs the seeds that main.ts sends it. It is a process of its own because it takes over the clocks.
import { hash } from "node:crypto";
import { on } from "node:events";
import { enableCompileCache } from "node:module";
import { REMOVALS, rewriteSources } from "./rewrites.ts";

const [without] = process.argv.slice(2);
const orders = on(process, "message");
process.on("disconnect", () => process.exit());
enableCompileCache();
rewriteSources(without);
// Until a run has a clock.
globalThis.simulation = { load: (load) => load() };
const { openStores } = await import("./stores.ts");
const stores = await openStores(REMOVALS[without]?.sql);
const { simulate } = await import("./run.ts");

for await (const [{ seed, wantsStory }] of orders) {
  const { story, ...result } = await simulate(seed, stores);
  const text = story.join("\n");
  const isTold = wantsStory || result.problems.length > 0;
  process.send({ ...result, trace: hash("sha1", text).slice(0, 12), story: isTold ? text : undefined });
}
