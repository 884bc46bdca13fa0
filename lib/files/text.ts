// The parts of a long text that a model gets: its start, a later page, or the lines that match a search.
import type { Reading } from "../contract/attachment.ts";
import { characterStart, wellFormed } from "../support/text.ts";
import { sleep } from "../support/time.ts";
import type { Excerpt, Pieces } from "./contract.ts";
import { FILE_CHARS } from "./limits.ts";

const GAP = "\n[… the middle is left out …]\n";
/** A cut moves back this far at most, to leave no half of a row. */
const LINE_CHARS = 2000;
const AROUND_HIT_CHARS = 500;
const BREATHE_AFTER_CHARS = 250_000;

/** Lets timers run, so that a long file delays no lease. */
export const breathe = (signal: AbortSignal): Promise<void> => sleep(0, signal);

/** The same text with plain line ends, and fit to store. Offsets count in this form. */
export async function* tidied(pieces: Pieces, signal: AbortSignal): AsyncGenerator<string> {
  let endsInReturn = false;
  let sinceBreath = 0;
  for await (const piece of pieces) {
    yield wellFormed(piece.slice(endsInReturn && piece[0] === "\n" ? 1 : 0).replace(/\r\n?/g, "\n"));
    if (piece) endsInReturn = piece.endsWith("\r");
    sinceBreath += piece.length;
    if (sinceBreath < BREATHE_AFTER_CHARS) continue;
    sinceBreath = 0;
    await breathe(signal);
  }
}

export const isLog = (name: string): boolean => /(^|[^a-z]|sys)logs?([^a-z]|$)|\.(out|err)$/i.test(name);

/** One character more than `chars`, if the text goes on. */
export const pageAt = (offset: number, chars: number): Excerpt => ({
  upTo: offset + chars + 1,
  async from(pieces) {
    let [page, skip] = ["", offset];
    for await (const piece of pieces) {
      page += piece.slice(Math.max(0, skip));
      skip -= piece.length;
      if (page.length > chars) break;
    }
    return page.slice(0, chars + 1);
  },
});

const bothEnds: Excerpt = {
  upTo: Infinity,
  async from(pieces) {
    let text = "";
    for await (const piece of pieces) {
      text += piece;
      if (text.length > 2 * FILE_CHARS) text = text.slice(0, FILE_CHARS) + text.slice(-FILE_CHARS);
    }
    return text;
  },
};

/** Enough for `fitText` to choose from. */
export const forPrompt = (name: string): Excerpt => (isLog(name) ? bothEnds : pageAt(0, FILE_CHARS));

/** At most `maxChars`, and whole lines where they are short. */
export function startOf(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const lineEnd = text.lastIndexOf("\n", maxChars - 1) + 1;
  return text.slice(0, lineEnd && maxChars - lineEnd < LINE_CHARS ? lineEnd : characterStart(text, maxChars));
}

/** A slice keeps the whole of the string that it was cut from in memory. */
const copied = (text: string) => wellFormed(structuredClone(text));

/** Keeps the start. Of a log it keeps mostly the end, where the failure is. */
export function fitText(whole: string, maxChars: number, keepsEnd: boolean): Extract<Reading, { kind: "text" }> {
  if (whole.length <= maxChars) return { kind: "text", text: copied(whole) };
  const start = startOf(whole, keepsEnd ? maxChars >> 2 : maxChars);
  const end = keepsEnd ? GAP + whole.slice(start.length + GAP.length - maxChars).replace(/^[\udc00-\udfff]/, "") : "";
  return { kind: "text", text: copied(start + end), isCut: true };
}

/** Where the part that a cut text leaves out begins. */
export const cutAt = (text: string): number => (text.includes(GAP) ? text.indexOf(GAP) : text.replace(/…$/, "").length);

/** The lines from `offset` on that hold `words` in any case, each after its offset. All are counted. */
export const search = (words: string, offset: number, maxChars: number): Excerpt => ({
  upTo: Infinity,
  async from(pieces) {
    const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    let [found, count, text, base, next] = ["", 0, "", 0, offset];
    let firstUnlisted: number | undefined;
    function scan(end: number): void {
      pattern.lastIndex = Math.max(0, next - base);
      for (let hit = pattern.exec(text); hit && hit.index < end; hit = pattern.exec(text)) {
        const from = Math.max(0, hit.index - AROUND_HIT_CHARS);
        const before = text.slice(from, hit.index).split("\n").at(-1) ?? "";
        const after =
          words.length + (text.substr(hit.index + words.length, AROUND_HIT_CHARS).split("\n", 1)[0] ?? "").length;
        const at = base + hit.index - before.length;
        const line = `${at}: ${before}${text.substr(hit.index, after)}\n`;
        if (found.length + line.length > maxChars) firstUnlisted ??= at;
        if (firstUnlisted === undefined) found += copied(line);
        count++;
        pattern.lastIndex = hit.index + after;
        next = base + pattern.lastIndex;
      }
      next = Math.max(next, base + end);
    }
    const margin = AROUND_HIT_CHARS + words.length;
    for await (const piece of pieces) {
      text += piece;
      if (text.length <= 2 * margin) continue;
      scan(text.length - margin);
      base += text.length - 2 * margin;
      text = text.slice(-2 * margin);
    }
    scan(text.length);
    const more = firstUnlisted === undefined ? "" : ` Search from offset ${firstUnlisted} for those not listed.`;
    return `${found}[Matching lines: ${count}. The file has ${base + text.length} characters.${more}]`;
  },
});
