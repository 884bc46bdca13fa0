import { LRUCache } from "lru-cache";
import type { RateLimits } from "../contract/host.ts";
import { upTo } from "./cache.ts";

/** A wait up to this long is the limit's own pace. A longer one is the rest of a window, which then takes a burst. */
const LONGEST_GAP_MS = 2000;
const GAP_AFTER_WINDOW_MS = 100;
const SHORTEST_GAP_MS = 20;
const PASSES_TO_HALVE_GAP = 10;
const PACED_FOR_MS = 60_000;
const MAX_SPREAD_MS = 5000;
/** Other instances would hear of a shorter wait when it is over. */
const LEAST_SHARED_MS = 1000;

export interface Limit {
  closedUntil: number;
  sharedUntil: number;
  /** Between requests, since one was refused. */
  gapMs: number;
  passes: number;
  /** Since the last pass. */
  turnedAway: number;
}

export const createKnownLimits = () => new LRUCache<string, Limit>(upTo(5000));

/** `share` tells the other instances. */
export function createRateLimits(
  known = createKnownLimits(),
  share?: (name: string, ms: number) => void,
  prefix = "",
): RateLimits {
  const waitMs = (name: string) => Math.max(0, (known.get(prefix + name)?.closedUntil ?? 0) - performance.now());

  function close(name: string, ms: number): Limit {
    const limit = known.get(prefix + name) ?? { closedUntil: 0, sharedUntil: 0, gapMs: 0, passes: 0, turnedAway: 0 };
    limit.closedUntil = Math.max(limit.closedUntil, performance.now() + ms);
    known.set(prefix + name, limit);
    return limit;
  }

  return {
    waitMs,
    close,
    pass(name) {
      const limit = known.get(prefix + name);
      if (!limit) return 0;
      const closedMs = limit.closedUntil - performance.now();
      if (closedMs > 0) {
        const spreadMs = limit.turnedAway++ * limit.gapMs;
        return closedMs + (spreadMs > MAX_SPREAD_MS ? MAX_SPREAD_MS * Math.random() : spreadMs);
      }
      if (++limit.passes % PASSES_TO_HALVE_GAP === 0) limit.gapMs /= 2;
      limit.turnedAway = 0;
      if (limit.gapMs < SHORTEST_GAP_MS || -closedMs > PACED_FOR_MS) known.delete(prefix + name);
      else close(name, limit.gapMs);
      return 0;
    },
    refused(name, ms) {
      const limit = close(name, ms);
      limit.gapMs = ms > LONGEST_GAP_MS ? GAP_AFTER_WINDOW_MS : Math.max(ms, limit.gapMs);
      limit.passes = 0;
      if (ms < LEAST_SHARED_MS || limit.closedUntil < limit.sharedUntil + LEAST_SHARED_MS) return;
      limit.sharedUntil = limit.closedUntil;
      share?.(prefix + name, ms);
    },
    of: (part) => createRateLimits(known, share, `${prefix}${part}/`),
  };
}
