import { randomSecret } from "./crypto.ts";

/** The secret part of a job's address has a shape of its own, so it is known wherever it turns up, in any later turn. */
const PREFIX = "tljob";
const ANYWHERE = new RegExp(`${PREFIX}[\\da-f]{8,}`, "gi");
const WHOLE = new RegExp(`^${PREFIX}[\\da-f]{64}$`);

export const newJobToken = (): string => PREFIX + randomSecret();

export const isJobToken = (text: string): boolean => WHOLE.test(text);

/** The token at the end of a job's address. */
export const tokenIn = (url: string): string => url.slice(url.lastIndexOf("/") + 1);

export const hideJobTokens = (text: string): string => text.replace(ANYWHERE, "[hidden]");

/** Overwrites them in a copy of a file, whose length its format may depend on. */
export function hideJobTokensInBytes(bytes: Uint8Array): Uint8Array {
  const found = [...new TextDecoder("latin1").decode(bytes).matchAll(ANYWHERE)];
  const copy = found.length ? Uint8Array.from(bytes) : bytes;
  for (const { index, 0: token } of found) copy.fill("x".charCodeAt(0), index, index + token.length);
  return copy;
}

const fieldsOf = (value: object): [string, unknown][] =>
  value instanceof Error
    ? [...Object.entries(value), ["name", value.name], ["message", value.message], ["cause", value.cause]]
    : Object.entries(value);

function holdsToken(root: unknown): boolean {
  const seen = new Set([root]);
  for (const value of seen) {
    if (typeof value === "string" || value instanceof URL) {
      if (String(value).search(ANYWHERE) >= 0) return true;
    } else if (value && typeof value === "object" && !ArrayBuffer.isView(value)) {
      for (const [key, inner] of fieldsOf(value)) seen.add(key).add(inner);
    }
  }
  return false;
}

/** A result or an error without any job's address. One that holds none is returned as it is. */
export function withoutJobTokens<Value>(value: Value, copies = new Map<unknown, object>()): Value {
  if (copies.has(value)) return copies.get(value) as Value;
  if (!holdsToken(value)) return value;
  if (typeof value === "string" || value instanceof URL) return hideJobTokens(String(value)) as Value;
  const copy = Array.isArray(value) ? [] : value instanceof Error ? new Error() : {};
  copies.set(value, copy);
  const fields = fieldsOf(value as object).map(([key, inner]) => [hideJobTokens(key), withoutJobTokens(inner, copies)]);
  return Object.assign(copy, Object.fromEntries(fields));
}

/** Text that may be the start of one waits for the next piece. */
export async function* streamWithoutJobTokens(stream: AsyncIterable<unknown>): AsyncGenerator<unknown> {
  let held = "";
  for await (const piece of stream) {
    const text = typeof piece === "string" ? held + piece : held;
    held = typeof piece === "string" ? (/t(l(j(o(b[\da-f]*)?)?)?)?$/i.exec(text)?.[0] ?? "") : "";
    if (text.length > held.length) yield hideJobTokens(text.slice(0, text.length - held.length));
    if (typeof piece !== "string") yield withoutJobTokens(piece);
  }
  if (held) yield hideJobTokens(held);
}
