import sharp from "sharp";
import { expect, test } from "vitest";
import { isolateConverter } from "../../lib/files/convert/isolate.ts";
import { BIRD_TABLE, docx, HEIC, odp, ods, odt, paragraph, pdf, photo, picture, pptx, xlsx, zip } from "./samples.ts";
import { bytesOf, file, MB, png, stage } from "./support.ts";

/** As on Workers, which spares most of these tests a process each. */
const inProcess = { converter: async () => isolateConverter(undefined) };
const read = async (name, content, services = inProcess) =>
  (await stage(services)).read(file(name, undefined, await content));
const COMMENT = "[comment by Reviewer: Too high?]";

test.for([
  ["a.docx", docx, ["# Survey", "Costs & counts: ~~90~~120", "[footnote: Estimated]", COMMENT, BIRD_TABLE]],
  [
    "a.pptx",
    pptx,
    ["--- Slide 1 ---\nSurvey", "[speaker notes: Speak slowly]", COMMENT, "--- Slide 2 ---", BIRD_TABLE],
  ],
  ["a.odt", odt, ["# Survey", "120", COMMENT, BIRD_TABLE]],
  ["a.odp", odp, ["Survey", BIRD_TABLE, "[speaker notes: Speak slowly]"]],
  ["a.rtf", () => "{\\rtf1\\ansi Caf\\'e9 {\\b open}\\par}", ["Café open"]],
  ["misnamed.doc", docx, ["# Survey"]],
])("%s keeps its tables, comments and notes, in order", async ([name, make, parts]) => {
  const { text, loss } = await read(name, make());
  let from = 0;
  for (const part of parts) {
    expect(text.slice(from)).toContain(part);
    from = text.indexOf(part, from);
  }
  expect([text.includes("gone"), loss]).toEqual([false, undefined]);
});

