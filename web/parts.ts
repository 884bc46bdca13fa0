import type { ReplyPart, SourcePart } from "../lib/contract/reply.ts";

export const stepsIn = (parts: ReplyPart[]) => parts.flatMap((part) => (part.type === "chain" ? part.steps : []));

/** With each delegate's own parts in its place. */
export const flatParts = (parts: ReplyPart[]): ReplyPart[] =>
  parts.flatMap((part) => (part.type === "subagent" ? flatParts(part.parts) : [part]));

export const sourceName = ({ title, filename, url }: SourcePart): string =>
  title?.trim() || filename?.trim() || url || "Document";

/** The reply's own and its delegates', each once, with the cited ones first. */
export function sourcesIn(parts: ReplyPart[]): SourcePart[] {
  const all = flatParts(parts).filter((part) => part.type === "source");
  const distinct = new Map<string, SourcePart>();
  for (const source of all.sort((a, b) => Number(b.isCited) - Number(a.isCited))) {
    const key = source.url ?? JSON.stringify([source.title, source.filename]);
    if (!distinct.has(key)) distinct.set(key, source);
  }
  return [...distinct.values()];
}

/** What may become a link. An address is a stranger's, so it is checked where it is used. */
export function pageOf({ url = "" }: SourcePart): URL | undefined {
  const page = URL.parse(url);
  return page && /^https?:$/.test(page.protocol) ? page : undefined;
}
