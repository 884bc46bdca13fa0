import { type Fence, fenceAfter } from "../../support/fences.ts";
import { characterStart, clip } from "../../support/text.ts";

const MAX_SECTION_CHARS = 2000;

export interface Section {
  path: string;
  /** With those above it, as in "Leave > Sick days". */
  heading: string;
  text: string;
  /** The `url` in its document's front matter. */
  url: string | undefined;
  /** The id that GitHub and most site builders give its heading. Empty for the top of the document. */
  anchor: string;
}

const FRONT_MATTER = /^---\n(.*?\n)---\n/s;
const OWN_ID = / *\{#([\w-]{1,200})\}$/;

const slugOf = (title: string) =>
  title
    .replace(/\]\([^()]*\)/g, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** Cuts at the latest paragraph, line or word that leaves a piece of a fair size. */
function* pieces(text: string): Generator<string> {
  let rest = text.trim();
  while (rest.length > MAX_SECTION_CHARS) {
    const head = rest.slice(0, MAX_SECTION_CHARS);
    const breaks = ["\n\n", "\n", "。", " "].map((mark) => head.lastIndexOf(mark) + 1);
    const end = breaks.find((index) => index > MAX_SECTION_CHARS / 2) ?? characterStart(rest, MAX_SECTION_CHARS);
    yield rest.slice(0, end).trim();
    rest = rest.slice(end).trim();
  }
  if (rest) yield rest;
}

export function splitSections(path: string, markdown: string): Section[] {
  const whole = markdown.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const url = /^url: *["']?([^\s"']+)/m.exec(FRONT_MATTER.exec(whole)?.[1] ?? "")?.[1];
  const sections: Section[] = [];
  const slugs = new Map<string, number>();
  let anchor = "";
  const headings: string[] = [];
  let lines: string[] = [];
  let fence: Fence | undefined;
  const close = () => {
    const heading = headings.filter(Boolean).join(" > ");
    for (const text of pieces(lines.join("\n"))) sections.push({ path, heading, text, url, anchor });
    lines = [];
  };
  const open = (level: number, title = "") => {
    close();
    const words = clip(title.trim(), 400);
    const slug = slugOf(words);
    const repeats = slugs.get(slug) ?? 0;
    anchor = OWN_ID.exec(words)?.[1] ?? (level === 1 && !slugs.size ? "" : repeats ? `${slug}-${repeats}` : slug);
    slugs.set(slug, repeats + 1);
    headings.length = level - 1;
    headings.push(clip(words.replace(OWN_ID, ""), 200));
  };
  // Front matter stays searchable, but its closing rule must not read as a heading's underline.
  for (const line of whole.replace(FRONT_MATTER, "$1\n").split("\n")) {
    const [, marks, title] = (!fence && /^ {0,3}(#{1,6})[ \t](.*)/.exec(line)) || [];
    const isUnderline = !fence && /^(=+|--+) *$/.test(line) && lines.at(-1)?.trim() && !lines.at(-2)?.trim();
    if (marks) open(marks.length, title?.replace(/ #+ *$/, ""));
    else if (isUnderline) open(line[0] === "=" ? 1 : 2, lines.pop());
    else lines.push(line);
    fence = fenceAfter(line, fence);
  }
  close();
  return sections;
}