test("a list that is numbered by its style keeps its numbers, and a numbered heading stays one", async () => {
  const part = (name, xml) =>
    `<w:${name} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${xml}</w:${name}>`;
  const style = (id, more = "") =>
    `<w:style w:styleId="${id}"><w:pPr><w:numPr><w:numId w:val="5"/></w:numPr>${more}</w:pPr></w:style>`;
  const styled = (id, text) => `<w:p><w:pPr><w:pStyle w:val="${id}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const content = docx(styled("Heading1", "Steps") + styled("ListNumber", "Drain") + styled("ListNumber", "Restart"), {
    "word/styles.xml": part("styles", style("ListNumber") + style("Heading1", '<w:outlineLvl w:val="0"/>')),
    "word/numbering.xml": part(
      "numbering",
      '<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum><w:num w:numId="5"><w:abstractNumId w:val="1"/></w:num>',
    ),
  });
  expect((await read("a.docx", content)).text).toBe("# Steps\n\n1. Drain\n2. Restart");
});

const linesOf = async (...given) => (await read(...given)).text.split("\n").slice(2);

test("a workbook keeps its sheets, places, dates, units and comments", async () => {
  expect(await linesOf("a.xlsx", xlsx())).toEqual([
    "## Sheet: Q1 & Q2",
    '1,東京,,"Say ""hi"", twice"',
    '3,2024-03-01,2024-03-01 18:00:00,13% (0.125),"$1,234.50",01234,1234567.891,36:00:00',
    "4 (hidden),TRUE,0.3,=SUM(A1:A3),#DIV/0!",
    "",
    "## Sheet: Rates (hidden)",
    `1,VAT ${COMMENT}`,
    "A1 links to https://example.com/vat",
    `B9 ${COMMENT}`,
    "",
  ]);
  expect(await linesOf("a.ods", ods())).toEqual([
    "## Sheet: Sales",
    `3,2024-03-01,,,1234.5,12.5% ${COMMENT}`,
    "4,a  b,a  b",
    "5,a  b,a  b",
    "",
  ]);
});

test("a workbook may count its days from 1904", async () => {
  const [, row] = await linesOf("a.xlsx", xlsx('<row><c s="1"><v>43890</v></c></row>', { settings: 'date1904="1"' }));
  expect(row).toBe("1,2024-03-01");
});

test("a format that makes no sense costs only its looks", async () => {
  expect((await linesOf("a.xlsx", xlsx('<row><c s="8"><v>7</v></c></row>')))[1]).toBe("1,7");
});

test("what the text lacks is named", async () => {
  const more = { "word/media/1.png": png(), "word/media/2.png": png(), "word/charts/chart1.xml": "<chart/>" };
  expect((await read("a.docx", docx(undefined, more))).loss).toBe("was read without its 2 pictures and its chart");
});

/** Rewrites what the archive's directory says that its first part unpacks to. */
async function declaring(size, archive) {
  const bytes = Buffer.from(await archive);
  bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02", 0, "latin1") + 24);
  return bytes;
}

const OLD_OFFICE = bytesOf("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
const wide = (cell) => `<row>${cell.repeat(100)}</row>`;

test.for([
  ["unpacks to more than 256 MB", "a.docx", () => declaring(300 * MB, docx())],
  ["damaged", "a.docx", () => declaring(100, docx(paragraph("word").repeat(1000)))],
  ["damaged", "a.xlsx", async () => (await xlsx()).subarray(0, 900)],
  ["damaged", "a.xlsx", () => xlsx("<row><c></row>")],
  ["damaged", "a.pdf", () => "%PDF-1.7\nnothing", []],
  ["too long or too complex", "a.docx", () => docx("<w:p/>".repeat(30_000))],
  ["too long or too complex", "a.xlsx", () => xlsx("<a>".repeat(1000))],
  [
    "too long or too complex",
    "a.xlsx",
    () => xlsx(wide('<c t="s"><v>2</v></c>'), { strings: `<si><t>${"x".repeat(30_000)}</t></si>` }),
  ],
  ["too long or too complex", "a.xlsx", () => xlsx(`<row><c><is>${"<t>0123456789</t>".repeat(101_000)}`)],
  ["locked with a password", "a.xlsx", () => OLD_OFFICE],
  ["locked with a password", "a.odt", () => odt("<manifest:encryption-data/>")],
  ["old Office format", "a.xls", () => OLD_OFFICE],
  ["an archive", "a", () => zip({ "a.txt": "a" })],
  ["Apple's own format", "a.numbers", () => zip({ "Index/Document.iwa": "a" })],
  ["no text was found", "a.pdf", () => pdf(""), []],
])("refused with advice: %s (%#)", async ([why, name, make, inlineMedia]) => {
  const reading = await read(name, make(), { ...inProcess, inlineMedia });
  expect(reading).toMatchObject({ kind: "unread", why: expect.stringContaining(why), advice: expect.any(String) });
});

test("a few bytes that stand for a billion cells are read only as far as the prompt goes", async () => {
  const cells = '<table:table-cell table:number-columns-repeated="16384"><text:p>x</text:p></table:table-cell>';
  const reading = await read(
    "a.ods",
    ods(`<table:table-row table:number-rows-repeated="1000000">${cells}</table:table-row>`),
  );
  expect(reading.isCut).toBe(true);
});

test("a process of its own reads a document and a PDF, and passes on a refusal", async () => {
  const { prepare } = await stage({ inlineMedia: [] });
  const { attachments } = await prepare([
    file("a.docx", undefined, await docx()),
    file("a.pdf", "application/pdf", pdf("First", "", "Third")),
    file("b.pdf", "application/pdf", pdf("")),
  ]);
  expect(attachments.map(({ reading }) => reading.advice ?? reading.text)).toEqual([
    expect.stringContaining(BIRD_TABLE),
    "--- Page 1 of 3 ---\nFirst\n\n--- Page 2 of 3 ---\n[no text]\n\n--- Page 3 of 3 ---\nThird",
    "If it is a scan, send its pages as images.",
  ]);
});

test("a phone's photo, a GIF and a HEIC become upright JPEGs", async () => {
  const { files, attachments } = await (await stage()).prepare([
    file("a.jpg", "image/jpeg", await photo()),
    file("a.gif", "image/gif", await picture(30, 20).gif().toBuffer()),
    file("a.heic", "image/heif", HEIC),
  ]);
  expect(await Promise.all(files.map(({ data }) => sharp(data.data).metadata()))).toMatchObject([
    { format: "jpeg", width: 1500, height: 2000 },
    { format: "jpeg", width: 30, height: 20 },
    { format: "jpeg", width: 64, height: 48 },
  ]);
  expect(attachments.map(({ reading }) => reading.loss)).toEqual([
    undefined,
    "was seen as one still picture",
    undefined,
  ]);
});

test("the platform's copy stands in for a picture, now and later, with no download", async () => {
  const { prepare, downloaded } = await stage();
  const preview = async () => new Response(png(300));
  const photos = [
    file("a.heic", "image/heic", "", { size: MB }),
    file("b.jpg", "image/jpeg", "", { size: 9 * MB }),
    ...["c", "d"].map((name) => file(name, "image/jpeg", "", { size: 3 * MB })),
  ];
  expect((await prepare(photos, { preview })).files).toHaveLength(4);
  expect((await prepare([], { earlier: photos, preview })).files).toHaveLength(4);
  expect(downloaded).toEqual([]);
});

test("a Slack canvas, which comes as a web page, is text", async () => {
  const page = () => new Response("<h1>Plan</h1>", { headers: { "content-type": "text/html" } });
  expect(await (await stage()).read(file("Plan", "application/vnd.slack-docs", page))).toMatchObject({
    text: "<h1>Plan</h1>",
  });
});
