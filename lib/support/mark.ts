/** Invisible, like the mark of a whisper on Discord, but without its character. */
const DIGITS = "\u2061\u2062\u2064";
const LENGTH = 12;
const AT_END = new RegExp(`[ \n]?[${DIGITS}]{${LENGTH}}$`);
const ENDS_WITH_FENCE = /(```|~~~)$/;

/** What `withMark` adds, in characters and in bytes. */
export const MARK_SIZE = LENGTH + 1;
export const MARK_BYTES = 3 * LENGTH + 1;

/** Invisible characters that stand for an id, by which a message can be found again. */
export function markFor(id: string): string {
  const add = (sum: number, character: string) =>
    (10 * sum + (Number.parseInt(character, 36) || 0)) % DIGITS.length ** LENGTH;
  const digits = [...id].reduce(add, 0).toString(DIGITS.length).padStart(LENGTH, "0");
  return digits.replace(/\d/g, (digit) => DIGITS.charAt(Number(digit)));
}

/** The gap keeps the mark out of a link, and off the line that closes a code block. */
export const withMark = (text: string, mark: string): string =>
  [text, mark].filter(Boolean).join(ENDS_WITH_FENCE.test(text.slice(-3)) ? "\n" : " ");

export const withoutMark = (text: string): string => text.replace(AT_END, "");

export const markIn = (text: string): string | undefined => AT_END.exec(text)?.[0].slice(-LENGTH);
