import type { Host } from "../../lib/contract/host.ts";
import { within } from "../../lib/support/time.ts";

/** What a look-up may take of the three seconds in which a delivery must be stored and acknowledged. */
const LOOK_UP_WITHIN_MS = 1000;

export type Hurry = <T>(lookUp: Promise<T>) => Promise<T>;

/**
 * A look-up goes on after its time is up, so that Slack's retry finds the answer cached. The host is told of it, because
 * one that is cut off with its request would never settle for those who share it.
 */
export const hurrying =
  (waitUntil?: Host["waitUntil"]): Hurry =>
  (lookUp) => {
    waitUntil?.(lookUp.catch(() => {}));
    return within(LOOK_UP_WITHIN_MS, "A look-up", lookUp);
  };
