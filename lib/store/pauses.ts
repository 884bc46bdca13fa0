import { and, eq } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { pauses } from "./tables/policy.ts";

export const ALL_TURNS = "turns";
export const TOOL = "tool:";

export interface Pauses {
  turns: boolean;
  /** Names, in which `*` matches anything. */
  tools: string[];
}

export const toPauses = (names: string[]): Pauses => ({
  turns: names.includes(ALL_TURNS),
  tools: names.flatMap((name) => (name.startsWith(TOOL) ? name.slice(TOOL.length) : [])).sort(),
});

export async function readPauses(db: Database, bot: string): Promise<Pauses> {
  const rows = await db.select({ name: pauses.name }).from(pauses).where(eq(pauses.bot, bot)).catch(rethrow);
  return toPauses(rows.map(({ name }) => name));
}

export async function setPaused(db: Database, bot: string, name: string, isPaused: boolean): Promise<void> {
  const change = isPaused
    ? db.insert(pauses).values({ bot, name }).onConflictDoNothing()
    : db.delete(pauses).where(and(eq(pauses.bot, bot), eq(pauses.name, name)));
  await change.catch(rethrow);
}
