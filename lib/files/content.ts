import type { SharedV4FileData } from "@ai-sdk/provider";
import type { Attachment } from "../contract/attachment.ts";
import { FileUnavailable } from "../contract/errors.ts";
import { Halt } from "../policy/hold.ts";
import { attempt, describe } from "./attempt.ts";
import type { MediaRequest } from "./contract.ts";
import { download } from "./download.ts";
import { MODEL_MS } from "./limits.ts";
import { fetchPublic, ruleFor } from "./links.ts";
import type { Settings } from "./settings.ts";
import type { Decoded } from "./text.ts";

export interface Item {
  attachment: Attachment;
  messageId: string;
}

export interface InlineFile {
  data: SharedV4FileData;
  mediaType: string;
}

export type Content = { file: InlineFile; size: number } | (Decoded & { via?: "ocr" | "transcript" });

function opener({ attachment, messageId }: Item, { fetch, links }: Settings, request: MediaRequest) {
  const { isLink, isExternal, url = "" } = attachment;
  if (isExternal) throw new FileUnavailable("it is stored elsewhere, so there is only its link");
  if (isLink && !ruleFor(links, url)) throw new FileUnavailable("links to its site are not opened");
  if (isLink) return (signal: AbortSignal) => fetchPublic(fetch, url, "GET", signal);
  const fromPlatform = request.download;
  if (!fromPlatform) throw new FileUnavailable("files cannot be downloaded from this platform");
  return (signal: AbortSignal) => fromPlatform(attachment, messageId, signal);
}

/** What the model is to get for one attachment, before the turn's budget is applied. */
export async function contentOf(item: Item, settings: Settings, request: MediaRequest): Promise<Content> {
  const { isLink, url = "" } = item.attachment;
  const forcedType = isLink && ruleFor(settings.links, url)?.forcedType;
  if (forcedType) return { file: { data: { type: "url", url: new URL(url) }, mediaType: forcedType }, size: 0 };

  const got = await download(item.attachment, opener(item, settings, request), settings, request.signal);
  if (got.use === "text") return got;
  const { use, bytes, mediaType } = got;
  if (use === "inline") return { file: { data: { type: "data", data: bytes }, mediaType }, size: bytes.length };

  const text = await attempt(MODEL_MS, request.signal, async (signal) =>
    settings[use]?.(bytes, mediaType, signal, request.meter),
  ).catch((error: unknown) => {
    request.signal.throwIfAborted();
    const [why, setting] = use === "ocr" ? ["text recognition", "OCR"] : ["transcription", "TRANSCRIPTION"];
    const failure =
      error instanceof Halt
        ? new FileUnavailable(`a usage limit left no room for its ${why}`)
        : new FileUnavailable(`its ${why} failed`, `Check ${setting}_MODEL, which failed: ${describe(error)}`);
    throw Object.assign(failure, { cause: error });
  });
  if (!text?.trim()) throw new FileUnavailable("no words were found in it");
  return { text: text.trim(), via: use };
}
