import * as z from "zod";
import type { Bot } from "../bot.ts";
import type { Host } from "../contract/host.ts";
import { readJson } from "../support/parse.ts";

const WANTED = "cron:wanted";
const DUE = "cron:due";
const LAST_RUN = "cron:last";
const KEEP_MS = 3_600_000;
export const EVERY_MINUTE = /^\*(\/1)? \* \* \* \*$/;
/** Runs that are closer together are one run delivered twice. */
const LEAST_GAP_MS = 20_000;
/** A scheduler may run a job at some moment of its minute. */
const LONGEST_GAP_MS = 120_000;
/** Finds a turn of which Redis never heard. Rare, so that Neon can sleep between. */
export const SWEEP_ANYWAY_MS = 30 * 60_000;

const run = z.object({ at: z.number(), sweptAt: z.number(), isPerMinute: z.boolean() });

async function lastRun({ coordinator }: Bot) {
  return run.safeParse(readJson((await coordinator.read(LAST_RUN)) ?? "")).data;
}

/**
 * For a time that is near, every run sweeps until one has done so after it. Of the distant ones only the earliest is
 * kept, and Postgres sleeps until then: the sweep at that time asks for the next.
 */
async function noteWanted({ coordinator }: Bot, at: number): Promise<void> {
  if (at - Date.now() < LONGEST_GAP_MS) return coordinator.write(WANTED, String(at), KEEP_MS);
  const known = Number(await coordinator.read(DUE));
  return coordinator.write(DUE, String(known > Date.now() ? Math.min(known, at) : at), KEEP_MS);
}

/** Makes a run sweep after `at`. False when Redis did not take the request. */
export const askCronToSweep = (bot: Bot, at: number): Promise<boolean> =>
  noteWanted(bot, at).then(
    () => true,
    () => false,
  );

/** Rejects when Redis cannot say. */
export async function hasPerMinuteCron(bot: Bot): Promise<boolean> {
  const last = await lastRun(bot);
  return Boolean(last?.isPerMinute && Date.now() - last.at < LONGEST_GAP_MS);
}

/** Leaves Postgres asleep only if Redis has kept an unbroken record, and nothing in it asks for a sweep. */
export async function runCron(bot: Bot, host: Host, schedule?: string): Promise<void> {
  const at = Date.now();
  const reading = Promise.all([lastRun(bot), bot.coordinator.read(WANTED), bot.coordinator.read(DUE)]);
  const [last, wanted = 0, due = 0] = await reading.catch(() => []);
  const wantedAt = Math.max(Number(wanted), Number(due) <= at ? Number(due) : 0);
  const gapMs = at - (last?.at ?? 0);
  const isUnbroken = last !== undefined && gapMs < LONGEST_GAP_MS;
  const mayRest = isUnbroken && wantedAt < last.sweptAt && at - last.sweptAt < SWEEP_ANYWAY_MS;
  if (!mayRest) {
    await bot.wake(host);
    host.waitUntil(bot.pruneIfDue(host));
  }

  // Vercel names the schedule. Any other scheduler is known by its pace.
  const keepsPace = isUnbroken && (last.isPerMinute || gapMs > LEAST_GAP_MS);
  const isPerMinute = keepsPace || EVERY_MINUTE.test(schedule ?? "");
  const record = JSON.stringify({ at, sweptAt: mayRest ? last.sweptAt : at, isPerMinute });
  await bot.coordinator.write(LAST_RUN, record, KEEP_MS).catch(() => {});
}
