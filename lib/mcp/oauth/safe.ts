import type { Vault } from "../../contract/adapter.ts";
import type { Log } from "../../contract/host.ts";
import { lazily } from "../../support/lazily.ts";
import { storeKey } from "../account.ts";
import { fromBase64, toBase64 } from "../bytes.ts";

const encode = (text: string) => new TextEncoder().encode(text);

/** One kind of value in the vault, under AES-256-GCM. Its id is stored only as a hash, as it may be a secret too. */
export function createSafe<T>(kind: string, vault: Vault, secret: string, log: Log) {
  const key = lazily(async () => {
    const material = await crypto.subtle.importKey("raw", encode(secret), "HKDF", false, ["deriveKey"]);
    const derivation = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: encode("threadline mcp") };
    return crypto.subtle.deriveKey(derivation, material, { name: "AES-GCM", length: 256 }, false, [
      "encrypt",
      "decrypt",
    ]);
  });
  // The name is authenticated, so that a value copied into another person's row is of no use.
  const cipher = (name: string, iv: BufferSource) => ({ name: "AES-GCM", iv, additionalData: encode(name) });

  const reader = (method: "get" | "take") => async (id: unknown) => {
    const name = await storeKey(kind, id);
    const stored = await vault[method](name);
    if (stored === undefined) return undefined;
    try {
      const [iv = "", data = ""] = stored.split(".");
      const plain = await crypto.subtle.decrypt(cipher(name, fromBase64(iv)), await key(), fromBase64(data));
      return JSON.parse(new TextDecoder().decode(plain)) as T;
    } catch {
      log.warn("An MCP sign-in cannot be decrypted, so it has to be made again. Has ENCRYPTION_KEY changed?");
      return undefined;
    }
  };

  return {
    get: reader("get"),
    take: reader("take"),
    async set(id: unknown, value: T, ttlMs?: number): Promise<void> {
      const name = await storeKey(kind, id);
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const data = await crypto.subtle.encrypt(cipher(name, iv), await key(), encode(JSON.stringify(value)));
      await vault.set(name, `${toBase64(iv)}.${toBase64(new Uint8Array(data))}`, ttlMs);
    },
  };
}
