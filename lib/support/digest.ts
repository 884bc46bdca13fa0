export const toHex = (bytes: ArrayBuffer) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A name for the stores that gives away none of its parts. */
export const digest = async (...parts: unknown[]): Promise<string> =>
  toHex(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(parts))));

/** 256 random bits, in characters that no chat platform takes for markup. */
export const randomSecret = () => toHex(crypto.getRandomValues(new Uint8Array(32)).buffer);
