import { rateLimitWaitMs } from "../../lib/contract/errors.ts";
import { backoffMs, retrying } from "../../lib/support/time.ts";
import { NotAcknowledged } from "./webhook.ts";

const MAX_RETRIES = 6;
const BRIEF_LIMIT_MS = 2000;

/** For calls that no delivery retries. Repeats one only while it is certain to have done nothing, and soon may. */
export const patiently = <Result>(call: () => Promise<Result>): Promise<Result> =>
  retrying(call, (error, failures) => {
    if (failures > MAX_RETRIES) return undefined;
    if (error instanceof NotAcknowledged) return backoffMs(failures - 1);
    const limitMs = rateLimitWaitMs(error);
    return limitMs !== undefined && limitMs <= BRIEF_LIMIT_MS ? limitMs : undefined;
  });
