import { isLasting, troubleOf } from "../contract/errors.ts";
import { backoffMs, sleep } from "../support/time.ts";

/** Outlasts any rate limit and most outages. */
const PERSIST_MS = 10 * 60_000;

/** Does work on a platform again until it succeeds, fails for good or has failed for ten minutes. */
export async function persist<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const givesUpAt = performance.now() + PERSIST_MS;
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      const trouble = troubleOf(error);
      const waitMs = Math.max(backoffMs(failures), trouble.kind === "limited" ? trouble.retryAfterMs : 0);
      if (isLasting(error) || performance.now() + waitMs > givesUpAt) throw error;
      await sleep(waitMs, signal);
    }
  }
}
