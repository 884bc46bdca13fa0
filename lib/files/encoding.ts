const WESTERN = "windows-1252";
const CENTRAL = "windows-1250";
/** Excel saves in Windows' code pages, which chardet reports under the names of their ISO cousins. */
const ON_WINDOWS: Record<string, string> = {
  "ISO-8859-1": WESTERN,
  "ISO-8859-2": CENTRAL,
  "ISO-8859-7": "windows-1253",
  "ISO-8859-8": "windows-1255",
};
/** What chardet gives any encoding that the bytes merely do not rule out. */
const UNSURE = 10;
/** What ł, ą, ż and their like become when they are read as Western. */
const SIGN_IN_WORD = /\p{L}[£¥¯³¹¼¾¿]\p{Ll}/u;
const SAMPLE_BYTES = 16_000;

export const count = (text: string, pattern: RegExp) => text.length - text.replace(pattern, "").length;

/** Nothing, if there is too little to go on. */
export async function encodingOf(bytes: Uint8Array): Promise<string | undefined> {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const text = new TextDecoder().decode(bytes);
  // A few broken bytes do not make UTF-8 into something else.
  if (count(text, /\ufffd/g) <= count(text, /[\x80-\ufffc]/g)) return "utf-8";

  const { analyse } = (await import("chardet")).default;
  const from = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 100);
  const sample = bytes.subarray(from, from + SAMPLE_BYTES);
  const best = analyse(sample).find(({ name, confidence }) => confidence > UNSURE && !/^(UTF|ISO-2022)/.test(name));
  // Western words never have four accented letters in a row.
  if (!best && /\P{ASCII}{4}/u.test(text)) return undefined;
  const name = best ? (ON_WINDOWS[best.name] ?? best.name) : WESTERN;
  return name === WESTERN && SIGN_IN_WORD.test(new TextDecoder(WESTERN).decode(sample)) ? CENTRAL : name;
}
