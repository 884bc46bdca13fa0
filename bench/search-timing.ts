import type pg from "pg";
import { printTable } from "./measure.ts";

const samples = new Map<string, number[]>();

export async function time<T>(name: string, work: () => T): Promise<Awaited<T>> {
  const startedAt = performance.now();
  const result = await work();
  samples.set(name, [...(samples.get(name) ?? []), performance.now() - startedAt]);
  return result;
}

/** Prints what was timed since the last call, and returns the rows. */
export function report(title: string) {
  const at = (all: number[], share: number) => Number(all.sort((a, b) => a - b)[Math.ceil(all.length * share) - 1]);
  const rows = [...samples].map(([name, all]) => [name, { "p50 ms": at(all, 0.5), "p95 ms": at(all, 0.95) }] as const);
  printTable(title, Object.fromEntries(rows));
  samples.clear();
  return rows;
}

/** Words by how many of a sample of the stored messages have them. */
export async function chooseQueries(client: pg.Client): Promise<Record<string, string[]>> {
  const { rows } = await client.query("select folded as text from threadline.search_entries order by id limit 5000");
  const counts = new Map<string, number>();
  for (const { text } of rows) {
    for (const word of new Set<string>(text.match(/[a-z]{3,}|\p{sc=Han}{2}/gu))) {
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  const words = (script: RegExp, least: number, most: number) =>
    [...counts].filter(([word, count]) => script.test(word) && count >= least && count <= most).map(([word]) => word);
  return {
    "rare word": words(/[a-z]/, 1, 1),
    "middling word": words(/[a-z]/, 10, 250),
    "common word": words(/[a-z]/, 251, 5000),
    "rare Chinese": words(/[^a-z]/, 1, 1),
    "common Chinese": words(/[^a-z]/, 10, 5000),
  };
}
