import { within } from "../../lib/support/time.ts";

/** What a look-up may take of the three seconds in which a delivery must be stored and acknowledged. */
const LOOK_UP_WITHIN_MS = 1000;

/** The look-up goes on after the time is up, so Slack's retry finds its answer cached. */
export const hurry = <T>(lookUp: Promise<T>): Promise<T> => within(LOOK_UP_WITHIN_MS, "A look-up", lookUp);
