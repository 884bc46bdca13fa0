const graphemes = /* @__PURE__ */ (() => {
  let segmenter: Intl.Segmenter | undefined;
  return (text: string) => {
    segmenter ??= new Intl.Segmenter();
    return segmenter.segment(text);
  };
})();

/** The last index at or before `index` that does not split what a reader sees as one character. */
export function characterStart(text: string, index: number): number {
  if (index >= text.length) return text.length;
  const start = graphemes(text.slice(0, index + 2)).containing(index)?.index ?? index;
  if (start > 0) return start;
  // One character longer than the whole allowance has to be split, though never inside a code point.
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

export const clip = (text: string, maxChars: number): string =>
  text.length <= maxChars ? text : `${text.slice(0, characterStart(text, maxChars - 1))}…`;

export const joinLines = (lines: (string | false | null | undefined)[]): string => lines.filter(Boolean).join("\n");

/** Makes text fit for Postgres and the platforms, which refuse NUL and lone surrogates. */
export const wellFormed = (text: string): string => text.toWellFormed().replaceAll("\0", "");

export const safeFileName = (name: string): string =>
  clip(wellFormed(name).replace(/[\p{C}/\\]/gu, "_"), 100) || "file";

/** Four ASCII characters to a token, and one for any other character, which is on the safe side for most scripts. */
export function estimateTokens(text: string): number {
  const others = text.replace(/\p{ASCII}+/gu, "").length;
  return Math.ceil((text.length - others) / 4) + others;
}

/** As JSON spells it, so a character of two code units gives two escapes. */
export const spelledOut = (character: string): string =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
