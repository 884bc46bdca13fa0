import { tooComplex } from "../refusals.ts";
import type { Archive } from "./archive.ts";
import { comment, heading, linesOf, MAX_COLUMNS, MAX_ROW_CHARS, numberText, outline, type Row } from "./sheet-text.ts";
import { type Attribute, walk, walkAll } from "./xml.ts";

const CONTENT = "content.xml";
const MAX_SHEETS = 10_000;
const MAX_SPACES = 100;
const BLANKS: Record<string, string> = { tab: "\t", "line-break": "\n" };

/** One element stands for a run of equal cells or rows. */
interface Run {
  count: number;
}
type CellRun = Run & { column: number; text: string };
type RowRun = Run & Pick<Row, "number" | "isHidden"> & { cells: CellRun[] };

const isSheet = (name: string, inside: string[]) => name === "table" && inside.at(-1) === "spreadsheet";
const isCell = (name: string) => name === "table-cell" || name === "covered-table-cell";
const countOf = (given: string | undefined) => Math.max(1, Math.floor(Number(given)) || 1);

function openCell(attribute: Attribute) {
  return {
    count: countOf(attribute("table:number-columns-repeated")),
    value: attribute("office:value"),
    date: attribute("office:date-value"),
    isError: attribute("calcext:value-type") === "error",
    ...{ shown: "", after: "", note: "", author: "" },
  };
}

function cellText({ value, date, isError, shown, after }: ReturnType<typeof openCell>): string {
  const words = shown.replace(/\n$/, "");
  const text =
    date?.replace("T00:00:00", "").replace("T", " ") ?? (value && !isError ? numberText(Number(value), words) : words);
  return after ? (text + after).trim() : text;
}

function* rowsOf(runs: (RowRun | string)[]): Generator<Row | string> {
  for (const run of runs) {
    if (typeof run === "string") yield run;
    else if (run.cells.length) {
      const cells: string[] = [];
      for (const { column, count, text } of run.cells)
        for (let at = column; at < Math.min(column + count, MAX_COLUMNS); at++) cells[at] = text;
      for (let more = 0; more < run.count; more++) yield { ...run, number: run.number + more, cells };
    }
  }
}

async function sheetNames(archive: Archive): Promise<string[]> {
  const names: string[] = [];
  await walkAll(archive, CONTENT, {
    open(name, attribute, inside) {
      if (isSheet(name, inside) && names.push(structuredClone(attribute("name") ?? "")) > MAX_SHEETS)
        throw tooComplex();
    },
  });
  return names;
}

export async function* odsText(archive: Archive): AsyncGenerator<string> {
  yield outline(await sheetNames(archive));
  const ready: (RowRun | string)[] = [];
  let row: RowRun = { number: 1, count: 0, cells: [] };
  let column = 0;
  let cell = openCell(() => undefined);

  let rowChars = 0;

  function counted(text: string): string {
    rowChars += text.length;
    if (rowChars > MAX_ROW_CHARS) throw tooComplex();
    return text;
  }
  function write(text: string, inside: string[]): void {
    if (inside.includes("annotation")) cell.note += counted(text);
    else cell.shown += counted(text);
  }
  const walking = walk(archive, CONTENT, {
    open(name, attribute, inside) {
      if (isCell(name)) cell = openCell(attribute);
      else if (name === "table-row") {
        const count = countOf(attribute("number-rows-repeated"));
        row = {
          number: row.number + row.count,
          count,
          cells: [],
          isHidden: /^[cf]/.test(attribute("visibility") ?? ""),
        };
        [column, rowChars] = [0, 0];
      } else if (isSheet(name, inside)) {
        ready.push(heading(attribute("name") ?? "", false));
        row = { number: 1, count: 0, cells: [] };
      } else if (name === "s") write(" ".repeat(Math.min(MAX_SPACES, countOf(attribute("c")))), inside);
      else if (name === "a") cell.after += counted(` (${attribute("href")})`);
      else if (name === "shapes") cell = openCell(() => undefined);
      else if (Object.hasOwn(BLANKS, name)) write(BLANKS[name] as string, inside);
    },
    text(text, inside) {
      if (inside.at(-1) === "creator") cell.author = text;
      else if (inside.includes("p")) write(text, inside);
    },
    close(name, inside) {
      if (name === "p") write("\n", inside);
      else if (name === "annotation") cell.after += counted(` ${comment(cell.author, cell.note)}`);
      else if (name === "table-row") ready.push(row);
      else if (name === "shapes" && cell.shown.trim()) ready.push(`[text box: ${cell.shown.trim()}]\n`);
      else if (isCell(name)) {
        const text = cellText(cell);
        if (text && column < MAX_COLUMNS) row.cells.push({ column, count: cell.count, text });
        column += cell.count;
      }
    },
  });
  for await (const _ of walking) yield* linesOf(rowsOf(ready.splice(0)));
}
