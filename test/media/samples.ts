// Small files of each format, with what a reader most easily loses.
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import sharp from "sharp";

export async function zip(parts, options = {}) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), {
    useWebWorkers: false,
    useCompressionStream: true,
    ...options,
  });
  for (const [path, content] of Object.entries(parts))
    await writer.add(path, new Uint8ArrayReader(new Uint8Array(Buffer.from(content))));
  return writer.close();
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const OFFICE = [
  `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:p="${SCHEMAS}/presentationml/2006/main"`,
  `xmlns:a="${SCHEMAS}/drawingml/2006/main" xmlns:r="${SCHEMAS}/officeDocument/2006/relationships"`,
].join(" ");
const OPEN = ["office", "text", "table", "draw", "presentation"]
  .map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name === "draw" ? "drawing" : name}:1.0"`)
  .concat('xmlns:dc="http://purl.org/dc/elements/1.1/"')
  .join(" ");

const root = (name, inside) => `<?xml version="1.0" encoding="UTF-8"?><${name} ${OFFICE}>${inside}</${name}>`;
const each = (items, write) => items.map(write).join("");

const links = (...targets) =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each(
    targets,
    ([type, target], at) =>
      `<Relationship Id="rId${at + 1}" Type="${SCHEMAS}/officeDocument/2006/relationships/${type}" Target="${target}"${type === "hyperlink" ? ' TargetMode="External"' : ""}/>`,
  )}</Relationships>`;

const run = (text, looks = "") =>
  `<w:r><w:rPr><w:sz w:val="22"/>${looks}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (text) => `<w:p>${run(text)}</w:p>`;
const wordRow = (cells) => `<w:tr>${each(cells, (cell) => `<w:tc>${paragraph(cell)}</w:tc>`)}</w:tr>`;

const BIRDS = [
  ["Bird", "May", "June"],
  ["Heron", "", "41"],
  ["Ibis", "73", ""],
];
export const BIRD_TABLE = "| Bird | May | June |\n| --- | --- | --- |\n| Heron |  | 41 |\n| Ibis | 73 |  |";

const REPORT = [
  `<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${run("Survey")}</w:p>`,
  `<w:p>${run("Costs &amp; counts: ")}${run("90", "<w:strike/>")}<w:del><w:r><w:delText>gone</w:delText></w:r></w:del>`,
  `<w:ins>${run("120")}</w:ins><w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:commentReference w:id="0"/></w:r></w:p>`,
  `<w:tbl>${each(BIRDS, wordRow)}</w:tbl>`,
].join("");

export const docx = (body = REPORT, more = {}) =>
  zip({
    "word/document.xml": root("w:document", `<w:body>${body}</w:body>`),
    "word/footnotes.xml": root("w:footnotes", `<w:footnote w:id="2">${paragraph("Estimated")}</w:footnote>`),
    "word/comments.xml": root(
      "w:comments",
      `<w:comment w:id="0" w:author="Reviewer">${paragraph("Too high?")}</w:comment>`,
    ),
    ...more,
  });

