import type { Reading } from "../contract/attachment.ts";
import { characterStart, wellFormed } from "../support/text.ts";
import { count, encodingOf } from "./encoding.ts";

const GAP = "\n[… the middle is left out …]\n";

export interface Decoded {
  text: string;
  /** The code page, where the file does not say which it is. */
  guess?: string | undefined;
}

/** Returns nothing for binary data, which is full of control characters. Text may have a stray few. */
export async function textOf(bytes: Uint8Array): Promise<Decoded | undefined> {
  const encoding = await encodingOf(bytes);
  if (!encoding) return undefined;
  // Without `stream`, some versions of Node read Windows-1252 as Latin-1, which has no € and no curly quotes.
  const text = new TextDecoder(encoding).decode(bytes, { stream: true });
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is counted
  if (count(text, /[\0-\x06\x0e-\x19\x1c-\x1f]/g) > 2 + text.length / 50) return undefined;
  return { text: text.replace(/\r\n?/g, "\n"), guess: encoding.startsWith("utf") ? undefined : encoding };
}

export const isLog = (name: string): boolean => /(^|[^a-z]|sys)logs?([^a-z]|$)|\.(out|err)$/i.test(name);

/** Keeps the start. Of a log it keeps mostly the end, where the failure is. */
export function fitText(whole: string, maxChars: number, keepsEnd: boolean): Extract<Reading, { kind: "text" }> {
  if (whole.length <= maxChars) return { kind: "text", text: wellFormed(whole) };
  const start = whole.slice(0, characterStart(whole, keepsEnd ? maxChars >> 2 : maxChars));
  const end = keepsEnd ? GAP + whole.slice(start.length + GAP.length - maxChars).replace(/^[\udc00-\udfff]/, "") : "";
  return { kind: "text", text: wellFormed(start + end), isCut: true };
}
