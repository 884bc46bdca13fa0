import type { Fetch } from "../contract/host.ts";
import { TimeoutError } from "./time.ts";

export interface TextResponse {
  status: number;
  headers: Headers;
  text: string;
}

/** One request, with its whole response read within `timeoutMs`. */
export async function exchange(
  fetch: Fetch,
  url: string | URL,
  init: RequestInit,
  timeoutMs: number,
): Promise<TextResponse> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new TimeoutError(`No response in ${timeoutMs} ms`)), timeoutMs);
  try {
    const response = await fetch(url, { ...init, signal: controller.signal });
    return { status: response.status, headers: response.headers, text: await response.text() };
  } finally {
    clearTimeout(timer);
  }
}
