import dns from "node:dns";
import http from "node:http";
import type { LookupFunction } from "node:net";
import type { Fetch } from "../../contract/host.ts";
import { isPublicAddress, isPublicUrl, NotPublic, type PublicInit } from "../../media/address.ts";
import { IncomingResponse } from "./response.ts";

/** Below the minute after which common load balancers drop an idle connection without a word. */
const IDLE_MS = 50_000;
/** For one host. With Node's 256, each burst beyond that would connect afresh. */
const MAX_IDLE = 1024;
const REDIRECTS = [307, 308];

const agents = new Map<string, http.Agent>();

/** TLS is loaded with the first request that needs it, which a bot on a private network may never make. */
function clientFor(protocol: string) {
  const client = protocol === "https:" ? process.getBuiltinModule("node:https") : http;
  if (!agents.has(protocol))
    agents.set(protocol, new client.Agent({ keepAlive: true, timeout: IDLE_MS, maxFreeSockets: MAX_IDLE }));
  return { http: client, agent: agents.get(protocol) };
}

/** The socket connects to the very addresses that were checked, so a name cannot change its answer in between. */
const lookUpPublic: LookupFunction = (hostname, options, done) =>
  dns.lookup(hostname, options, (error, found, family) => {
    if (error) return done(error, found);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.every(isPublicAddress) ? null : new NotPublic(), found, family);
  });

/**
 * `fetch` over `node:http` for requests with a text body, at a fraction of the CPU and memory of the global one,
 * which takes all other requests.
 */
export const nodeFetch: Fetch = (input, init: PublicInit = {}) => {
  const { body, method, signal, headers, redirect, isPublicOnly } = init;
  const isSimple = (typeof input === "string" || input instanceof URL) && (!body || typeof body === "string");
  // Only the global client follows the proxy variables.
  if (!isSimple || process.env.NODE_USE_ENV_PROXY) {
    return isPublicOnly ? Promise.reject(new NotPublic("its address cannot be checked from here")) : fetch(input, init);
  }
  const url = new URL(input);
  const client = clientFor(url.protocol);
  const fields =
    headers && Symbol.iterator in headers ? Object.fromEntries(headers) : (headers as Record<string, string>);

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    if (isPublicOnly && !isPublicUrl(url)) throw new NotPublic();
    // A pooled socket was opened without the check.
    const route = isPublicOnly ? { agent: false, lookup: lookUpPublic } : { agent: client.agent };
    const request = client.http.request(url, { method, headers: fields, ...route });
    let incoming: http.IncomingMessage | undefined;
    const abort = () => (incoming ?? request).destroy(signal?.reason);
    signal?.addEventListener("abort", abort);
    request.on("close", () => signal?.removeEventListener("abort", abort));
    // The AI SDK knows a network failure, and that it may be retried, by this name and message.
    request.on("error", (cause) => {
      if (signal?.aborted) reject(signal.reason);
      else reject(cause instanceof NotPublic ? cause : new TypeError("fetch failed", { cause }));
    });
    request.on("response", (response) => {
      incoming = response;
      if (redirect === "manual" || isPublicOnly || !REDIRECTS.includes(response.statusCode ?? 0))
        return resolve(new IncomingResponse(response) as unknown as Response);
      response.resume();
      resolve(fetch(input, init));
    });
    request.end(body ?? undefined);
  });
};
