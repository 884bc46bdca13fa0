import type { Excerpt } from "../contract.ts";
import type { Converter, DocumentType } from "../convert/contract.ts";
import { createQueue } from "../queue.ts";
import { asRefusal, hasPassword, unsupported } from "../refusals.ts";
import { tidied } from "../text.ts";
import { Archive } from "./archive.ts";
import { odsText } from "./ods.ts";
import { slimmed } from "./slim.ts";
import { xlsxText } from "./xlsx.ts";
import { walkAll } from "./xml.ts";

const OPEN_TYPES: Record<string, DocumentType | "ods"> = {
  text: "odt",
  spreadsheet: "ods",
  presentation: "odp",
  graphics: "odg",
};
const PICTURE = /^(\w+\/media|media|Pictures)\//i;
const CHART = /\/charts\/chart(Ex)?\d*\.xml$|^Object \d+\/content\.xml$/i;
const EMBEDDED = /\/embeddings\/(?!Microsoft_Excel)|\/afchunk/i;

const inTurn = createQueue();

/** By its parts, as its name and its declared type may both be wrong. */
async function typeOf(archive: Archive): Promise<DocumentType | "xlsx" | "ods" | undefined> {
  if (archive.paths(/^word\/document\d*\.xml$/i).length) return "docx";
  if (archive.sizeOf("ppt/presentation.xml")) return "pptx";
  if (archive.paths(/^xl\/[^/]+\.xml$|^workbook\.xml$/i).length) return "xlsx";
  if (!archive.sizeOf("META-INF/manifest.xml")) return undefined;
  let type = "";
  await walkAll(archive, "META-INF/manifest.xml", {
    open(name, attribute) {
      if (name === "encryption-data") throw hasPassword();
      if (attribute("full-path") === "/") type = attribute("media-type") ?? "";
    },
  });
  return OPEN_TYPES[/opendocument\.([a-z]+)/.exec(type)?.[1] ?? ""];
}

/** What a person would see in the file, and its text does not hold. */
function lossOf(archive: Archive, chartsRead: number): string | undefined {
  const counts = {
    picture: archive.paths(PICTURE).length,
    chart: archive.paths(CHART).length - chartsRead,
    "embedded file": archive.paths(EMBEDDED).length,
  };
  const lost = Object.entries(counts).flatMap(([what, count]) =>
    count > 0 ? [count === 1 ? what : `${count} ${what}s`] : [],
  );
  return lost.length ? `was read without its ${lost.join(" and its ")}` : undefined;
}

/** A Word, Excel or PowerPoint file, or one of their OpenDocument kin. */
export function readOffice(
  bytes: Uint8Array,
  name: string,
  excerpt: Excerpt,
  converter: Converter,
  outer: AbortSignal,
) {
  return inTurn(outer, async (signal) => {
    try {
      const archive = await Archive.open(bytes, signal);
      const type = await typeOf(archive);
      if (!type) throw unsupported("application/zip", name);
      if (type === "xlsx" || type === "ods") {
        const pieces = type === "xlsx" ? xlsxText(archive) : odsText(archive);
        return { text: await excerpt.from(tidied(pieces, signal)), loss: lossOf(archive, 0) };
      }
      const slim = await slimmed(archive, converter.maxElements);
      const { text, charts, isWhole } = await converter.run("document", { bytes: slim, type }, signal);
      const loss = isWhole ? lossOf(archive, charts) : "has parts that could not be read";
      return { text: await excerpt.from(tidied([text], signal)), loss };
    } catch (error) {
      signal.throwIfAborted();
      throw asRefusal(error);
    }
  });
}