const lines = (text) => `<a:bodyPr/><a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
const slide = (name, shapes) => root(name, `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`);
const shape = (text) => `<p:sp><p:txBody>${lines(text)}</p:txBody></p:sp>`;
const slideRow = (cells) => `<a:tr>${each(cells, (cell) => `<a:tc><a:txBody>${lines(cell)}</a:txBody></a:tc>`)}</a:tr>`;

export const pptx = () =>
  zip({
    "ppt/presentation.xml": root(
      "p:presentation",
      '<p:sldIdLst><p:sldId id="1" r:id="rId2"/><p:sldId id="2" r:id="rId1"/></p:sldIdLst>',
    ),
    "ppt/_rels/presentation.xml.rels": links(["slide", "slides/slide1.xml"], ["slide", "slides/slide2.xml"]),
    "ppt/slides/slide1.xml": slide(
      "p:sld",
      `<p:graphicFrame><a:graphic><a:graphicData uri="${SCHEMAS}/drawingml/2006/table"><a:tbl>${each(BIRDS, slideRow)}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>`,
    ),
    "ppt/slides/slide2.xml": slide("p:sld", shape("Survey")),
    "ppt/slides/_rels/slide2.xml.rels": links(
      ["notesSlide", "../notesSlides/notesSlide1.xml"],
      ["comments", "../comments/comment1.xml"],
    ),
    "ppt/notesSlides/notesSlide1.xml": slide("p:notes", shape("Speak slowly")),
    "ppt/commentAuthors.xml": root("p:cmAuthorLst", '<p:cmAuthor id="0" name="Reviewer"/>'),
    "ppt/comments/comment1.xml": root("p:cmLst", '<p:cm authorId="0" idx="1"><p:text>Too high?</p:text></p:cm>'),
  });

const FORMATS = ["dd/mm/yy\\ hh:mm", "&quot;$&quot;#,##0.00", "00000", "#,##0", "[h]:mm", "0;0;0;0;0;[yy"];
/** Styles 1 and 2 are Excel's own date and percentage. `FORMATS` follow. */
const STYLES = `<numFmts>${each(FORMATS, (code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>`)}</numFmts><cellXfs>${each(
  [0, 14, 9, ...FORMATS.map((_, at) => 164 + at)],
  (id) => `<xf numFmtId="${id}"/>`,
)}</cellXfs>`;

const SALES = `<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>
<row r="3"><c r="A3" s="1"><v>45352</v></c><c r="B3" s="3"><v>45352.75</v></c><c r="C3" s="2"><v>0.125</v></c>
<c r="D3" s="4"><v>1234.5</v></c><c r="E3" s="5"><v>1234</v></c><c r="F3" s="6"><v>1234567.891</v></c><c r="G3" s="7"><v>1.5</v></c></row>
<row r="4" hidden="1"><c t="b"><v>1</v></c><c><f>0.1+0.2</f><v>0.30000000000000004</v></c><c><f>SUM(A1:A3)</f></c><c t="e"><v>#DIV/0!</v></c></row>`;

export const xlsx = (rows = SALES, { settings = "", strings = "" } = {}) =>
  zip({
    "_rels/.rels": links(["officeDocument", "xl/workbook.xml"]),
    "xl/workbook.xml": root(
      "workbook",
      `<workbookPr ${settings}/><sheets><sheet name="Q1 &amp; Q2" r:id="rId1"/><sheet name="Rates" state="hidden" r:id="rId2"/></sheets>`,
    ),
    "xl/_rels/workbook.xml.rels": links(
      ["worksheet", "worksheets/sheet2.xml"],
      ["worksheet", "/xl/worksheets/sheet1.xml"],
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ),
    "xl/styles.xml": root("styleSheet", STYLES),
    "xl/sharedStrings.xml": root(
      "sst",
      `<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si><r><t>Say "hi",</t></r><r><t xml:space="preserve"> twice</t></r></si>${strings}`,
    ),
    "xl/worksheets/sheet2.xml": root("worksheet", `<sheetData>${rows}</sheetData>`),
    "xl/worksheets/sheet1.xml": root(
      "worksheet",
      '<sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>VAT</t></is></c></row></sheetData><hyperlinks><hyperlink ref="A1" r:id="rId2"/></hyperlinks>',
    ),
    "xl/worksheets/_rels/sheet1.xml.rels": links(
      ["comments", "../comments1.xml"],
      ["hyperlink", "https://example.com/vat"],
    ),
    "xl/comments1.xml": root(
      "comments",
      `<authors><author>Reviewer</author></authors>${each(["A1", "B9"], (ref) => `<comment ref="${ref}" authorId="0"><text><t>Too high?</t></text></comment>`)}`,
    ),
  });

const NOTE = "<office:annotation><dc:creator>Reviewer</dc:creator><text:p>Too high?</text:p></office:annotation>";
const openRow = (cells) =>
  `<table:table-row>${each(cells, (cell) => `<table:table-cell><text:p>${cell}</text:p></table:table-cell>`)}</table:table-row>`;
const OPEN_TABLE = `<table:table>${each(BIRDS, openRow)}</table:table>`;
const frame = (inside) => `<draw:frame>${inside}</draw:frame>`;
const textBox = (text) => frame(`<draw:text-box><text:p>${text}</text:p></draw:text-box>`);

const openDocument = (kind, body, entry = "") =>
  zip({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    "META-INF/manifest.xml":
      `<manifest:manifest><manifest:file-entry manifest:full-path="/" manifest:media-type="application/vnd.oasis.opendocument.${kind}"/>${entry}</manifest:manifest>`.replace(
        ">",
        ' xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">',
      ),
    "content.xml": `<office:document-content ${OPEN}><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
  });

export const odt = (entry) =>
  openDocument("text", `<text:h text:outline-level="1">Survey</text:h><text:p>120${NOTE}</text:p>${OPEN_TABLE}`, entry);

export const odp = () =>
  openDocument(
    "presentation",
    `<draw:page>${textBox("Survey")}${frame(OPEN_TABLE)}<presentation:notes>${textBox("Speak slowly")}</presentation:notes></draw:page>`,
  );

const OPEN_SALES = `<table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="1024"/></table:table-row>
<table:table-row><table:table-cell office:date-value="2024-03-01"><text:p>01.03.24</text:p></table:table-cell>
<table:table-cell table:number-columns-repeated="2"/><table:table-cell office:value="1234.5"><text:p>1.234,50</text:p></table:table-cell>
<table:table-cell office:value="0.125">${NOTE}<text:p>12.5%</text:p></table:table-cell></table:table-row>
<table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="2"><text:p>a<text:s text:c="2"/>b</text:p></table:table-cell></table:table-row>
<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="1024"/></table:table-row>`;

export const ods = (rows = OPEN_SALES) =>
  openDocument("spreadsheet", `<table:table table:name="Sales">${rows}</table:table>`);

/** A page for each text. An empty one stands for a scan. */
export function pdf(...pages) {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${each(pages, (_, at) => `${3 + 2 * at} 0 R `)}]>>`,
    ...pages.flatMap((text, at) => {
      const content = text && `BT /F 12 Tf 20 700 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]${font}/Contents ${4 + 2 * at} 0 R>>`,
        `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  return Buffer.from(
    `%PDF-1.4\n${each(objects, (object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`)}trailer\n<</Root 1 0 R>>\n%%EOF`,
  );
}

export const picture = (width, height) => sharp({ create: { width, height, channels: 3, background: "teal" } });

/** 6 MB, and lying on its side with a tag that says so, as a phone saves it. */
export async function photo() {
  const jpeg = await picture(4000, 3000).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  return Buffer.concat([jpeg], 6_000_000);
}

/** 64 by 48 pixels of one colour. */
export const HEIC = Buffer.from(
  "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaptZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAAA5waXRtAAAAAAACAAAAEGlkYXQAAAAAAEAAMAAAADhpbG9jAQAAAERAAAIAAQAAAAAAAAHOAAEAAAAAAAAAGQACAAEAAAAAAAAAAQAAAAAAAAAIAAAAOGlpbmYAAAAAAAIAAAAVaW5mZQIAAAEAAQAAaHZjMQAAAAAVaW5mZQIAAAAAAgAAZ3JpZAAAAADVaXBycAAAALNpcGNvAAAAc2h2Y0MBA3AAAAAAAAAAAAAe8AD8/fj4AAAPAyAAAQAYQAEMAf//A3AAAAMAkAAAAwAAAwAeugJAIQABACdCAQEDcAAAAwCQAAADAAADAB6gIIEFlurkprmwIAAAAwAgAAADACEiAAEABkQBwXPAiQAAABRpc3BlAAAAAAAAAEAAAABAAAAAFGlzcGUAAAAAAAAAQAAAADAAAAAQcGl4aQAAAAADCAgIAAAAGmlwbWEAAAAAAAAAAgABAoECAAICA4QAAAAaaXJlZgAAAAAAAAAOZGltZwACAAEAAQAAACFtZGF0AAAAFSgBrwSY+TkxsS/pkmu9/l9cFJ4VwA==",
  "base64",
);
