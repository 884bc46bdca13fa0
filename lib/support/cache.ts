import { LRUCache } from "lru-cache";

/** An `LRUCache`'s limit on entries. Its own `max` allocates room for all of them at once, in every Durable Object. */
export const upTo = (entries: number) => ({ maxSize: entries, sizeCalculation: () => 1 });

/** Keeps each answer, for `ttl` if there is one. Those who ask at once share one call, and a failure is not kept. */
export function cached<Value extends object | string>(ask: (key: string) => Promise<Value>, ttl = 0, entries = 5000) {
  const cache = new LRUCache<string, Value>({ ...upTo(entries), ttl, fetchMethod: (key) => ask(key) });
  return (key: string) => cache.forceFetch(key);
}

/** Runs `start` on first use and keeps the result. A failure is not kept, so the next call tries again. */
export function lazily<Args extends unknown[], T>(start: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  let started: Promise<T> | undefined;
  return (...args) => {
    started ??= start(...args).catch((error: unknown) => {
      started = undefined;
      throw error;
    });
    return started;
  };
}
