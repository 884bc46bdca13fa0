// Libraries for workbooks hold every cell in memory, or stream without formats and comments. So this walks the XML.
import { format, getFormatDateInfo, isValidFormat } from "numfmt";
import { MAX_PARTS } from "../limits.ts";
import { damaged, tooComplex } from "../refusals.ts";
import type { Archive } from "./archive.ts";
import { exact, heading, linesOf, MAX_ROW_CHARS, numberText, outline, type Row, setCell } from "./sheet-text.ts";
import { isCellText, type Link, unescaped, WorkbookParts } from "./xlsx-parts.ts";
import { walk } from "./xml.ts";

const DAYS_FROM_1900_TO_1904 = 1462;
/** Both are beyond what Excel allows. */
const MAX_FORMAT_CHARS = 300;
const MAX_FORMATS = 2000;
const LENIENT = { throws: false, nbsp: false };

type ShowNumber = (value: number) => string;

interface Workbook {
  parts: WorkbookParts;
  strings: string[];
  /** By style. */
  shows: ShowNumber[];
}

/** Dates become ISO 8601 whatever their format, as 01/02 means two different days. */
function showing(pattern: string | undefined, isFrom1904: boolean): ShowNumber {
  if (!pattern || pattern.length > MAX_FORMAT_CHARS || /^(general|@)$/i.test(pattern) || !isValidFormat(pattern))
    return exact;
  const { type } = getFormatDateInfo(pattern);
  if (type === "none") return (value) => numberText(value, format(pattern, value, LENIENT));
  if (type === "time")
    return (value) => format(value < 1 || /\[[hms]/i.test(pattern) ? "[hh]:mm:ss" : "hh:mm:ss", value);
  return (value) => {
    const day = value + (isFrom1904 ? DAYS_FROM_1900_TO_1904 : 0);
    return format(Number.isInteger(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss", day, LENIENT);
  };
}

function columnOf(cell: string): number {
  let column = 0;
  for (let at = 0; cell.charCodeAt(at) > 64; at++) column = column * 26 + (cell.charCodeAt(at) & 31);
  return column - 1;
}

const targetOf = (links: Link[], type: string) => links.find((link) => link.type === type)?.target;

function cellText({ strings, shows }: Workbook, type: string | undefined, style: number, value: string): string {
  if (!value) return "";
  if (type === "s") return strings[Number(value)] ?? "";
  if (type === "b") return /^(1|true)$/.test(value) ? "TRUE" : "FALSE";
  const number = type && type !== "n" ? Number.NaN : Number(value);
  return Number.isFinite(number) ? (shows[style] ?? exact)(number) : unescaped(value);
}

async function* sheetText(archive: Archive, workbook: Workbook, path: string): AsyncGenerator<string> {
  const { parts } = workbook;
  const links = await parts.linksOf(path);
  const addresses = new Map(links.map(({ id, target }) => [id, target]));
  const comments = await parts.comments(targetOf(links, "comments"));
  yield await parts.textBoxes(targetOf(links, "drawing"));

  const ready: (Row | string)[] = [];
  let rowChars = 0;
  let row: Row = { number: 0, cells: [] };
  let cell = { name: "", column: -1, type: undefined as string | undefined, style: 0, value: "", formula: "" };
  const walking = walk(archive, path, {
    open(name, attribute) {
      if (name === "c") {
        const at = attribute("r") ?? "";
        const column = at ? columnOf(at) : cell.column + 1;
        cell = { name: at, column, type: attribute("t"), style: Number(attribute("s") ?? 0), value: "", formula: "" };
      } else if (name === "row") {
        const isHidden = /^(1|true)$/.test(attribute("hidden") ?? "");
        row = { number: Number(attribute("r") ?? row.number + 1), cells: [], isHidden };
        [cell.column, rowChars] = [-1, 0];
      } else if (name === "hyperlink") {
        const address = addresses.get(attribute("id") ?? "");
        if (address) ready.push(`${attribute("ref")} links to ${address}\n`);
      } else if (name === "is") cell.value = "";
    },
    text(text, inside) {
      const name = inside.at(-1);
      rowChars += text.length;
      if (rowChars > MAX_ROW_CHARS && inside.includes("row")) throw tooComplex();
      if ((name === "v" && cell.type !== "inlineStr") || isCellText(inside)) cell.value += text;
      else if (name === "f") cell.formula += text;
    },
    close(name) {
      if (name === "row") ready.push(row);
      if (name !== "c") return;
      // Programs that write workbooks often leave their formulas uncalculated.
      const isUncalculated = cell.formula && !cell.value && cell.type !== "str";
      const text = isUncalculated ? `=${cell.formula}` : cellText(workbook, cell.type, cell.style, cell.value);
      const note = comments.get(cell.name);
      setCell(row, cell.column, note ? `${text} ${note}`.trim() : text);
      if (note) comments.delete(cell.name);
    },
  });
  for await (const _ of walking) yield* linesOf(ready.splice(0));
  yield* linesOf([...comments].map(([at, note]) => `${at} ${note}\n`));
}

export async function* xlsxText(archive: Archive): AsyncGenerator<string> {
  const parts = new WorkbookParts(archive);
  const path = targetOf(await parts.linksOf(""), "officeDocument") ?? "xl/workbook.xml";
  const links = await parts.linksOf(path);
  const sheets: { name: string; isHidden: boolean; id: string | undefined }[] = [];
  let isFrom1904 = false;
  await parts.read(path, {
    open(name, attribute) {
      if (name === "workbookPr") isFrom1904 ||= /^(1|true)$/.test(attribute("date1904") ?? "");
      if (name !== "sheet") return;
      sheets.push({
        name: attribute("name") ?? "",
        isHidden: /hidden/i.test(attribute("state") ?? ""),
        id: attribute("id"),
      });
    },
  });
  if (!sheets.length) throw damaged();
  if (sheets.length > MAX_PARTS) throw tooComplex();
  const strings = await parts.strings(targetOf(links, "sharedStrings"));
  const patterns = await parts.formats(targetOf(links, "styles"));
  const byPattern = new Map(
    [...new Set(patterns)].slice(0, MAX_FORMATS).map((pattern) => [pattern, showing(pattern, isFrom1904)]),
  );
  const workbook = { parts, strings, shows: patterns.map((pattern) => byPattern.get(pattern) ?? exact) };
  const targets = new Map(links.map(({ id, target }) => [id, target]));

  yield outline(sheets.map(({ name }) => name));
  for (const { name, isHidden, id = "" } of sheets) {
    yield heading(name, isHidden);
    const target = targets.get(id);
    if (target) yield* sheetText(archive, workbook, target);
  }
}
