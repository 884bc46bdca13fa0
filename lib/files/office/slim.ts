import { HELD_BYTES } from "../limits.ts";
import { tooComplex } from "../refusals.ts";
import { type Archive, pack } from "./archive.ts";
import { listStyles } from "./list-styles.ts";
import { parse } from "./xml.ts";

const names = (prefix: string, list: string) => list.split(" ").map((name) => `${prefix}:${name}`);

/** Elements that only say how something looks. They are most of a document. */
const LOOKS = new Set([
  ...names("w", "rFonts sz szCs b bCs i iCs u color lang noProof proofErr spacing kern jc ind tabs shd pBdr keepNext"),
  ...names("w", "keepLines widowControl contextualSpacing snapToGrid autoSpaceDE autoSpaceDN adjustRightInd cnfStyle"),
  ...names("w", "tcW tcBorders tcMar vAlign trHeight tblPrEx tblBorders tblStylePr latentStyles lastRenderedPageBreak"),
  ...names("w", "bookmarkStart bookmarkEnd"),
  ...names("a", "extLst ln lnL lnR lnT lnB lnTlToBr lnBlToTr solidFill gradFill noFill effectLst custGeom prstGeom"),
  ...names("a", "latin ea cs sym endParaRPr lnSpc spcBef spcAft bodyPr"),
  ...names("p", "timing style transition"),
  ...names("style", "graphic-properties table-cell-properties paragraph-properties"),
  ...["office:font-face-decls", "office:binary-data", "draw:enhanced-geometry", "text:soft-page-break"],
]);
const EDITING_MARK = /^w:rsid|^w14:(para|text)Id$/;
const WITH_TEXT = /\.(xml|rels)$|^mimetype$/i;
const WITHOUT_TEXT =
  /\/(theme|slideLayouts|slideMasters|glossary)\/|^(customXml|docProps)\/|(settings|fontTable)\.xml$/i;

/**
 * The document without its pictures and its looks. The library builds a tree of all that it is given, at nearly 2 kB
 * for each element, so this makes room for several times the text.
 */
export async function slimmed(archive: Archive, maxElements: number): Promise<Uint8Array> {
  const parts = new Map<string, string>();
  const numberings = await listStyles(archive);
  let [elements, chars] = [0, 0];
  for (const path of archive.paths(WITH_TEXT).filter((each) => !WITHOUT_TEXT.test(each))) {
    if (path === "mimetype" || !archive.sizeOf(path)) continue;
    const kept: string[] = [];
    let skipped = 0;
    let numbering: string | undefined;
    function keep(xml: string): void {
      chars += xml.length;
      if (elements > maxElements || chars > HELD_BYTES / 4) throw tooComplex();
      kept.push(xml);
    }
    const parsing = parse(archive, path, {
      open(name, attributes) {
        if (skipped || LOOKS.has(name)) return void skipped++;
        if (name === "w:pStyle") numbering = numberings.get(attributes()["w:val"] ?? "");
        else if (name === "w:pPr" || name === "w:numPr") numbering = undefined;
        const listed = Object.entries(attributes())
          .filter(([key]) => !EDITING_MARK.test(key))
          .map(([key, value]) => ` ${key}="${value.replaceAll('"', "&quot;")}"`);
        elements++;
        keep(`<${name}${listed.join("")}>`);
      },
      close(name) {
        // The library sees a list only where the paragraph itself names one, and not its style.
        if (!skipped && name === "w:pPr" && numbering) {
          elements += 3;
          keep(numbering);
          numbering = undefined;
        }
        if (skipped) skipped--;
        else if (/^w:\w+Pr$/.test(name) && kept.at(-1) === `<${name}>`) {
          chars -= (kept.pop() as string).length;
          elements--;
        } else keep(`</${name}>`);
      },
      text(text) {
        if (!skipped) keep(text);
      },
    });
    for await (const _ of parsing);
    parts.set(path, kept.join(""));
  }
  return pack(parts, archive.signal);
}
