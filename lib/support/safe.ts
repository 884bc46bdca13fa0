import type { Log } from "../contract/host.ts";
import type { Vault } from "../contract/vault.ts";
import { digest } from "./crypto.ts";
import type { Keyring } from "./keyring.ts";

export interface SafeServices {
  vault: Vault;
  keyring: Keyring;
  log: Log;
}

export const UNREADABLE =
  "cannot be decrypted. If ENCRYPTION_KEY has changed, put the old one in ENCRYPTION_KEY_FALLBACKS.";

export type Safe<T> = ReturnType<typeof createSafe<T>>;

/** One kind of value in the vault, encrypted. One that no key opens counts as missing, unless the safe `isStrict`. */
export function createSafe<T>(kind: string, { vault, keyring, log }: SafeServices, { isStrict = false } = {}) {
  const nameOf = (id: string) => `${kind}:${id}`;
  const seal = (id: string, value: T) => keyring.seal(nameOf(id), JSON.stringify(value));

  async function open(id: string, stored: string | undefined, mayThrow = isStrict): Promise<T | undefined> {
    if (stored === undefined) return undefined;
    const text = await keyring.open(nameOf(id), stored);
    if (text !== undefined) return JSON.parse(text);
    if (mayThrow) throw new Error(`${nameOf(id)} ${UNREADABLE}`);
    log.warn(`A stored secret ${UNREADABLE}`, { kind });
    return undefined;
  }

  return {
    get: async (id: string) => open(id, await vault.get(nameOf(id))),
    take: async (id: string) => open(id, await vault.take(nameOf(id))),
    set: async (id: string, value: T, ttlMs?: number) => vault.set(nameOf(id), await seal(id, value), ttlMs),

    /** Changes or removes a value that exists, without undoing a write made meanwhile. Resolves to what is stored then. */
    async update(id: string, change: (value: T) => T | undefined): Promise<T | undefined> {
      for (;;) {
        const stored = await vault.get(nameOf(id));
        const before = await open(id, stored);
        const after = before && change(before);
        if (after === before || (await vault.swap(nameOf(id), stored, after && (await seal(id, after))))) return after;
      }
    },

    async list(idPrefix = ""): Promise<{ id: string; value: T | undefined }[]> {
      const entries = (await vault.list(nameOf(idPrefix))).map(async ({ name, value }) => {
        const id = name.slice(nameOf("").length);
        return { id, value: await open(id, value, false) };
      });
      return Promise.all(entries);
    },
  };
}

/** A safe whose ids are secrets themselves, and so are stored only as hashes. */
export function createSecretSafe<T>(kind: string, services: SafeServices) {
  const safe = createSafe<T>(kind, services);
  return {
    get: async (secret: unknown) => safe.get(await digest(secret)),
    take: async (secret: unknown) => safe.take(await digest(secret)),
    set: async (secret: unknown, value: T, ttlMs: number) => safe.set(await digest(secret), value, ttlMs),
  };
}
