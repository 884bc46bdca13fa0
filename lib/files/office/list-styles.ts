import type { Archive } from "./archive.ts";
import { walkAll } from "./xml.ts";

const STYLES = "word/styles.xml";
/** Word's own limit is a little over 4,000 styles. */
const MAX_STYLES = 5000;

/** The numbering of each of Word's list styles, such as List Number, as the XML that a paragraph would have for it. */
export async function listStyles(archive: Archive): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  if (!archive.sizeOf(STYLES)) return found;
  let style = { id: "", list: 0, level: 0, isHeading: false };
  await walkAll(archive, STYLES, {
    open(name, attribute) {
      if (name === "style") style = { id: attribute("styleId") ?? "", list: 0, level: 0, isHeading: false };
      else if (name === "numId") style.list = Number(attribute("val"));
      else if (name === "ilvl") style.level = Number(attribute("val"));
      else if (name === "outlineLvl") style.isHeading = true;
    },
    close(name) {
      const { id, list, level, isHeading } = style;
      if (name === "style" && list && !isHeading && found.size < MAX_STYLES)
        found.set(id, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`);
    },
  });
  return found;
}
