import type { Fetch } from "../../contract/host.ts";
import { followRedirects } from "../../support/redirects.ts";
import { type Account, SignedOut, type Tokens } from "./account.ts";

/** The others would turn a POST into a GET. */
const REDIRECTS = [307, 308];
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

export interface Outgoing {
  method: "POST" | "DELETE";
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

/** The request may have reached the server. */
export class NoResponse extends Error {
  override name = "NoResponse";
}

export const discard = (response: Response): void => void response.body?.cancel().catch(() => {});

const lowerCased = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** Sends with the configured headers. Redirects are followed here, so that those never leave the server's origin. */
export async function sendTo(fetch: Fetch, { server }: Account, request: Outgoing): Promise<Response> {
  const headers = lowerCased({ ...server.headers, ...request.headers });
  function send(url: URL | null): Promise<Response> {
    request.signal.throwIfAborted();
    if (url?.origin !== new URL(server.url).origin) throw new Error(`It redirects to another origin, ${url?.origin}`);
    return fetch(url, { ...request, headers, redirect: "manual" }).catch((error: Error) => {
      const { code = "" } = (error.cause ?? {}) as { code?: string };
      throw NEVER_CONNECTED.test(code) ? new Error(`No connection (${code})`) : new NoResponse(error.message);
    });
  }
  const response = await followRedirects(server.url, send, { statuses: REDIRECTS });
  if (!response) throw new Error("It redirects too often");
  return response;
}

export type Endpoint = ReturnType<typeof createEndpoint>;

/** Sends as an account, for the length of one operation. */
export function createEndpoint(fetch: Fetch, account: Account, tokens: Tokens | undefined) {
  const secrets = Object.values(account.server.headers ?? {});
  let token: string | undefined;

  async function send(request: Outgoing): Promise<Response> {
    if (!tokens || !account.server.oauth) return sendTo(fetch, account, request);
    // A 401 proves that nothing ran, so the request may be sent again.
    for (const isRetry of [false, true]) {
      if (!token || isRetry) {
        token = await tokens.get(account, token);
        secrets.push(token);
      }
      const headers = { ...request.headers, authorization: `Bearer ${token}` };
      const response = await sendTo(fetch, account, { ...request, headers });
      if (response.status !== 401) return response;
      discard(response);
    }
    throw new SignedOut(account);
  }

  return { send, secrets };
}
