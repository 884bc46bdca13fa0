import * as z from "zod";
import type { Env } from "../contract/host.ts";
import { fromBase64, toBase64 } from "./bytes.ts";
import { lazily } from "./cache.ts";
import { toHex } from "./crypto.ts";
import { parseConfig } from "./parse.ts";

const MARK = "sealed";
const KEY_ID_BITS = 48;

const secret = z.string().min(32, "must be at least 32 characters. `openssl rand -base64 32` makes one.");

const variables = z.object({
  ENCRYPTION_KEY: secret,
  ENCRYPTION_KEY_FALLBACKS: z
    .string()
    .default("")
    .transform((list) => list.split(",").flatMap((each) => each.trim() || []))
    .pipe(z.array(secret)),
});

const encode = (text: string) => new TextEncoder().encode(text);

async function derive(from: string) {
  const material = await crypto.subtle.importKey("raw", encode(from), "HKDF", false, ["deriveKey", "deriveBits"]);
  const purpose = (info: string) => ({ name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info: encode(info) });
  const aes = { name: "AES-GCM", length: 256 };
  return {
    id: toHex(await crypto.subtle.deriveBits(purpose("threadline key id"), material, KEY_ID_BITS)),
    key: await crypto.subtle.deriveKey(purpose("threadline vault"), material, aes, false, ["encrypt", "decrypt"]),
  };
}

// The name is authenticated, so that a value copied into another row is of no use.
const cipher = (name: string, iv: BufferSource) => ({ name: "AES-GCM", iv, additionalData: encode(name) });

export const isSealed = (stored: string) => stored.startsWith(`${MARK}.`);

export type Keyring = ReturnType<typeof readKeyring>;

/** AES-256-GCM. `ENCRYPTION_KEY` encrypts, and the fallbacks only decrypt. Each value says which key it is under. */
export function readKeyring(env: Env) {
  const { ENCRYPTION_KEY: own, ENCRYPTION_KEY_FALLBACKS: others } = parseConfig(variables, env);
  const keys = lazily(() => Promise.all([derive(own), ...others.map(derive)]));
  return {
    hasFallbacks: others.length > 0,
    isCurrent: async (stored: string) => stored.startsWith(`${MARK}.${(await keys())[0].id}.`),

    async seal(name: string, text: string): Promise<string> {
      const [{ id, key }] = await keys();
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const data = new Uint8Array(await crypto.subtle.encrypt(cipher(name, iv), key, encode(text)));
      return [MARK, id, toBase64(iv), toBase64(data)].join(".");
    },

    /** Nothing, if no key fits or the value was tampered with. */
    async open(name: string, stored: string): Promise<string | undefined> {
      const [, id, iv = "", data = ""] = stored.split(".");
      const key = (await keys()).find((each) => each.id === id)?.key;
      try {
        return (
          key &&
          new TextDecoder().decode(await crypto.subtle.decrypt(cipher(name, fromBase64(iv)), key, fromBase64(data)))
        );
      } catch {
        return undefined;
      }
    },
  };
}
