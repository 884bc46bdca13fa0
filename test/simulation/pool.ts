import { fork } from "node:child_process";
import { on } from "node:events";

export interface Result {
  seed: number;
  /** A hash of all that happened. */
  trace: string;
  story: string | undefined;
  problems: string[];
  limits: string[];
  outcomes: string[];
  corrected: string[];
  /** How its jobs and events ended. */
  outside: string[];
  faults: Record<string, number>;
}

export interface PoolOptions {
  workers?: number;
  without?: string | undefined;
  wantsStory?: boolean;
}

/** Runs the seeds in worker processes. `onResult` may return false to end early. */
export async function runSeeds(seeds: number[], options: PoolOptions, onResult: (result: Result) => unknown) {
  const { workers = 1, without = "", wantsStory } = options;
  const waiting = seeds.toReversed();

  async function work(): Promise<void> {
    const worker = fork(new URL("worker.ts", import.meta.url), [without], { execArgv: [] });
    const results = on(worker, "message", { close: ["exit"] });
    try {
      for (let seed = waiting.pop(); seed !== undefined; seed = waiting.pop()) {
        worker.send({ seed, wantsStory });
        const { value, done } = await results.next();
        if (done) throw new Error(`The simulation's process ended at seed ${seed}.`);
        if (onResult(value[0]) === false) waiting.length = 0;
      }
    } finally {
      waiting.length = 0;
      worker.kill();
    }
  }

  await Promise.all(Array.from({ length: Math.min(workers, seeds.length) }, work));
}
