// The program that converts one file and ends. See `process.ts`.
import { totalmem } from "node:os";
import { Worker } from "node:worker_threads";
import { CONVERT_MS, MB } from "../limits.ts";
import { damaged, Unreadable } from "../refusals.ts";
import type { Jobs } from "./contract.ts";

export type Reply = { result: unknown } | { why: string; advice: string } | { fault: string };

/** Enough for a HEIC of 24 megapixels, unless that would leave the bot too little. */
const MAX_RESIDENT_BYTES = Math.min(640 * MB, 0.6 * Math.min(totalmem(), process.constrainedMemory() || Infinity));

// Node limits only the heap, and a library that is at work lets no timer of this thread run.
const WATCH = `setInterval(() => {
  if (process.memoryUsage.rss() > ${MAX_RESIDENT_BYTES} || performance.now() > ${2 * CONVERT_MS}) process.kill(process.pid, "SIGKILL");
}, 20)`;
new Worker(WATCH, { eval: true }).unref();

const LOADERS: { [Name in keyof Jobs]: () => Promise<Jobs[Name]> } = {
  document: async () => (await import("./document.ts")).document,
  pdf: async () => (await import("./pdf.ts")).pdf,
  picture: async () => (await import("./picture.ts")).picture,
};

async function answer(job: keyof Jobs, input: never): Promise<Reply> {
  const run = await LOADERS[job]();
  try {
    return { result: await run(input) };
  } catch (error) {
    const { message: why, advice } = error instanceof Unreadable ? error : damaged();
    return { why, advice };
  }
}

process.once("message", async ([job, input]: [keyof Jobs, never]) => {
  const reply = await answer(job, input).catch((error: Error) => ({ fault: error.message }));
  process.send?.(reply, () => process.exit());
});
