import { LRUCache } from "lru-cache";
import { PlatformError } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";
import { upTo } from "./cache.ts";
import { exchange, type TextResponse } from "./exchange.ts";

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
export function createPlatformClient(fetch: Fetch, readLimit: (response: TextResponse) => RateLimit | undefined) {
  const closedUntil = new LRUCache<string, number>(upTo(2000));
  const waitMs = (bucket: string) =>
    Math.max(0, Math.max(closedUntil.get(bucket) ?? 0, closedUntil.get(EVERY_BUCKET) ?? 0) - performance.now());
  const limited = (bucket: string) =>
    new PlatformError(`${bucket} is rate limited`, { kind: "limited", retryAfterMs: waitMs(bucket) });

  async function send(bucket: string, url: string | URL, init: RequestInit): Promise<TextResponse> {
    if (waitMs(bucket) > 0) throw limited(bucket);
    const timeoutMs = init.body && typeof init.body !== "string" ? UPLOAD_TIMEOUT_MS : PLATFORM_CALL_MS;
    const response = await exchange(fetch, url, init, timeoutMs).catch((cause: unknown) => {
      throw new PlatformError(`${bucket} got no response`, { kind: "uncertain" }, { cause });
    });
    const limit = readLimit(response);
    if (limit) closedUntil.set(limit.isGlobal ? EVERY_BUCKET : bucket, performance.now() + limit.waitMs);
    if (response.status === 429) throw limited(bucket);
    if (response.status >= 500)
      throw new PlatformError(`${bucket} gave HTTP ${response.status}`, { kind: "uncertain" });
    return response;
  }

  return { send, isLimited: (bucket: string) => waitMs(bucket) > 0 };
}
