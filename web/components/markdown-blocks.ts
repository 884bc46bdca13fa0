import { fromMarkdown } from "mdast-util-from-markdown";

const AFTER_BLANK_LINE = /\n[ \t]*\r?\n$/;

/**
 * Adds to the leading pieces of a growing text that no further text can change. Only what follows the pieces already
 * `settled` is parsed. The same array comes back if there is nothing to add.
 */
export function settle(settled: string[], text: string): string[] {
  const prefix = settled.join("");
  if (!text.startsWith(prefix)) return settle([], text);
  const rest = text.slice(prefix.length);
  // An unfinished line may yet turn out to go on with the block before it, as "2" does when it becomes "2. ".
  const wholeLines = rest.slice(0, rest.lastIndexOf("\n") + 1);
  if (!/\n[^\S\n]*\n\S/.test(wholeLines)) return settled;
  const cut = fromMarkdown(wholeLines)
    .children.map(({ position }) => (position?.start.column === 1 ? (position.start.offset ?? 0) : 0))
    .findLast((start) => AFTER_BLANK_LINE.test(rest.slice(0, start)));
  return cut ? [...settled, rest.slice(0, cut)] : settled;
}

/** Link definitions and footnotes reach across blocks, so such a text has to be read whole. */
export const hasDefinitions = (text: string) => /\[[^[\]\n]{1,200}\]:/.test(text);

const MARKS = /[*~]+|\b_+|_\b|[\]>]|^ *[-+] /gm;
const MAX_MARKS = 2500;

/** The parser's time grows with the square of a block's marks, so one message could hold every reader's page for a minute. */
export function isTooIntricate(text: string): boolean {
  if (text.length < MAX_MARKS) return false;
  return text.split("\n\n").reduce((cost, block) => cost + (block.match(MARKS)?.length ?? 0) ** 2, 0) > MAX_MARKS ** 2;
}
