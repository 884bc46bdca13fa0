import type { Style } from "../contract/page.ts";

/** Rate limits are counted by the minute, so after a refusal the rest of it is left to final text. */
const PAUSE_AFTER_LIMIT_MS = 60_000;

/** Decides when the next optional update may go out. */
export class Pace {
  readonly #intervalMs: number | undefined;
  readonly #liveReplies: () => number;
  #writes = 0;
  #lastWriteAt = 0;
  #pausedUntil = 0;

  constructor(intervalMs: number | undefined, liveReplies: () => number) {
    this.#intervalMs = intervalMs;
    this.#liveReplies = liveReplies;
  }

  wrote(): void {
    this.#writes++;
    this.#lastWriteAt = performance.now();
  }

  wasLimited(retryAfterMs: number): void {
    this.#pausedUntil = performance.now() + Math.max(retryAfterMs, PAUSE_AFTER_LIMIT_MS);
  }

  waitMs(style: Style): number {
    const live = this.#liveReplies();
    // The first write often holds a single word, which should not stand alone for a whole interval.
    const usualMs = this.#writes === 1 ? style.updateIntervalMs / 3 : style.updateIntervalMs;
    const intervalMs = Math.max(this.#intervalMs ?? usualMs, live > 1 ? live * style.updateCostMs : 0);
    return Math.max(this.#lastWriteAt + intervalMs, this.#pausedUntil) - performance.now();
  }
}
