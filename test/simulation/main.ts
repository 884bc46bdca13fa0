import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { type Result, runSeeds } from "./pool.ts";
import { REMOVALS } from "./rewrites.ts";
import { missedThresholds, total } from "./thresholds.ts";

const USAGE = `npm run simulate -- [options]
  --from N       the first seed (1)
  --seeds N      how many to run (500)
  --workers N    how many processes run them (one a core, up to 8)
  --story        tell all that happens, for passing seeds too
  --bail         end at the first failure
  --without X    take a safeguard out: ${Object.keys(REMOVALS).join(", ")}
  --help, -h     print this`;

/** Each worker has a Postgres of its own, of about 600 MB. */
const MAX_DEFAULT_WORKERS = 8;
const PROGRESS_EVERY = 1000;

function readOptions() {
  const [string, boolean] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values } = parseArgs({
    options: {
      from: string,
      seeds: string,
      workers: string,
      without: string,
      story: boolean,
      bail: boolean,
      help: { ...boolean, short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  function count(name: string, fallback: number): number {
    const text = values[name] ?? String(fallback);
    if (!/^[1-9]\d{0,6}$/.test(text)) throw new Error(`--${name} must be a whole number from 1 to 9999999.`);
    return Number(text);
  }
  if (values.without !== undefined && !Object.hasOwn(REMOVALS, values.without))
    throw new Error(`There is no safeguard called "${values.without}".`);
  const from = count("from", 1);
  return {
    seeds: Array.from({ length: count("seeds", 500) }, (_, index) => from + index),
    workers: count("workers", Math.min(MAX_DEFAULT_WORKERS, availableParallelism())),
    without: values.without,
    wantsStory: values.story,
    bails: values.bail,
  };
}

function printCounts(title: string, counts: Map<string, number>): void {
  console.log(`${title}: ${total(counts)}`);
  for (const name of [...counts.keys()].sort()) console.log(`${String(counts.get(name)).padStart(9)}  ${name}`);
}

async function main(options: ReturnType<typeof readOptions>): Promise<number> {
  const [faults, outcomes, limits, outside] = [new Map(), new Map(), new Map(), new Map()];
  const add = (counts: Map<string, number>, name: string, count = 1) =>
    counts.set(name, (counts.get(name) ?? 0) + count);
  let [passed, failed, corrected] = [0, 0, 0];

  function take({ seed, story, problems, ...result }: Result): boolean {
    for (const [name, count] of Object.entries(result.faults)) add(faults, name, count);
    for (const name of result.outcomes) add(outcomes, name);
    for (const name of result.limits) add(limits, name);
    for (const name of result.outside) add(outside, name);
    corrected += result.corrected.length;
    // One story is long enough. Any other is one command away.
    if (story && (options.wantsStory || !failed)) console.log(`Seed ${seed}\n${story}\n`);
    if (problems.length) {
      const without = options.without ? ` --without ${options.without}` : "";
      for (const problem of problems) console.log(`Seed ${seed} failed. ${problem}`);
      console.log(`  Replay it: npm run simulate -- --from ${seed} --seeds 1${without}`);
      failed++;
    } else passed++;
    if ((passed + failed) % PROGRESS_EVERY === 0) console.log(`${passed + failed} of ${options.seeds.length} seeds`);
    return !(failed && options.bails);
  }

  await runSeeds(options.seeds, options, take);
  printCounts("Faults injected", faults);
  printCounts("Questions", outcomes);
  console.log(`Of those, answered as corrections: ${corrected}`);
  printCounts("Jobs and events", outside);
  printCounts("Stated limits met", limits);
  console.log(`${passed} passed, ${failed} failed`);
  const missed = missedThresholds(passed + failed, outcomes, limits);
  for (const problem of missed) console.log(`The run failed. ${problem}`);
  return failed || missed.length ? 1 : 0;
}

let options: ReturnType<typeof readOptions>;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
process.exitCode = await main(options);
