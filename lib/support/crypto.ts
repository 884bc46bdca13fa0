export const toHex = (bytes: ArrayBuffer) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A name for the stores that gives away none of its parts. */
export const digest = async (...parts: unknown[]): Promise<string> =>
  toHex(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(parts))));

/** 256 random bits, in characters that no chat platform takes for markup. */
export const randomSecret = () => toHex(crypto.getRandomValues(new Uint8Array(32)).buffer);

/** HMAC-SHA256 in hex. On Node, Web Crypto hands each call to another thread, which costs many times the work. */
export async function hmac(secret: string, text: string): Promise<string> {
  const node = globalThis.process?.getBuiltinModule?.("node:crypto");
  if (node) return node.createHmac("sha256", secret).update(text).digest("hex");
  const encoder = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  return toHex(await crypto.subtle.sign("HMAC", key, encoder.encode(text)));
}

/** Compares in a time that depends only on the length of what was offered. */
export function isSameSecret(offered: string, secret: string): boolean {
  let difference = offered.length ^ secret.length;
  for (let index = 0; index < offered.length; index++) {
    difference |= offered.charCodeAt(index) ^ secret.charCodeAt(index % secret.length);
  }
  return difference === 0;
}
