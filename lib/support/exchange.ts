import type { Fetch } from "../contract/host.ts";
import { abortingAfter, TimeoutError } from "./time.ts";

export interface TextResponse {
  status: number;
  headers: Headers;
  text: string;
}

/** Does the work of `exchange` for less CPU. Nothing, for a request that it leaves to `fetch`. */
export type QuickExchange = (
  url: string | URL,
  init: RequestInit,
  timeoutMs: number,
) => Promise<TextResponse> | undefined;

/** A host may add `exchange` to its `fetch`. A wrapper around that has none, and so sees every request. */
export type ExchangingFetch = Fetch & { exchange?: QuickExchange };

export const noResponseIn = (ms: number) => new TimeoutError(`No response in ${ms} ms`);

/** One request, with its whole response read within `timeoutMs`. */
export async function exchange(
  fetch: ExchangingFetch,
  url: string | URL,
  init: RequestInit,
  timeoutMs: number,
): Promise<TextResponse> {
  async function whole({ signal }: AbortController): Promise<TextResponse> {
    const response = await fetch(url, { ...init, signal });
    return { status: response.status, headers: response.headers, text: await response.text() };
  }
  return fetch.exchange?.(url, init, timeoutMs) ?? abortingAfter(timeoutMs, undefined, whole, noResponseIn);
}
