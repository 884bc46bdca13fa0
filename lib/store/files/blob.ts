import { ConfigError } from "../../contract/errors.ts";
import type { FileStore } from "../../contract/files.ts";
import type { Env } from "../../contract/host.ts";
import { within } from "../../support/time.ts";
import { checkedKey, inBatches } from "./keys.ts";

/** Left alone, the library would retry an outage for a quarter of an hour. */
const TIME_LIMIT_MS = 25_000;
/** Each key counts against the store's rate limit, so a long list goes a little at a time. */
const MAX_KEYS_PER_DELETE = 100;
const PUBLIC_STORE =
  "The Vercel Blob store is public, so anyone with an address could read an upload. Create a private store and connect it to the project in its place.";

type Library = typeof import("@vercel/blob");

/** Whether a Blob store is connected to the project. */
export const hasBlobStore = (env: Env): boolean => Boolean(env.BLOB_STORE_ID || env.BLOB_READ_WRITE_TOKEN);

/** A private Vercel Blob store. The library has its own HTTP client, so the host's `fetch` plays no part. */
export function blobStore(env: Env): FileStore {
  // Given a store's id, the library takes the OIDC token of the current request, and failing that the read-write token.
  const credentials = env.BLOB_STORE_ID ? { storeId: env.BLOB_STORE_ID } : { token: env.BLOB_READ_WRITE_TOKEN };
  // The library sends writes to this address by itself, but reads only when it is given a whole URL there.
  const readsFrom = env.VERCEL_BLOB_API_URL ? `${env.VERCEL_BLOB_API_URL}/` : "";

  async function call<T>(work: (library: Library, options: { abortSignal: AbortSignal }) => Promise<T>): Promise<T> {
    const library = await import("@vercel/blob");
    const controller = new AbortController();
    try {
      return await within(
        TIME_LIMIT_MS,
        "Vercel Blob",
        work(library, { ...credentials, abortSignal: controller.signal }),
      );
    } catch (error) {
      // With no reason given, as only a plain AbortError ends the library's retries.
      controller.abort();
      throw String(error).includes("private access on a public store") ? new ConfigError(PUBLIC_STORE) : error;
    }
  }

  return {
    async put(key, bytes) {
      const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      await call(({ put }, options) =>
        put(checkedKey(key), body, {
          ...options,
          access: "private",
          allowOverwrite: true,
          addRandomSuffix: false,
          contentType: "application/octet-stream",
        }),
      );
    },
    async get(key) {
      // The cache would serve what an overwritten or deleted key held for up to a minute.
      const found = await call(({ get }, options) =>
        get(readsFrom + checkedKey(key), { ...options, access: "private", useCache: false }),
      );
      return found?.stream ?? undefined;
    },
    async delete(keys) {
      for (const batch of inBatches(keys, MAX_KEYS_PER_DELETE)) await call(({ del }, options) => del(batch, options));
    },
  };
}
