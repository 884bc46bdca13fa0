import { EventEmitter, once } from "node:events";
import { createInMemoryClient } from "js-redis-server";
import { type Bus, type RedisConnection, redisOver } from "./index.ts";

function busInProcess(): Bus {
  const topics = new EventEmitter().setMaxListeners(0);
  return {
    async publish(topic, message, also) {
      if (also) topics.emit(...also);
      return Number(topics.emit(topic, message));
    },
    async subscribe(topic, { onReady, onMessage, signal }) {
      topics.on(topic, onMessage);
      onReady();
      if (!signal.aborted) await once(signal, "abort");
      topics.off(topic, onMessage);
    },
  };
}

export async function openEmbeddedRedis(): Promise<RedisConnection> {
  const client = await createInMemoryClient();
  const redis = redisOver(([name = "", ...args]) => client.command(name, ...args));
  return { redis, bus: busInProcess(), close: async () => client.close() };
}
