/** How far one call got. While it is not `done`, the same call goes on with the work. */
export interface Progress {
  done: boolean;
  /** From 0 to 1. */
  progress: number;
  retryAfterMs: number;
  /** When a person's erasure is done: whether a message, a conversation or a membership was stored under their id. */
  found?: boolean;
}

/** Whether there is room for one more step, of at most three requests. */
export type Allowance = () => boolean;

/** Fits the 50 requests that a free Worker may make, and any host's time limit. */
export function oneRequest(): Allowance {
  const endsAt = Date.now() + 10_000;
  let stepsLeft = 12;
  return () => stepsLeft-- > 0 && Date.now() < endsAt;
}

export const DONE: Progress = { done: true, progress: 1, retryAfterMs: 0 };

export const unfinished = (progress: number, retryAfterMs = 0): Progress => ({
  done: false,
  progress: Math.min(0.99, Math.round(progress * 100) / 100),
  retryAfterMs,
});
