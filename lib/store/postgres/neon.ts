import { neon, neonConfig } from "@neondatabase/serverless";
import { drizzle } from "drizzle-orm/neon-http";
import type { Fetch } from "../../contract/host.ts";
import { exchange } from "../../support/exchange.ts";
import { readJson } from "../../support/parse.ts";
import type { Postgres } from "./index.ts";
import { needsReadCommitted } from "./index.ts";

type Send = (url: string, init: RequestInit) => Promise<unknown>;

// The driver's fetch setting is global. Each client passes its own along with the request, so that
// other users of the driver in the same process are left as they were.
const previous: Send = neonConfig.fetchFunction ?? ((url, init) => fetch(url, init));
neonConfig.fetchFunction = (url: string, { send = previous, ...init }: RequestInit & { send?: Send }) =>
  send(url, init);

const BATCH = '{"queries":';

/** Only a batch can name its isolation level. It is still one request. */
const asBatch = (init: RequestInit): RequestInit => ({
  ...init,
  headers: { ...init.headers, "Neon-Batch-Isolation-Level": "ReadCommitted" },
  body: `${BATCH}[${init.body}]}`,
});

export function openNeon(url: string, endpoint: string | undefined, fetch: Fetch, timeoutMs: number): Postgres {
  let transacts = false;
  const send: Send = async (defaultEndpoint, init) => {
    const isAlone = !String(init.body).startsWith(BATCH);
    const isWrapped = transacts && isAlone;
    const { status, text } = await exchange(
      fetch,
      endpoint ?? defaultEndpoint,
      isWrapped ? asBatch(init) : init,
      timeoutMs,
    );
    if (status === 400 && isAlone && !isWrapped && needsReadCommitted(Object(readJson(text)).code)) {
      transacts = true;
      return send(defaultEndpoint, init);
    }
    const json = async () => (isWrapped && status === 200 ? JSON.parse(text).results[0] : JSON.parse(text));
    return { status, ok: status === 200, text: async () => text, json };
  };
  return { db: drizzle({ client: neon(url, { fetchOptions: { send } }) }), close: async () => {} };
}
