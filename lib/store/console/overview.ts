import { and, eq, gte, type SQLWrapper, sql } from "drizzle-orm";
import { rethrow } from "../postgres/index.ts";
import { functionSchema } from "../sql/index.ts";
import { BINS } from "../sql/tally.ts";
import { turnHours } from "../tables/console.ts";
import { stepOf, stepsOf, type Viewer } from "./shared.ts";
import type { Figures, Latency, Overview, Range } from "./views.ts";

const TURNS_IN_STEP = 5000;

type Sums = Omit<Figures, "firstText" | "total"> & { firstTextBins: number[]; totalBins: number[] };

const everyBin = <T>(make: (index: number) => T) => Array.from({ length: BINS.count }, (_, index) => make(index));
const sumOf = (column: SQLWrapper) => sql<number>`sum(${column})::float8`;
// Many times quicker than unnesting the arrays.
const sumOfBins = (column: string) =>
  sql<number[]>`to_jsonb(array[${sql.raw(everyBin((index) => `sum(${column}[${index + 1}])`).join())}])`;

/** The middle of the bin that holds that share of the times, which is within 5% of the true figure. */
function quantile(bins: number[], count: number, share: number): number {
  let left = Math.ceil(count * share);
  const index = bins.findIndex((inBin) => {
    left -= inBin;
    return left <= 0;
  });
  return Math.round(BINS.firstMs * BINS.growth ** (index + 0.5));
}

function figuresOf(rows: Sums[]): Figures {
  const add = (pick: (row: Sums) => number | undefined) => rows.reduce((sum, row) => sum + (pick(row) ?? 0), 0);
  function latency(name: "firstTextBins" | "totalBins"): Latency | undefined {
    const bins = everyBin((index) => add((row) => row[name][index]));
    const count = bins.reduce((sum, inBin) => sum + inBin);
    return count ? { medianMs: quantile(bins, count, 0.5), p95Ms: quantile(bins, count, 0.95) } : undefined;
  }
  return {
    turns: add((row) => row.turns),
    answered: add((row) => row.answered),
    failed: add((row) => row.failed),
    unpriced: add((row) => row.unpriced),
    inputTokens: add((row) => row.inputTokens),
    outputTokens: add((row) => row.outputTokens),
    costUsd: add((row) => row.costUsd),
    outsideTokens: add((row) => row.outsideTokens),
    outsideUsd: add((row) => row.outsideUsd),
    firstText: latency("firstTextBins"),
    total: latency("totalBins"),
  };
}

/** Takes one bounded step of counting, and says whether more may be left. */
async function countTurns({ db }: Viewer): Promise<boolean> {
  const schema = await functionSchema();
  const call = sql.raw(`${schema}.count_turns(${schema}.guarded('${TURNS_IN_STEP}')::int) as counted`);
  const [row] = await db.select({ counted: sql<number>`counted` }).from(call).catch(rethrow);
  return row?.counted === TURNS_IN_STEP;
}

export async function readOverview(viewer: Viewer, range: Range, utcOffsetHours: number): Promise<Overview> {
  const steps = stepsOf(range, utcOffsetHours);
  const { from, stepMs } = steps;
  const isBehind = await countTurns(viewer);
  const rows = await viewer.db
    .select({
      step: stepOf(turnHours.hour, steps),
      turns: sumOf(turnHours.turns),
      answered: sumOf(turnHours.answered),
      failed: sumOf(turnHours.failed),
      unpriced: sumOf(turnHours.unpriced),
      inputTokens: sumOf(turnHours.inputTokens),
      outputTokens: sumOf(turnHours.outputTokens),
      costUsd: sumOf(turnHours.costUsd),
      outsideTokens: sumOf(turnHours.outsideTokens),
      outsideUsd: sumOf(turnHours.outsideUsd),
      firstTextBins: sumOfBins(turnHours.firstTextBins.name),
      totalBins: sumOfBins(turnHours.totalBins.name),
    })
    .from(turnHours)
    .where(and(eq(turnHours.bot, viewer.bot), gte(turnHours.hour, new Date(from))))
    .groupBy(sql`1`)
    .catch(rethrow);
  const points = Array.from({ length: steps.count }, (_, step) => ({
    at: from + step * stepMs,
    ...figuresOf(rows.filter((row) => row.step === step)),
  }));
  return { stepMs, points, sum: figuresOf(rows), isBehind };
}
