import type { ChatOptions } from "./options.ts";

const LEAST_MESSAGES = 20;
/** Beyond this, reading a longer history from the cache costs more than summarising it and starting anew. */
export const MOST_MESSAGES = 60;
/** For the turns that pass while a summary is being written. */
const SPARE_MESSAGES = 12;
/** A shorter window would need a model call after nearly every turn. */
const LEAST_FOR_SUMMARIES = 10;

export interface HistoryLimits {
  /** How many messages a claim brings. */
  maxMessages: number;
  /** How many a prompt holds at least. The same as `maxMessages` where the operator gave a number. */
  minMessages: number;
  ttlMs?: number | undefined;
}

export const historyLimits = ({ maxMessages, ttlMs }: ChatOptions["messageHistory"] = {}): HistoryLimits => ({
  maxMessages: maxMessages ?? MOST_MESSAGES + SPARE_MESSAGES,
  minMessages: maxMessages ?? LEAST_MESSAGES,
  ttlMs,
});

/** Where history expires, a summary would keep what the operator wants forgotten. */
export const suitsSummaries = ({ minMessages, ttlMs }: HistoryLimits): boolean =>
  !ttlMs && minMessages >= LEAST_FOR_SUMMARIES;
