import { createClient } from "@redis/client";
import type { Log } from "../../contract/host.ts";
import { unlessAborted, within } from "../../support/time.ts";
import { COORDINATOR_TIMEOUT_MS } from "../coordinator.ts";
import { type Bus, type RedisConnection, redisOver } from "./index.ts";

const SILENT_MS = 5000;

export async function openTcpRedis(url: string, log: Log): Promise<RedisConnection> {
  // A command that waited for a reconnection would renew a lock long after its owner had given up on it.
  const client = createClient({ url, RESP: 2, disableOfflineQueue: true, socket: { reconnectStrategy: 500 } });
  let isReported = false;
  client.on("ready", () => {
    isReported = false;
  });
  client.on("error", (error) => {
    if (!isReported) log.warn("Redis at REDIS_URL cannot be reached. Postgres stands in until it is back", { error });
    isReported = true;
  });
  await within(COORDINATOR_TIMEOUT_MS, "Connecting to Redis", client.connect()).catch(() => {});

  let answeredAt = 0;
  let silence: ReturnType<typeof setTimeout> | undefined;
  /** A connection that the network has dropped gives no error for many minutes. */
  function reconnectIfSilent(since: number): void {
    silence = undefined;
    if (answeredAt >= since || !client.isReady) return;
    log.warn("Redis at REDIS_URL has gone silent, so it is connected anew");
    client.destroy();
    client.connect().catch(() => {});
  }
  function send(command: string[]): Promise<unknown> {
    silence ??= setTimeout(reconnectIfSilent, SILENT_MS, performance.now()).unref();
    return client.sendCommand(command).finally(() => {
      answeredAt = performance.now();
    });
  }

  /** One more connection serves all subscriptions, and they end with it. */
  let shared: ReturnType<typeof connectForTopics> | undefined;
  function connectForTopics() {
    const lost = new AbortController();
    const connection = client.duplicate({ socket: { reconnectStrategy: false } }).on("error", (error) => {
      if (shared?.lost === lost.signal) shared = undefined;
      lost.abort(error);
    });
    return { connection, connected: connection.connect(), lost: lost.signal };
  }

  const bus: Bus = {
    publish: async (topic, message, also) =>
      (await Promise.all([client.publish(topic, message), also && client.publish(...also)]))[0],
    async subscribe(topic, { onReady, onMessage, signal }) {
      shared ??= connectForTopics();
      const { connection, connected, lost } = shared;
      await connected;
      await connection.subscribe(topic, onMessage);
      onReady();
      await unlessAborted(unlessAborted(new Promise(() => {}), signal), lost).catch(() => {});
      lost.throwIfAborted();
      await connection.unsubscribe(topic, onMessage);
    },
  };
  return {
    redis: redisOver(send),
    bus,
    async close() {
      clearTimeout(silence);
      for (const each of [client, shared?.connection]) if (each?.isOpen) each.destroy();
    },
  };
}
