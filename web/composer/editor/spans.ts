/** A stretch of a line or a code block that is drawn differently. It changes nothing in the text. */
export interface Span {
  from: number;
  to: number;
  className: string;
}

const MAX_STYLED_CHARS = 5000;
const CODE = /(?<!`)(`{1,3})[^`]+\1(?!`)/g;
const MENTION = /(?<![^\s(])@([\w-]+)/g;
const LINK = /\bhttps?:\/\/[^\s<>]*[^\s<>.,;:!?)*]/g;
const LINE_START = /^(?:(#{1,6}) |(>)|\s*(?:[-*+]|\d{1,9}[.)]) )/;
/** Not inside a word, so that snake_case and 2*3*4 look as plain as they are meant. */
const EMPHASIS = {
  "md-bold": /(?<![\w*])(\*\*)(?=[^\s*]).+?(?<=\S)\1(?![\w*])/g,
  "md-italic": /(?<![\w*])([*_])(?=[^\s*_])[^*]+?(?<=[^\s_])\1(?![\w*])/g,
  "md-struck": /(~~)(?=\S).+?(?<=\S)\1/g,
};

/** Shows what a line's Markdown will come to, with its signs dimmed. */
export function lineSpans(line: string, agentKeys: Set<string>): Span[] {
  if (line.length > MAX_STYLED_CHARS) return [];
  const spans: Span[] = [];
  const add = (from: number, length: number, className: string) => spans.push({ from, to: from + length, className });
  function addEnclosed({ 0: whole, 1: sign = "", index }: RegExpExecArray, className: string) {
    add(index, whole.length, className);
    add(index, sign.length, "md-sign");
    add(index + whole.length - sign.length, sign.length, "md-sign");
  }
  const blank = (text: string) => "x".repeat(text.length);

  for (const match of line.matchAll(CODE)) addEnclosed(match, "md-code");
  const outsideCode = line.replace(CODE, blank);
  for (const match of outsideCode.matchAll(LINK)) add(match.index, match[0].length, "md-link");
  const prose = outsideCode.replace(LINK, blank);
  for (const [className, pattern] of Object.entries(EMPHASIS)) {
    for (const match of prose.matchAll(pattern)) addEnclosed(match, className);
  }
  for (const { 0: whole, 1: key = "", index } of prose.matchAll(MENTION)) {
    if (agentKeys.has(key.toLowerCase())) add(index, whole.length, "md-mention");
  }
  const [start, heading, quote] = LINE_START.exec(line) ?? [];
  if (start) add(0, quote ? line.length : start.length, "md-sign");
  if (heading) add(0, line.length, "md-bold");
  return spans;
}
