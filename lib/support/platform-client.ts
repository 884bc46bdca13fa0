import { PlatformError } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";
import { exchange, type TextResponse } from "./exchange.ts";
import { createRateLimits } from "./rate-limits.ts";

export const PLATFORM_CALL_MS = 10_000;
const UPLOAD_TIMEOUT_MS = 60_000;
const EVERY_BUCKET = "*";

export interface RateLimit {
  waitMs: number;
  /** It holds for every route. */
  isGlobal?: boolean;
}

/**
 * Sends platform requests, and fails fast while their bucket is known to be rate limited.
 * Only responses below 500, other than 429, are returned.
 */
export function createPlatformClient(
  fetch: Fetch,
  readLimit: (response: TextResponse) => RateLimit | undefined,
  limits = createRateLimits(),
) {
  const waitMs = (bucket: string) => Math.max(limits.waitMs(bucket), limits.waitMs(EVERY_BUCKET));
  const limited = (bucket: string, retryAfterMs: number) =>
    new PlatformError(`${bucket} is rate limited`, { kind: "limited", retryAfterMs });

  async function send(bucket: string, url: string | URL, init: RequestInit): Promise<TextResponse> {
    const closedMs = limits.waitMs(EVERY_BUCKET) || limits.pass(bucket);
    if (closedMs) throw limited(bucket, closedMs);
    const timeoutMs = init.body && typeof init.body !== "string" ? UPLOAD_TIMEOUT_MS : PLATFORM_CALL_MS;
    const response = await exchange(fetch, url, init, timeoutMs).catch((cause: unknown) => {
      throw new PlatformError(`${bucket} got no response`, { kind: "uncertain" }, { cause });
    });
    const limit = readLimit(response);
    const isRefused = response.status === 429;
    if (limit) limits[isRefused ? "refused" : "close"](limit.isGlobal ? EVERY_BUCKET : bucket, limit.waitMs);
    if (isRefused) throw limited(bucket, waitMs(bucket));
    if (response.status >= 500)
      throw new PlatformError(`${bucket} gave HTTP ${response.status}`, { kind: "uncertain" });
    return response;
  }

  return { send, isLimited: (bucket: string) => waitMs(bucket) > 0 };
}
