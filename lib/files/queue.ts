import { sleep } from "../support/time.ts";
import { withDeadline } from "./attempt.ts";
import { CONVERT_MS } from "./limits.ts";

const POLL_MS = 20;

/**
 * Runs work that needs much memory one at a time, in order, for up to `CONVERT_MS` each. It polls, and places lapse,
 * because a Worker may end a request without running its `finally`.
 */
export function createQueue() {
  let places: { until: number }[] = [];
  return async <T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> => {
    const place = { until: 0 };
    places.push(place);
    try {
      for (;;) {
        place.until = Date.now() + CONVERT_MS;
        if (places.find(({ until }) => until >= Date.now()) === place) break;
        await sleep(POLL_MS, signal);
      }
      return await withDeadline(CONVERT_MS, signal, work);
    } finally {
      places = places.filter((each) => each !== place && each.until >= Date.now());
    }
  };
}
