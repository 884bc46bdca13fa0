import { isLasting, rateLimitWaitMs } from "../../../lib/contract/errors.ts";
import { backoffMs, retrying } from "../../../lib/support/time.ts";
import type { Context } from "./context.ts";

/** Repeats `work` until it succeeds, Discord refuses it for good, or the listening ends. */
export async function retry<T>(
  { signal, log }: Context,
  what: string,
  work: () => Promise<T>,
  maxFailures = Number.POSITIVE_INFINITY,
): Promise<T> {
  signal.throwIfAborted();
  // Rate limits do not count.
  let failures = 0;
  function waitMs(error: unknown): number | undefined {
    const limitMs = rateLimitWaitMs(error);
    if (limitMs !== undefined) return limitMs;
    if (isLasting(error) || ++failures >= maxFailures) return undefined;
    if (failures === 1) log.warn(`${what} failed and is tried again`, { error });
    return backoffMs(failures);
  }
  return retrying(work, waitMs, signal);
}
