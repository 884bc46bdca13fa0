export type Figures = Record<string, number>;

const SENTENCE = "The **build** failed because `npm ci` could not reach the registry, so retry it.\n\n";

export const prose = (chars: number): string => SENTENCE.repeat(Math.ceil(chars / SENTENCE.length)).slice(0, chars);

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

const format = (value = Number.NaN) =>
  Number.isFinite(value) ? value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 }) : "";

/** In Markdown, with its columns lined up. */
export function printTable(title: string, rows: Record<string, Figures>, heading = (column: string) => column): void {
  const columns = [...new Set(Object.values(rows).flatMap(Object.keys))];
  const lines = [
    [title, ...columns.map(heading)],
    ["---", ...columns.map(() => "--:")],
    ...Object.entries(rows).map(([name, row]) => [name, ...columns.map((column) => format(row[column]))]),
  ];
  const widthOf = (at: number) => Math.max(...lines.map((cells) => cells[at]?.length ?? 0));
  const pad = (cell: string, at: number) => (at ? cell.padStart(widthOf(at)) : cell.padEnd(widthOf(at)));
  console.log(`\n${lines.map((cells) => `| ${cells.map(pad).join(" | ")} |`).join("\n")}`);
}

/** Names a row that missed its target and fails the run, which goes on. */
export function checkTarget(row: string, figure: string, ms: number, targetMs: number): void {
  if (ms <= targetMs) return;
  console.error(`Missed a target: "${row}" took ${format(ms)} ms (${figure}), and may take ${targetMs} ms.`);
  process.exitCode = 1;
}

export type Cases = Record<string, () => Promise<Figures>>;

/** Runs the cases in turn, round after round, so that drift falls on all alike. */
export async function medians(rounds: number, cases: Cases, warmUp = cases): Promise<Record<string, Figures>> {
  const all = Object.entries(cases).map(([name, run]) => ({ name, run, samples: [] as Figures[] }));
  for (const run of Object.values(warmUp)) await run();
  for (let round = 0; round < rounds; round++) {
    for (const { run, samples } of all) samples.push(await run());
  }
  const middle = (samples: Figures[]) =>
    Object.fromEntries(
      Object.keys(samples[0] ?? {}).map((key) => [key, median(samples.flatMap((each) => each[key] ?? []))]),
    );
  return Object.fromEntries(all.map(({ name, samples }) => [name, middle(samples)]));
}

export async function compare(title: string, rounds: number, cases: Cases): Promise<void> {
  printTable(`${title}, median of ${rounds}`, await medians(rounds, cases));
}
