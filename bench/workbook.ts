// A workbook is searched for its last row, which reads all of it.
import assert from "node:assert/strict";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { processConverter } from "../lib/files/convert/process.ts";
import { readOffice } from "../lib/files/office/index.ts";
import { search } from "../lib/files/text.ts";
import { type Figures, medians, printTable } from "./measure.ts";

const USUAL_ROWS = 10_000;
/** Ten times the rows may cost this many times as much, which leaves room for noise. */
const MOST_GROWTH = 13;

const link = (type: string, target: string) => `<Relationship Id="${type}" Type="/${type}" Target="${target}"/>`;

/** Eight columns, with a date and a name of its own in each row. */
async function workbookOf(count: number): Promise<Uint8Array> {
  const each = (write: (row: number) => string) => Array.from({ length: count }, (_, row) => write(row)).join("");
  const rowOf = (row: number) => {
    const numbers = [..."CDEFGH"].map((column, at) => `<c r="${column}${row + 1}"><v>${(row * (at + 7)) / 4}</v></c>`);
    const date = `<c r="B${row + 1}" s="1"><v>${45_000 + (row % 700)}</v></c>`;
    return `<row r="${row + 1}"><c r="A${row + 1}" t="s"><v>${row}</v></c>${date}${numbers.join("")}</row>`;
  };
  const links = link("worksheet", "sheet.xml") + link("sharedStrings", "strings.xml") + link("styles", "styles.xml");
  const parts = {
    "workbook.xml": '<workbook><sheets><sheet name="Orders" r:id="worksheet"/></sheets></workbook>',
    "_rels/workbook.xml.rels": `<Relationships>${links}</Relationships>`,
    "styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    "strings.xml": `<sst>${each((row) => `<si><t>Customer ${row + 1}.</t></si>`)}</sst>`,
    "sheet.xml": `<worksheet><sheetData>${each(rowOf)}</sheetData></worksheet>`,
  };
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useCompressionStream: true });
  for (const [path, xml] of Object.entries(parts)) await writer.add(`xl/${path}`, new TextReader(xml));
  return writer.close();
}

function liveMb(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

async function measure(rows: number, bytes: Uint8Array): Promise<Figures> {
  async function read(): Promise<void> {
    const excerpt = search(`Customer ${rows}.`, 0, 1000);
    const { text } = await readOffice(bytes, "a.xlsx", excerpt, processConverter, new AbortController().signal);
    assert.match(text, new RegExp(`: ${rows},Customer ${rows}\\.,\\d{4}-\\d\\d-\\d\\d,`));
  }
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const before = process.cpuUsage();
  delay.enable();
  await read();
  delay.disable();
  const { user, system } = process.cpuUsage(before);

  // Apart from the timed reading, as each sample forces a collection.
  const idle = liveMb();
  let peak = idle;
  const sampling = setInterval(() => {
    peak = Math.max(peak, liveMb());
  }, 50);
  await read().finally(() => clearInterval(sampling));
  return {
    "file kB": bytes.length / 1000,
    "CPU ms": (user + system) / 1000,
    "longest pause ms": delay.max / 1e6,
    "live MB": peak - idle,
  };
}

export async function workbooks(): Promise<void> {
  const cases = [USUAL_ROWS, 10 * USUAL_ROWS].map(async (rows) => {
    const bytes = await workbookOf(rows);
    return [`${rows.toLocaleString("en")} rows`, () => measure(rows, bytes)] as const;
  });
  const figures = await medians(3, Object.fromEntries(await Promise.all(cases)));
  printTable("A workbook read to its end, median of 3", figures);
  const [usual, large] = Object.values(figures);
  for (const name of ["CPU ms", "live MB"])
    assert(Number(large?.[name]) <= MOST_GROWTH * Number(usual?.[name]), `${name} grows faster than the workbook.`);
}
