import type { Attachment } from "../contract/attachment.ts";

/** A short name for a long one, by FNV-1a. It is no secret: what it can name is only ever the turn's own conversation. */
export function shortId(long: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < long.length; at++) hash = Math.imul(hash ^ long.charCodeAt(at), 0x01000193);
  return `f${(hash >>> 0).toString(36)}`;
}

/** What a model calls a file. Names repeat, and platforms' ids can be long or hold a token. */
export const idOf = ({ id, url, name }: Attachment): string => shortId(`${id ?? url ?? ""}/${name}`);
