import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { runErrands } from "../errands.ts";
import { printTable } from "../measure.ts";
import { openStage } from "../stage.ts";
import type { Stores } from "../stores.ts";
import { joinWeb } from "../web-client.ts";
import { openCensus, type Sample } from "./census.ts";
import { createTraffic } from "./traffic.ts";
import { growthIn, leftoversIn } from "./verdict.ts";

const VISIT_EVERY_MS = 500;
const SAMPLES = 30;
/** The caches that gain an entry with each message hold 2,000 at most. Once full, they cannot pass for a leak. */
const FILLING_TURNS = 2100;
const WARMING_VISITS = 140;
const AT_ONCE = 35;
/** The connections of that rush last a minute, and the memory that they then free would hide a leak. */
const LEAD_IN_MS = 75_000;
/** Sweeps go on for a minute after the last turn, and a pooled connection lasts a minute more. */
const SETTLE_MS = 180_000;

/** Steady, light traffic of every kind. It throws if memory grows, or if anything is left once the traffic stops. */
export async function soak({ env }: Stores, minutes: number): Promise<void> {
  assert(env.DATABASE_URL && env.REDIS_URL, "The soak needs a real Postgres and Redis.");
  const stage = await openStage(env);
  const census = await openCensus(stage, env.DATABASE_URL, env.REDIS_URL);
  try {
    runErrands(stage.model);
    const traffic = createTraffic(stage, await joinWeb(stage.origin, stage.env.ADMIN_TOKEN));
    await sleep(2000);
    const fresh = await census.take();
    const problems: string[] = [];
    const attempt = async (visit: Promise<unknown> | undefined) => {
      await visit?.catch((error) => console.error(`A visit failed: ${problems[problems.push(error.message) - 1]}`));
      stage.forgetCalls();
    };

    let turn = 0;
    const rush = (visit: typeof traffic.mixed, upTo: number) =>
      Promise.all(
        Array.from({ length: AT_ONCE }, async () => {
          while (turn < upTo) await attempt(visit(turn++));
        }),
      );
    await rush(traffic.filling, FILLING_TURNS);
    await rush(traffic.mixed, FILLING_TURNS + WARMING_VISITS);
    console.log(`The caches are full. Soaking for ${minutes} minutes.`);

    const visits = new Set<Promise<unknown>>();
    const arrivals = setInterval(() => {
      const visit: Promise<unknown> = attempt(traffic.mixed(turn++)).then(() => visits.delete(visit));
      visits.add(visit);
    }, VISIT_EVERY_MS);
    const samples: Sample[] = [];
    const startedAt = Date.now() + LEAD_IN_MS;
    try {
      while (samples.length < SAMPLES) {
        await sleep(Math.max(0, startedAt + ((samples.length + 1) * minutes * 60_000) / SAMPLES - Date.now()));
        samples.push(await census.take());
      }
    } finally {
      clearInterval(arrivals);
    }
    const rows = samples.map((sample, index) => [`minute ${+(((index + 1) * minutes) / SAMPLES).toFixed(1)}`, sample]);
    printTable("Soak", { fresh, ...Object.fromEntries(rows.filter((_, index) => index === 0 || index % 3 === 2)) });
    await Promise.all(visits);

    let idle = await census.take();
    for (const deadline = Date.now() + SETTLE_MS; leftoversIn(idle, fresh).length && Date.now() < deadline; ) {
      await sleep(5000);
      idle = await census.take();
    }
    printTable("Once the traffic has stopped", { idle });
    problems.push(...growthIn(samples), ...leftoversIn(idle, fresh));
    assert(!problems.length, `The soak failed:\n${problems.join("\n")}`);
    console.log("\nMemory was flat, and nothing was left over.");
  } finally {
    await census.close();
    await stage.close();
  }
}
