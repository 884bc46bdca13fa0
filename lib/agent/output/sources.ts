import type { Source } from "../../store/run.ts";
import { clip, wellFormed } from "../../support/text.ts";
import type { Content } from "../step/response.ts";
import { providerFilesIn } from "./provider-files.ts";

/** For a trace. A search can bring hundreds. */
const MAX_SOURCES = 200;
const MAX_CITED = 50;
/** Where the provider does not say which of them the answer used. */
const MAX_UNCITED = 20;
const MAX_TITLE_CHARS = 100;
const MAX_URL_CHARS = 1500;

type Given = Extract<Content[number], { type: "source" }>;

function toSource(given: Given, isCited: boolean): Source[] {
  const title = given.title?.trim() ? clip(wellFormed(given.title), 300) : undefined;
  if (given.sourceType === "document") {
    // A file that the model made is uploaded instead.
    if (providerFilesIn(given).length) return [];
    return [{ type: "source", title, filename: given.filename, mediaType: given.mediaType, isCited }];
  }
  const isPage = /^https?:\/\//i.test(given.url) && URL.canParse(given.url) && given.url.length <= MAX_URL_CHARS;
  return isPage ? [{ type: "source", url: given.url, title, isCited }] : [];
}

/** The sources so far with those of one more step, each once. */
export function withSourcesOf(content: Content, earlier: Source[] = []): Source[] {
  const found = content.flatMap((part) => {
    if (part.type === "source") return toSource(part, false);
    return part.type === "text" ? (part.citations ?? []).flatMap(({ source }) => toSource(source, true)) : [];
  });
  const all = new Map<string | undefined, Source>();
  for (const source of [...earlier, ...found]) {
    const key = source.url ?? source.filename ?? source.title;
    const known = all.get(key);
    all.set(key, {
      ...source,
      title: known?.title ?? source.title,
      isCited: source.isCited || Boolean(known?.isCited),
    });
  }
  let room = MAX_SOURCES;
  return [...all.values()].filter(({ isCited }) => isCited || room-- > 0);
}

/** A page chooses its own title, so it loses whatever could end the link, format it or mention someone. */
const asLabel = (title: string) =>
  clip(title.replace(/[[\]<>`*~\\|\p{C}\s]+|_(?![^\W_])|(?<![^\W_])_/gu, " ").trim(), MAX_TITLE_CHARS)
    .replaceAll("@", "＠")
    .replaceAll("://", " ");

function lineOf({ url, title, filename }: Source): string {
  if (!url) return asLabel(title ?? filename ?? "") || "A document";
  const { href, hostname } = new URL(url);
  return `[${asLabel(title ?? "") || hostname}](${href.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}

/** A list in Markdown of the sources that an answer cites, but for those that its text links to already. */
export function sourceList(text: string, sources: Source[] = []): string | undefined {
  const cited = sources.filter(({ isCited }) => isCited);
  const listed = cited.length
    ? cited.filter(({ url }) => !(url && text.includes(`](${url})`))).slice(0, MAX_CITED)
    : sources.slice(0, MAX_UNCITED);
  return listed.length
    ? ["Sources:", ...listed.map((source, index) => `${index + 1}. ${lineOf(source)}`)].join("\n")
    : undefined;
}
