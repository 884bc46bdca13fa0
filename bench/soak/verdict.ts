import { median } from "../measure.ts";
import type { Sample } from "./census.ts";

/**
 * How far each may rise from the first third of the run to the last. The heap's share has room for the two caches that
 * the soak does not fill, of 20,000 Discord channels and 5,000 web callers. The allocator moves RSS by itself.
 */
const MAY_RISE = { "heap MB": 1, "RSS MB": 30 } as const;

/** One to Redis for commands, and one for subscriptions. */
const LASTING_SOCKETS = 2;

export function growthIn(samples: Sample[]): string[] {
  const third = Math.ceil(samples.length / 3);
  return Object.entries(MAY_RISE).flatMap(([name, allowed]) => {
    const values = samples.map((sample) => sample[name as keyof typeof MAY_RISE]);
    const rise = median(values.slice(-third)) - median(values.slice(0, third));
    return rise > allowed ? `${name} rose by ${rise.toFixed(1)}, and may rise by ${allowed}.` : [];
  });
}

/** What an idle server holds, beyond what it held before any traffic. */
export function leftoversIn(idle: Sample, fresh: Sample): string[] {
  const allowed: Partial<Sample> = {
    // Each pooled connection has a timer.
    timers: fresh.timers - fresh["Postgres connections"],
    handles: fresh.handles - fresh["Postgres connections"] + 1,
    sockets: LASTING_SOCKETS,
    // An idle bot's probe of Redis leaves one flag.
    ...{ "Postgres connections": 0, "keys with no expiry": 1, locks: 0, subscriptions: 0, lanes: 0, holds: 0 },
  };
  return Object.entries(allowed).flatMap(([name, most]) => {
    const left = idle[name as keyof Sample];
    return left > most ? `${name}: ${left} left, and ${most} expected.` : [];
  });
}
