import { neon, neonConfig } from "@neondatabase/serverless";
import { drizzle } from "drizzle-orm/neon-http";
import type { Fetch } from "../../contract/host.ts";
import { exchange } from "../../support/exchange.ts";
import type { Postgres } from "./index.ts";

type Send = (url: string, init: RequestInit) => Promise<unknown>;

// The driver's fetch setting is global. Each client passes its own along with the request, so that
// other users of the driver in the same process are left as they were.
const previous: Send = neonConfig.fetchFunction ?? ((url, init) => fetch(url, init));
neonConfig.fetchFunction = (url: string, { send = previous, ...init }: RequestInit & { send?: Send }) =>
  send(url, init);

export function openNeon(url: string, endpoint: string | undefined, fetch: Fetch, timeoutMs: number): Postgres {
  const send: Send = async (defaultEndpoint, init) => {
    const { status, text } = await exchange(fetch, endpoint ?? defaultEndpoint, init, timeoutMs);
    return { status, ok: status === 200, text: async () => text, json: async () => JSON.parse(text) };
  };
  return { db: drizzle({ client: neon(url, { fetchOptions: { send } }) }), close: async () => {} };
}
