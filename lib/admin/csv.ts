import { stringify } from "csv-stringify/sync";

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

/** Each piece is read when the client is ready for it, and one that fails breaks the download off. */
export function download(fileName: string, contentType: string, source: AsyncGenerator<string, void>): Response {
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
    cancel: async () => void (await source.return()),
  });
  return new Response(body, {
    headers: {
      "content-type": contentType,
      "content-disposition": `attachment; filename="${fileName.replace(/[^\w.-]/g, "_")}"`,
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    },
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
