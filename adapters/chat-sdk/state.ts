import type { Lock, StateAdapter } from "chat";
import { LRUCache } from "lru-cache";
import { upTo } from "../../lib/support/cache.ts";

const noQueue = () => Promise.reject(new Error("Threadline gives a Chat SDK adapter no message queue."));
const nothing = async () => {};

/**
 * Holds an adapter's caches in this process. It never lets the adapter conclude that it has seen a webhook before:
 * adapters mark one before it is stored, and would then swallow the redelivery that follows a 503. That rules out
 * `@chat-adapter/state-memory`.
 */
export function createState(): StateAdapter {
  const values = new LRUCache<string, { value: unknown }>(upTo(5000));
  const locks = new LRUCache<string, Lock>(upTo(1000));
  const holds = (lock: Lock) => locks.get(lock.threadId)?.token === lock.token;
  const read = <T>(key: string) => (values.get(key)?.value ?? null) as T | null;

  function write(key: string, value: unknown, ttl = 0): void {
    // A bare `true` is how such a mark looks.
    if (value === true) values.delete(key);
    else values.set(key, { value }, { ttl });
  }

  function hold(threadId: string, token: string, ttl: number): Lock {
    const lock = { threadId, token, expiresAt: Date.now() + ttl };
    locks.set(threadId, lock, { ttl });
    return lock;
  }

  return {
    connect: nothing,
    disconnect: nothing,
    get: async (key) => read(key),
    set: async (key, value, ttlMs) => write(key, value, ttlMs),
    async setIfNotExists(key, value, ttlMs) {
      if (!values.has(key)) write(key, value, ttlMs);
      return true;
    },
    delete: async (key) => void values.delete(key),
    getList: async (key) => read(key) ?? [],
    async appendToList(key, value, { maxLength = 0, ttlMs } = {}) {
      write(key, [...(read<unknown[]>(key) ?? []), value].slice(-maxLength), ttlMs);
    },
    acquireLock: async (threadId, ttlMs) => (locks.has(threadId) ? null : hold(threadId, crypto.randomUUID(), ttlMs)),
    extendLock: async (lock, ttlMs) => holds(lock) && Boolean(hold(lock.threadId, lock.token, ttlMs)),
    releaseLock: async (lock) => void (holds(lock) && locks.delete(lock.threadId)),
    forceReleaseLock: async (threadId) => void locks.delete(threadId),
    // Postgres decides which threads are followed, so the adapter must pass on all of them.
    isSubscribed: async () => true,
    subscribe: nothing,
    unsubscribe: nothing,
    enqueue: noQueue,
    dequeue: noQueue,
    queueDepth: noQueue,
  };
}
