import type { Platform } from "../config/platforms.ts";
import { isLasting, rateLimitWaitMs } from "../contract/errors.ts";
import type { Host, Log } from "../contract/host.ts";
import type { Message } from "../contract/message.ts";
import { backoffMs, retrying } from "../support/time.ts";

/** Handlers often react with the eyes, and theirs must not be taken away. */
const SIGN = "⏳";
const REMOVAL_TRIES = 4;

/** Shows that a message which must wait was seen, or takes that sign away. It never fails: no answer depends on it. */
export async function showSeen(
  { adapter }: Platform,
  message: Message,
  isShown: boolean,
  log: Log,
  { signal }: Host,
): Promise<void> {
  const react = async () => adapter.actions?.react?.(message, message.id, SIGN, isShown);
  const waitMs = (error: unknown, failures: number) =>
    isShown || isLasting(error) || failures === REMOVAL_TRIES
      ? undefined
      : (rateLimitWaitMs(error) ?? backoffMs(failures));
  await retrying(react, waitMs, signal).catch((error: unknown) =>
    log.debug("The sign on a waiting message was not changed", { error }),
  );
}
