import remend from "remend";
import { closeFence } from "./fences.ts";

/** Its mending of links would drop any bracket that is still open, as in `a[i`, and give an image a made-up address. */
const OPTIONS = { links: false, images: false, katex: false, htmlTags: false, comparisonOperators: false } as const;
/** A line full of underscores costs it tens of microseconds a character, at every update. */
const MAX_LINE_CHARS = 4000;
const HALF_A_LINK = /!?\[([^[\]]*)\]\(https?:[^\s()]*$/;

/** Closes the markup that unfinished Markdown has left open, so that no stray asterisks flash by. */
export function mendMarkdown(text: string): string {
  const closed = closeFence(text);
  if (closed !== text) return closed;
  // Inline markup does not span lines in practice, and the last line is far cheaper to scan than the page.
  const lastLine = text.lastIndexOf("\n") + 1;
  const tail = text.slice(lastLine);
  if (tail.length > MAX_LINE_CHARS || /^\s*(```|~~~)/.test(tail) || !/[*_`~[]/.test(tail)) return text;
  return text.slice(0, lastLine) + remend(tail.replace(HALF_A_LINK, "$1"), OPTIONS);
}
