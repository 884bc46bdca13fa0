import type { Fetch } from "../../contract/host.ts";
import { exchange } from "../../support/exchange.ts";
import { readJson } from "../../support/parse.ts";
import { COORDINATOR_TIMEOUT_MS } from "../coordinator.ts";
import { type Bus, type RedisConnection, redisOver } from "./index.ts";

/**
 * Commands are the client's, and only the transport is ours. Its own is bound to the global `fetch`, quotes the command,
 * with people's words, in its errors, and does not say when a subscription has ended.
 */
export function openUpstash(url: string, token: string, fetch: Fetch): RedisConnection {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  /** Returns the result of a command, or of a pipeline's first. */
  async function post(address: string, body: unknown[]) {
    const init = { method: "POST", headers, body: JSON.stringify(body) };
    const { status, text } = await exchange(fetch, address, init, 2 * COORDINATOR_TIMEOUT_MS);
    const [reply] = [readJson(text)].flat() as ({ result?: unknown; error?: string } | undefined)[];
    if (status !== 200 || !reply || reply.error) throw new Error(`Upstash: ${reply?.error ?? `HTTP ${status}`}`);
    return reply.result;
  }
  const redis = redisOver((command) => post(url, command));
  const bus: Bus = {
    async publish(topic, message, also) {
      if (!also) return redis.publish(topic, message);
      const commands = [[topic, message], also].map((each) => ["publish", ...each]);
      return Number(await post(`${url.replace(/\/+$/, "")}/pipeline`, commands));
    },
    subscribe: async (...args) => (await import("./upstash-subscribe.ts")).subscribe(fetch, url, token, ...args),
  };
  return { redis, bus, close: async () => {} };
}
