import "./own-dispatcher.ts";
import dns from "node:dns";
import type { LookupFunction } from "node:net";
import { Agent, type RequestInit as UndiciInit, fetch as undiciFetch } from "undici";
import type { Fetch } from "../../contract/host.ts";
import { isPublicAddress, isPublicUrl, NotPublic, type PublicInit } from "../../files/address.ts";
import type { ExchangingFetch } from "../../support/exchange.ts";
import { exchangeOver } from "./exchange.ts";

/**
 * Below the minute after which common load balancers drop an idle connection without a word. With Node's four seconds,
 * most turns of a quiet bot would begin with new TLS handshakes.
 */
const IDLE_MS = 50_000;

// Callers set their own time limits, and a subscription may be silent for hours.
const pooled = new Agent({
  keepAliveTimeout: IDLE_MS,
  keepAliveMaxTimeout: IDLE_MS,
  headersTimeout: 0,
  bodyTimeout: 0,
});

/** The socket connects to the very addresses that were checked, so a name cannot change its answer in between. */
const lookUpPublic: LookupFunction = (hostname, options, done) =>
  dns.lookup(hostname, options, (error, found, family) => {
    if (error) return done(error, found);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.every(isPublicAddress) ? null : new NotPublic(), found, family);
  });

/** It has sockets of its own, as the others were opened without the check. */
const publicOnly = new Agent({ connect: { lookup: lookUpPublic } });

/** Only Node's own dispatcher follows the proxy variables. */
const usesProxy = () => Boolean(process.env.NODE_USE_ENV_PROXY);

async function fetchIfPublic(url: URL, init: RequestInit): Promise<Response> {
  if (usesProxy()) throw new NotPublic("its address cannot be checked from here");
  if (!isPublicUrl(url)) throw new NotPublic();
  // Not the global `fetch`, which a framework may have wrapped in one that drops the dispatcher.
  const checked = { ...init, dispatcher: publicOnly, redirect: "manual" } as UndiciInit;
  try {
    return (await undiciFetch(url, checked)) as unknown as Response;
  } catch (error) {
    const { cause } = error as Error;
    throw cause instanceof NotPublic ? cause : error;
  }
}

const send: Fetch = async (input, init?: PublicInit) => {
  if (init?.isPublicOnly) return fetchIfPublic(new URL(input instanceof Request ? input.url : input), init);
  // The pool would refuse a given length, for the reason in own-dispatcher.ts.
  const hasLength = new Headers(init?.headers ?? (input instanceof Request ? input.headers : {})).has("content-length");
  return fetch(input, usesProxy() || hasLength ? init : ({ dispatcher: pooled, ...init } as unknown as RequestInit));
};

const exchange = exchangeOver(pooled);

/** The global `fetch`, on connections that stay open between turns. */
export const nodeFetch: ExchangingFetch = Object.assign(send, {
  exchange: (...args: Parameters<typeof exchange>) => (usesProxy() ? undefined : exchange(...args)),
});
