import type { FilePart } from "ai";

/** About what providers count for a large image. */
export const FILE_TOKENS = 1600;
/** Anthropic counts a page as its text and as a picture. Others count less. */
const PAGE_TOKENS = 2400;
/** What fills the largest context windows. */
const MAX_PAGES = 400;
const MAX_GUESSED_PAGES = 100;
const WINDOW_BYTES = 65_536;
const OVERLAP_BYTES = 32;
/** As Google counts sound. */
export const TOKENS_PER_SECOND = 32;

/** The low rates at which speech is recorded, so that a recording is seldom longer than its estimate. */
const bytesPerSecond = (mediaType: string) => (/wav/.test(mediaType) ? 32_000 : /flac/.test(mediaType) ? 16_000 : 4000);

const soundTokens = (bytes: number, mediaType: string): number =>
  Math.ceil((bytes / bytesPerSecond(mediaType)) * TOKENS_PER_SECOND);

const pageCounts = new WeakMap<Uint8Array, number>();

/** A PDF may compress its list of pages. Each page still has a stream of its own, and those cannot be hidden. */
function countPages(pdf: Uint8Array): number {
  let [pages, streams] = [0, 0];
  // In windows, as the whole of it would take twice its size as a string.
  for (let at = 0; at < pdf.length; at += WINDOW_BYTES) {
    const source = new TextDecoder("latin1").decode(pdf.subarray(at, at + WINDOW_BYTES + OVERLAP_BYTES));
    for (const { index, 1: page } of source.matchAll(/(\/Type\s{0,9}\/Page\b)|endstream/g)) {
      if (index >= WINDOW_BYTES) break;
      if (page) pages++;
      else streams++;
    }
  }
  return Math.min(pages, MAX_PAGES) || Math.min(streams, MAX_GUESSED_PAGES) || 1;
}

/** What a file is likely to count as a model's input. */
export function fileTokens({ data, mediaType }: Pick<FilePart, "data" | "mediaType">): number {
  const bytes = typeof data === "object" && "data" in data ? data.data : data;
  if (!(bytes instanceof Uint8Array)) return FILE_TOKENS;
  if (mediaType.startsWith("audio/")) return soundTokens(bytes.length, mediaType);
  if (mediaType !== "application/pdf") return FILE_TOKENS;
  const pages = pageCounts.get(bytes) ?? countPages(bytes);
  pageCounts.set(bytes, pages);
  return pages * PAGE_TOKENS;
}
