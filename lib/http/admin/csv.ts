import { stringify } from "csv-stringify/sync";
import { download } from "./download.ts";

export type Cell = string | number | boolean | Date | object | null | undefined;

/** A spreadsheet shows a longer number with an exponent, and saves it that way. */
const MAX_PLAIN_DIGITS = 11;
/** Without it, Excel reads UTF-8 as a local code page. */
const BYTE_ORDER_MARK = "\ufeff";

/** Covers what `escape_formulas` does not: a formula after white space, and an id that would be rounded as a number. */
function keepAsText(text: string): string {
  const isNumeric = /^\d[\d.]*(e\d+)?$/i.test(text);
  const wouldChange = isNumeric && (text.length > MAX_PLAIN_DIGITS || String(Number(text)) !== text);
  return wouldChange || /^\s+[=+\-@]/.test(text) ? `'${text}` : text;
}

/** Lines of CSV whose cells stay text in a spreadsheet. Dates become ISO 8601, and objects JSON. */
export function csvLines(rows: Cell[][]): string {
  return stringify(rows, {
    escape_formulas: true,
    // Unquoted, a lone line break would begin a row, and a semicolon a cell where that is the list separator.
    quoted_match: /[;\t\r\n]/,
    record_delimiter: "windows",
    cast: { string: keepAsText, boolean: String, date: (date) => date.toISOString() },
  });
}

export function csvResponse(
  fileName: string,
  header: string[],
  batches: AsyncIterable<Cell[][]> | Iterable<Cell[][]>,
): Response {
  async function* lines() {
    yield BYTE_ORDER_MARK + csvLines([header]);
    for await (const rows of batches) yield csvLines(rows);
  }
  return download(fileName, "text/csv; charset=utf-8", lines());
}
