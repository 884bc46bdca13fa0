import type { Page, Style } from "../contract/page.ts";
import { closeFence, type Fence, fenceAtEnd, opening } from "../support/fences.ts";
import { characterStart } from "../support/text.ts";

/** Where a page begins in the source, and the code block that the previous page had to close. */
interface Start {
  index: number;
  fence?: Fence | undefined;
}

/** The best place to end a page that may hold `room` characters of `text`. No page is left under half full. */
function breakPoint(text: string, room: number): number {
  for (const separator of ["\n\n", "\n", " "]) {
    const index = text.lastIndexOf(separator, room - separator.length);
    if (index >= room / 2) return index + separator.length;
  }
  return characterStart(text, room);
}

const tidy = (text: string) => text.replace(/^\s*\n/, "").trimEnd();

/** Takes one page from the source. `next` is missing when the rest fitted. */
function cut(source: string, start: Start, style: Style, live: boolean): { page: Page; next?: Start } {
  const { plain, maxSize } = style;
  const reopened = start.fence ? opening(start.fence) : "";
  const rest = source.slice(start.index, start.index + maxSize + 2);
  const close = (text: string) => style.format(plain ? tidy(text) : closeFence(tidy(text)), false);

  if (rest.length <= maxSize) {
    const text = live ? style.format(tidy(reopened + rest), true) : close(reopened + rest);
    if (style.measure(text) <= maxSize) return { page: { text, plain, final: !live } };
  }
  for (let room = Math.min(maxSize, rest.length - 1); ; ) {
    const end = Math.max(1, breakPoint(rest, room));
    const body = reopened + rest.slice(0, end);
    const text = close(body);
    const size = style.measure(text);
    if (size <= maxSize || end <= 2) {
      const next = { index: start.index + end, fence: plain ? undefined : fenceAtEnd(body) };
      return { page: { text, plain, final: true }, next: skipClosingLine(source, next) };
    }
    // Formatting made it longer. Aim lower by the same proportion.
    room = Math.min(end - 1, Math.floor((end * maxSize) / size));
  }
}

/** A page that would open a code block only to close it at once starts after the block instead. */
function skipClosingLine(source: string, start: Start): Start {
  if (!start.fence) return start;
  const line = /^[ \t]*([`~]+)[ \t]*(\n|$)/.exec(source.slice(start.index, start.index + 80));
  return line?.[1]?.startsWith(start.fence.marker) ? { index: start.index + line[0].length } : start;
}

/** Splits a growing text into pages. Full pages are kept, so each call costs about one page of work. */
export class Paginator {
  #style: Style;
  readonly #reserved: number;
  readonly #full: { page: Page; start: Start }[] = [];
  #next: Start = { index: 0 };

  /** `reserved`: how much of the first page is taken by something else. */
  constructor(style: Style, reserved = 0) {
    this.#style = style;
    this.#reserved = reserved;
  }

  /** `source` must extend that of the previous call. */
  pages(source: string, live: boolean): Page[] {
    for (;;) {
      const maxSize = this.#style.maxSize - (this.#full.length || this.#style.plain ? 0 : this.#reserved);
      const { page, next } = cut(source, this.#next, { ...this.#style, maxSize }, live);
      const isBlank = !page.text.trim();
      if (!next) return [...this.#full.map((each) => each.page), ...(isBlank ? [] : [page])];
      if (!isBlank) this.#full.push({ page, start: this.#next });
      this.#next = next;
    }
  }

  /** Lays out the page at `index`, and all after it, in another style. */
  restyleFrom(index: number, style: Style): void {
    this.#next = this.#full.splice(index)[0]?.start ?? this.#next;
    if (style.plain) this.#next = { index: this.#next.index };
    this.#style = style;
  }
}
