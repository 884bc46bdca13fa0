// The parts of an Excel workbook that its cells refer to.
import { HELD_BYTES } from "../limits.ts";
import { unpacksPast } from "../refusals.ts";
import type { Archive } from "./archive.ts";
import { comment } from "./sheet-text.ts";
import { type Listener, walkAll } from "./xml.ts";

/** Built-in formats have only a number. Those that show a plain number are left out. */
function builtInFormat(id: number): string | undefined {
  if (id === 9 || id === 10) return id === 9 ? "0%" : "0.00%";
  if (id === 46) return "[h]:mm:ss";
  if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return "h:mm:ss";
  const isDate = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
  return isDate ? "yyyy-mm-dd" : undefined;
}

/** Excel spells out the characters that XML cannot hold. */
export const unescaped = (text: string): string =>
  text.includes("_x") ? text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number(`0x${code}`))) : text;

/** `rPh` holds the pronunciation of Japanese text. */
export const isCellText = (inside: string[]): boolean => inside.at(-1) === "t" && inside.at(-2) !== "rPh";

export interface Link {
  id: string;
  type: string;
  /** A part's path, or an address outside the file. */
  target: string;
}

export class WorkbookParts {
  readonly #archive: Archive;
  #room = HELD_BYTES;

  constructor(archive: Archive) {
    this.#archive = archive;
  }

  /** Reads a part whose content stays in memory. A missing one counts as empty. */
  async read(path: string | undefined, listener: Listener): Promise<void> {
    const size = path && this.#archive.sizeOf(path);
    if (!size) return;
    this.#room -= size;
    if (this.#room < 0) throw unpacksPast(HELD_BYTES);
    await walkAll(this.#archive, path, listener);
  }

  async linksOf(path: string): Promise<Link[]> {
    const links: Link[] = [];
    const nameAt = path.lastIndexOf("/") + 1;
    await this.read(`${path.slice(0, nameAt)}_rels/${path.slice(nameAt)}.rels`, {
      open(name, attribute) {
        if (name !== "Relationship") return;
        const given = attribute("Target") ?? "";
        const isPart = attribute("TargetMode") !== "External";
        const target = isPart ? decodeURI(new URL(given, `file:///${path}`).pathname.slice(1)) : given;
        links.push({ id: attribute("Id") ?? "", type: attribute("Type")?.split("/").at(-1) ?? "", target });
      },
    });
    return links;
  }

  async strings(path: string | undefined): Promise<string[]> {
    const strings: string[] = [];
    let text = "";
    await this.read(path, {
      text(more, inside) {
        if (isCellText(inside)) text += more;
      },
      close(name) {
        if (name !== "si") return;
        strings.push(unescaped(text));
        text = "";
      },
    });
    return strings;
  }

  /** The number format of each style. */
  async formats(path: string | undefined): Promise<(string | undefined)[]> {
    const own = new Map<number, string | undefined>();
    const ids: number[] = [];
    await this.read(path, {
      open(name, attribute, inside) {
        const list = inside.at(-1);
        if (name === "numFmt" && list === "numFmts") own.set(Number(attribute("numFmtId")), attribute("formatCode"));
        if (name === "xf" && list === "cellXfs") ids.push(Number(attribute("numFmtId")));
      },
    });
    return ids.map((id) => own.get(id) ?? builtInFormat(id));
  }

  /** By cell. Excel repeats each threaded comment, with its replies, as a note in this part. */
  async comments(path: string | undefined): Promise<Map<string, string>> {
    const comments = new Map<string, string>();
    const authors: string[] = [];
    let [cell, author, text] = ["", "", ""];
    await this.read(path, {
      open(name, attribute) {
        if (name === "author") authors.push("");
        if (name === "comment") [cell, author, text] = [attribute("ref") ?? "", attribute("authorId") ?? "", ""];
      },
      text(more, inside) {
        if (inside.at(-1) === "author") authors[authors.length - 1] += more;
        else if (isCellText(inside)) text += more;
      },
      close(name) {
        if (name !== "comment") return;
        const by = authors[Number(author)];
        // The copy of a thread opens with a notice for older versions of Excel, which ends in a link.
        const isThread = by?.startsWith("tc=");
        const words = unescaped(isThread ? text.replace(/^.*?linkid=\d+/s, "") : text);
        comments.set(cell, comment(isThread ? undefined : by, words));
      },
    });
    return comments;
  }

  async textBoxes(path: string | undefined): Promise<string> {
    let [boxes, text] = ["", ""];
    await this.read(path, {
      text(more, inside) {
        if (inside.at(-1) === "t" && !inside.includes("Fallback")) text += more;
      },
      close(name) {
        if (name === "p") text += " ";
        if (name !== "txBody") return;
        if (text.trim()) boxes += `[text box: ${text.trim()}]\n`;
        text = "";
      },
    });
    return boxes;
  }
}
