import stringWidth from "fast-string-width";
import type { Style } from "../../lib/contract/page.ts";
import { type Fence, fenceAfter } from "../../lib/support/fences.ts";
import { MARK_SIZE } from "../../lib/support/mark.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import { answersByWebhook, type DiscordPlace } from "./place.ts";

/** A table wider than this wraps on most screens, so it is shown as a list instead. */
const MAX_TABLE_WIDTH = 72;

const isDivider = (line = "") => line.includes("|") && line.includes("-") && /^[\s|:-]+$/.test(line);
const isFramedRow = (line: string) => /^\|(?!\|).*\|$/.test(line.trim());

const cellsOf = (row: string) =>
  row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));

/** Bold cannot nest, so pairs inside it go. Stars in code, or without a partner, are text. */
const bold = (text: string) => `**${text.replace(/(`[^`]*`)|\*\*([^*]+)\*\*/g, "$1$2")}**`;

/** In columns of a fixed-width font, where 東 takes two and an accent none. */
const widthOf = (cell: string) => stringWidth(cell.normalize());

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

function padded(cell: string, width: number): string {
  // Without a left-to-right mark, a Hebrew or Arabic cell changes places with the next.
  return cell + (RIGHT_TO_LEFT.test(cell) ? "\u200e" : "") + " ".repeat(width - widthOf(cell));
}

function table(lines: string[]): string {
  const hasHeader = isDivider(lines[1]);
  const rows = lines.filter((_, index) => !(hasHeader && index === 1)).map(cellsOf);
  const bare = rows.map((row) => row.map((cell) => cell.replace(/\*\*([^*]+)\*\*|`([^`]+)`/g, "$1$2")));
  const widths: number[] = [];
  for (const row of bare) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 1, widthOf(cell));
  const isNarrow = widths.reduce((sum, width) => sum + width + 2, -2) <= MAX_TABLE_WIDTH;

  // Links and mentions do not work inside a code block.
  if (isNarrow && !lines.some((line) => /:\/\/|<[@#]|```/.test(line))) {
    const rule = widths.map((width) => "-".repeat(width));
    if (hasHeader) bare.splice(1, 0, rule);
    const pad = (cell: string, at: number) => padded(cell, widths[at] ?? 0);
    const aligned = bare.map((row) => row.map(pad).join("  ").trimEnd());
    return ["```", ...aligned, "```"].join("\n");
  }
  const joined = rows.map((row) => row.map((cell) => cell || "–").join(" · "));
  return joined.map((row, index) => (hasHeader && index === 0 ? bold(row) : `- ${row}`)).join("\n");
}

function prose(line: string): string {
  if (/^ {0,3}([-*_])(?: {0,2}\1){2,80} {0,9}$/.test(line)) return "─".repeat(20);
  return line
    .replace(/^#{4,6} +(\S.*)$/, (_, title: string) => bold(title.trimEnd()))
    .replace(
      /^(\s{0,40}[-*+] )\[([ xX])\] /,
      (_, bullet: string, mark: string) => bullet + (mark === " " ? "☐ " : "☑ "),
    )
    .replace(/^(\s{0,40})\+ /, "$1- ")
    .replace(
      /(`[^`]*`)|!\[([^[\]]*)\]\((?=https?:)/g,
      (_, code?: string, alt?: string) => code ?? `[${alt || "image"}](`,
    );
}

/**
 * Rewrites what Discord cannot show: tables, deep headings, rules, task lists, images and unusual fences.
 * The Chat SDK's converter turns each `@word` into a mention, and drops headings, ticks and a table's links.
 */
export function toDiscordMarkdown(source: string): string {
  const lines = source.split("\n");
  const output: string[] = [];
  let open: Fence | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const before = open;
    open = fenceAfter(line, before);
    if (before && open) {
      // Discord ends a block at any three backticks.
      output.push(line.replace(/``(?=`)/g, "``\u200b"));
    } else if (before || open) {
      output.push(line.replace(/[`~]{3,}/, "```"));
    } else if ((line.includes("|") && isDivider(lines[index + 1])) || (index === 0 && isFramedRow(line))) {
      // A page may begin in the middle of a table.
      const start = index;
      while (lines[index + 1]?.includes("|") && !fenceAfter(lines[index + 1] ?? "", undefined)) index++;
      output.push(table(lines.slice(start, index + 1)));
    } else {
      output.push(prose(line));
    }
  }
  return output.join("\n");
}

/** A reminder's first page gets a mention put before it. */
const ROOM_FOR_A_PING = 25;

// Discord trims what it is sent. Trimming first lets a message that is read back be recognised.
const MARKDOWN: Style = {
  plain: false,
  maxSize: 2000 - ROOM_FOR_A_PING,
  measure: (text) => text.length,
  format: (source, live) => toDiscordMarkdown(live ? mendMarkdown(source) : source).trim(),
  grows: "edit",
  updateIntervalMs: 1100,
  // Four fifths of the bot's 50 requests a second.
  updateCostMs: 25,
};

const PLAIN: Style = { ...MARKDOWN, plain: true, format: (source) => source.trim() };

export function styleFor(place: DiscordPlace, { plain }: { plain: boolean }): Style {
  const style = plain ? PLAIN : MARKDOWN;
  return answersByWebhook(place) ? style : { ...style, maxSize: style.maxSize - MARK_SIZE };
}
