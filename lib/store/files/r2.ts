import type { FileStore } from "../../contract/files.ts";
import { checkedKey, inBatches } from "./keys.ts";

const MAX_KEYS_PER_DELETE = 1000;

/** The part of an R2 binding that is used here. Cloudflare's own types are global, and would clash with Node's. */
export interface Bucket {
  put(key: string, bytes: Uint8Array): Promise<unknown>;
  get(key: string): Promise<{ body: ReadableStream<Uint8Array> } | null>;
  delete(keys: string[]): Promise<void>;
}

export function r2Store(bucket: Bucket): FileStore {
  return {
    async put(key, bytes) {
      await bucket.put(checkedKey(key), bytes);
    },
    async get(key) {
      return (await bucket.get(checkedKey(key)))?.body;
    },
    async delete(keys) {
      for (const batch of inBatches(keys, MAX_KEYS_PER_DELETE)) await bucket.delete(batch);
    },
  };
}
