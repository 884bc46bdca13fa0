import { isLasting, rateLimitWaitMs } from "../contract/errors.ts";
import { backoffMs, retrying } from "../support/time.ts";

/** Outlasts any rate limit and most outages. */
const PERSIST_MS = 10 * 60_000;

/** Does work on a platform again until it succeeds, fails for good or has failed for ten minutes. */
export function persist<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const givesUpAt = performance.now() + PERSIST_MS;
  return retrying(
    work,
    (error, failures) => {
      const waitMs = Math.max(backoffMs(failures), rateLimitWaitMs(error) ?? 0);
      return isLasting(error) || performance.now() + waitMs > givesUpAt ? undefined : waitMs;
    },
    signal,
  );
}
