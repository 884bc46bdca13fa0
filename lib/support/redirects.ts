import { FileUnavailable } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";

/** A platform's own links pass through its sign-in and its storage. */
const MAX_FILE_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/**
 * Follows redirects by hand, as `fetch` would go wherever it is sent. `send` makes each request with `redirect: "manual"`,
 * or throws to refuse its address. Returns the last response unread, or nothing after too many.
 */
export async function followRedirects(
  url: string | URL,
  send: (url: URL | null) => Promise<Response>,
  { most = 3, statuses = REDIRECTS } = {},
): Promise<Response | undefined> {
  let next = URL.parse(url);
  for (let hop = 0; hop <= most; hop++) {
    const response = await send(next);
    const location = response.headers.get("location");
    if (!location || !statuses.includes(response.status)) return response;
    response.body?.cancel().catch(() => {});
    next = URL.parse(location, next?.href);
  }
  return undefined;
}

export interface Following {
  signal: AbortSignal;
  /** Asked before each request, the first included. Returning nothing refuses the address. */
  headersFor(url: URL): Record<string, string> | undefined;
}

/** Fetches a file that needs credentials. */
export async function fetchFollowing(
  fetch: Fetch,
  url: string | URL,
  { signal, headersFor }: Following,
): Promise<Response> {
  const response = await followRedirects(
    url,
    (next) => {
      const headers = next && /^https?:$/.test(next.protocol) && headersFor(next);
      if (!next || !headers) throw new FileUnavailable("it is at an address that I may not open");
      return fetch(next.href, { headers, signal, redirect: "manual" });
    },
    { most: MAX_FILE_REDIRECTS },
  );
  if (!response) throw new FileUnavailable("its address redirects too many times");
  return response;
}
