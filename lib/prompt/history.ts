import { type HistoryLimits, MOST_MESSAGES } from "../config/history.ts";
import type { HistoryEntry } from "../store/records.ts";
import { estimateTokens } from "../support/text.ts";

/** Providers keep a cached prompt for about five minutes after its last use. */
const COLD_AFTER_MS = 300_000;
const EVERY_TURN = Number.MAX_SAFE_INTEGER;

export interface HistoryWindow {
  /** The index of the first message that the prompt holds. */
  start: number;
  /** The next prompt will begin differently, or come after the cache has expired. */
  isFleeting: boolean;
}

/** The index at which each turn began that found the cache cold, this one included. */
function coldStarts(history: HistoryEntry[]): { starts: number[]; isSlow: boolean } {
  const answers = history.filter(({ role }) => role === "assistant");
  const turns = answers.map((answer, index) => {
    const next = answers[index + 1];
    const start = next ? history.findIndex(({ turnId }) => turnId === next.turnId) : history.length;
    return { start, isCold: (answer.ageMs ?? 0) - (history[start]?.ageMs ?? 0) > COLD_AFTER_MS };
  });
  return {
    starts: turns.filter(({ isCold }) => isCold).map(({ start }) => start),
    isSlow: turns.length > 1 && turns.slice(-2).every(({ isCold }) => isCold),
  };
}

/** With no summary to mark a cut, some turns are picked by their ids, so that every prompt cuts at the same one. */
function cutWithoutSummary(history: HistoryEntry[]): number {
  if (history.length <= MOST_MESSAGES) return 0;
  const cut = history.findIndex(
    ({ turnId = 0 }, index) => index > 0 && turnId !== history[index - 1]?.turnId && turnId % 11 === 0,
  );
  return Math.max(0, cut);
}

/**
 * Which messages a prompt holds. The start stays where it is while the provider's cache is warm, and moves in one step:
 * when a summary is ready, or when the cache is cold anyway. `summaryUpTo` is undefined where there are no summaries.
 */
export function historyWindow(
  history: HistoryEntry[],
  summaryUpTo: number | undefined,
  { minMessages, maxMessages }: HistoryLimits,
): HistoryWindow {
  const { starts, isSlow } = coldStarts(history);
  if (minMessages === maxMessages) return { start: 0, isFleeting: isSlow || history.length + 2 > maxMessages };
  const resumed = starts.at(-1) ?? 0;
  const covered = history.findLastIndex(({ turnId = 0 }) => turnId <= (summaryUpTo ?? 0)) + 1;
  const start =
    summaryUpTo === undefined
      ? Math.max(cutWithoutSummary(history), resumed - minMessages)
      : // A summary that reaches past the last cold turn was made since, and has moved the start itself.
        Math.min(covered, covered > resumed ? covered : resumed - minMessages);
  return { start: Math.max(0, Math.min(start, history.length - minMessages)), isFleeting: isSlow };
}

const tokensOf = ({ text, attachments }: HistoryEntry): number =>
  (attachments ?? []).reduce(
    (sum, { reading }) => sum + (reading?.kind === "text" ? estimateTokens(reading.text) : 0),
    estimateTokens(text),
  );

/** The turn up to which to summarise, now that a turn has added some messages. Nothing, if no summary is due. */
export function summaryDue(
  history: HistoryEntry[],
  summaryUpTo: number,
  limits: HistoryLimits,
  { added, maxTokens }: { added: number; maxTokens: number },
): number | undefined {
  const { start, isFleeting } = historyWindow(history, summaryUpTo, limits);
  const older = history.length + added - limits.minMessages;
  const turnAt = (index: number) => history[index]?.turnId ?? EVERY_TURN;
  if (older < 1 || turnAt(older - 1) <= summaryUpTo) return undefined;
  const half = limits.minMessages >> 1;
  // A window that slides needs a summary of each message that leaves it. One that reaches half-way in serves several turns.
  if (isFleeting || limits.minMessages === limits.maxMessages) return turnAt(older - 1 + half);

  const kept = history.slice(start);
  const isFull =
    kept.length + added > MOST_MESSAGES ||
    (older - start >= half && kept.reduce((sum, entry) => sum + tokensOf(entry), 0) > 0.7 * maxTokens);
  const upTo = turnAt(older) - 1;
  return isFull && upTo > summaryUpTo ? upTo : undefined;
}
