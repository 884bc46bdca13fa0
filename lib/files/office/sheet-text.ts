// How a workbook reads as text, whatever its format.
import { damaged, tooComplex } from "../refusals.ts";

export const MAX_COLUMNS = 16_384;
export const MAX_ROW_CHARS = 1_000_000;
const MAX_NUMBER_CHARS = 60;
const PIECE_CHARS = 16_000;
const PLAIN_NUMBER = /^[\s(+-]*(?!0\d)[\d\s,.']*(e[+-]?\d+)?[\s)]*$/i;

export interface Row {
  number: number;
  /** By column. Empty cells are holes. */
  cells: string[];
  isHidden?: boolean;
}

export const outline = (names: string[]): string =>
  `Sheets: ${names.join(", ")}. Each line is a row's number, and then its cells from column A on, as CSV.\n`;

export const heading = (name: string, isHidden: boolean): string =>
  `\n## Sheet: ${name}${isHidden ? " (hidden)" : ""}\n`;

export const comment = (author: string | undefined, text: string): string =>
  `[comment${author ? ` by ${author}` : ""}: ${text.trim()}]`;

/** Spreadsheets keep fifteen digits, and what lies beyond them is noise. */
export const exact = (value: number): string => String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

/** The bare value, unless the cell shows more, such as a currency. Then the value follows if it was rounded. */
export function numberText(value: number, shown: string): string {
  if (shown.length > MAX_NUMBER_CHARS) return `${shown.trim()} (${exact(value)})`;
  if (PLAIN_NUMBER.test(shown)) return exact(value);
  const digits = Number(shown.replace(/[^\d.]/g, "")) / (shown.includes("%") ? 100 : 1);
  const keepsSign = value >= 0 || /[-−(]/.test(shown);
  return keepsSign && exact(digits) === exact(Math.abs(value)) ? shown.trim() : `${shown.trim()} (${exact(value)})`;
}

export function setCell({ cells }: Row, column: number, text: string): void {
  if (!(column >= 0 && column < MAX_COLUMNS)) throw damaged();
  if (text) cells[column] = text;
}

function lineOf({ number, cells, isHidden }: Row): string {
  if (!cells.length) return "";
  // One long string can fill every cell of a row at almost no cost to the file's size.
  if (cells.reduce((sum, cell) => sum + cell.length, 0) > MAX_ROW_CHARS) throw tooComplex();
  const quoted = cells.map((cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell));
  return `${number}${isHidden ? " (hidden)" : ""},${quoted.join(",")}\n`;
}

export function* linesOf(rows: Iterable<Row | string>): Generator<string> {
  let piece = "";
  for (const row of rows) {
    piece += typeof row === "string" ? row : lineOf(row);
    if (piece.length < PIECE_CHARS) continue;
    yield piece;
    piece = "";
  }
  if (piece) yield piece;
}
