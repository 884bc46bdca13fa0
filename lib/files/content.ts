import type { Attachment } from "../contract/attachment.ts";
import { FileUnavailable } from "../contract/errors.ts";
import { ModelError } from "../model/error.ts";
import { Halt, mustWait } from "../policy/hold.ts";
import { Busy } from "../support/limiter.ts";
import { TimeoutError } from "../support/time.ts";
import { attempt, describe } from "./attempt.ts";
import { type Body, checkSize } from "./body.ts";
import type { Content, Excerpt, FoundText, Item, Source } from "./contract.ts";
import { DecodedText } from "./decode.ts";
import { download, plainly } from "./download.ts";
import { IMAGE_BYTES, INLINE_BYTES, MODEL_MS } from "./limits.ts";
import { ruleFor } from "./links.ts";
import { type Bytes, isRecognised, needsCopy, ownCopy, platformCopy } from "./pictures.ts";
import { damaged, noRoom, Unreadable, unsupported } from "./refusals.ts";
import { type Settings, withoutPdfs } from "./settings.ts";
import { tidied } from "./text.ts";
import { bareType, hasSignature, typeOfBytes } from "./types.ts";

const SNIFFED_BYTES = 1000;
const PDF = "application/pdf";
/** A Slack canvas is HTML, and programs save tables as HTML under the name of a workbook. */
const MAY_BE_HTML = /html|slack-docs|\.(htm|xls|doc)$/i;

type Use = "inline" | "ocr" | "transcript" | "copy" | "office" | "rtf" | "pdf";

/** Throws for a file that nothing here can take. */
function chooseUse(type: string, size: number, name: string, settings: Settings): Use {
  const { transcript, isInline, room } = settings;
  if (type === "application/zip" && !/\.(zip|xlsb)$/i.test(name)) return "office";
  if (type === "application/rtf") return "rtf";
  if (type === PDF && (!isInline(type) || size > room)) return "pdf";
  if (needsCopy(type, size, settings)) return "copy";
  const use = transcript && type.startsWith("audio/") ? "transcript" : isRecognised(type, settings) ? "ocr" : "inline";
  if (use === "inline" && !isInline(type)) throw unsupported(type, name);
  checkSize(size, type.startsWith("image/") ? IMAGE_BYTES : INLINE_BYTES);
  if (use === "inline" && size > room) throw noRoom();
  return use;
}

const claimedType = ({ mimeType, isVoice }: Attachment) =>
  isVoice ? bareType(mimeType).replace("video/", "audio/") : bareType(mimeType);

/** Fetches as much of a file as its use needs. Its bytes decide what it is, as platforms go by the name. */
function fetchContent(item: Item, settings: Settings, source: Source, excerpt: Excerpt): Promise<FoundText | Bytes> {
  const { name, isVoice } = item.attachment;
  const claimed = claimedType(item.attachment);
  async function whole(body: Body, type: string): Promise<Bytes> {
    const use = chooseUse(type, 0, name, settings);
    if (type !== PDF && !type.startsWith("image/") && use !== "office" && use !== "rtf") body.limitTo(INLINE_BYTES);
    return { type, bytes: await body.take() };
  }
  return download(item, settings, source, async (body, headers, signal) => {
    const start = await body.peek(SNIFFED_BYTES);
    if (!start.length) throw new Unreadable("it is empty", "Check that it was saved, and send it again.");
    const found = typeOfBytes(start, isVoice || claimed.startsWith("audio/"));
    const isOldOffice = found === "application/x-cfb";
    if (found) return whole(body, isOldOffice && settings.isInline(claimed) ? claimed : found);

    const isPage =
      bareType(headers.get("content-type")) === "text/html" && /^\s*</.test(new TextDecoder().decode(start));
    if (isPage && ![claimed, name].some((each) => MAY_BE_HTML.test(each)))
      throw new FileUnavailable("a web page came in its place");
    if (hasSignature(claimed)) throw damaged();
    const decoded = await DecodedText.of(body);
    if (!decoded) return whole(body, claimed);
    return { text: await excerpt.from(tidied(decoded, signal)), guess: decoded.guess };
  });
}

/** A file that takes too long would do so again, and may be paid for each time. */
function busyOf(error: unknown): Busy | undefined {
  if (error instanceof Halt) return mustWait(error) ? new Busy("budget", error) : undefined;
  const failure = new ModelError(error);
  if (!failure.mayPass || error instanceof TimeoutError) return undefined;
  return Object.assign(new Busy("model", failure), { retryAfterMs: failure.retryAfterMs });
}

async function byModel(via: "ocr" | "transcript", { bytes, type }: Bytes, settings: Settings, source: Source) {
  const text = await attempt(MODEL_MS, source.signal, async (signal) =>
    settings[via]?.(bytes, type, signal, source.meter),
  ).catch((error: unknown) => {
    source.signal.throwIfAborted();
    const [why, setting] = via === "ocr" ? ["text recognition", "OCR"] : ["transcription", "TRANSCRIPTION"];
    const failure =
      error instanceof Halt
        ? new FileUnavailable(`a usage limit left no room for its ${why}`)
        : new FileUnavailable(`its ${why} failed`, `Check ${setting}_MODEL, which failed: ${describe(error)}`);
    throw Object.assign(failure, { cause: error, busy: busyOf(error) });
  });
  if (!text?.trim()) throw new FileUnavailable("no words were found in it");
  return text.trim();
}

const asFile = ({ bytes, type }: Bytes) => ({
  file: { data: { type: "data", data: bytes }, mediaType: type } as const,
  size: bytes.length,
});

/** What the model is to get for one attachment, before the turn's budget is applied. */
export async function contentOf(item: Item, usual: Settings, source: Source, excerpt: Excerpt): Promise<Content> {
  const { isLink, url = "", name, size = 0, reading } = item.attachment;
  const { signal } = source;
  const forcedType = isLink && ruleFor(usual.links, url)?.forcedType;
  if (forcedType) return { file: { data: { type: "url", url: new URL(url) }, mediaType: forcedType }, size: 0 };

  // A picture that went as a copy does so again, which keeps the provider's cache warm.
  const settings = reading?.kind === "inline" && reading.copyBytes ? { ...usual, pictureBytes: 0 } : usual;
  const part = (text: string) => excerpt.from(tidied([text], signal));
  async function given(file: Bytes, use: Use): Promise<Content> {
    if (use !== "ocr" && use !== "transcript") return asFile(file);
    return { text: await part(await byModel(use, file, settings, source)), via: use };
  }
  async function copied(copy: Bytes, from: string): Promise<Content> {
    const loss =
      from === "image/gif"
        ? "was seen as one still picture"
        : from === "image/tiff"
          ? "was seen as its first page only"
          : undefined;
    const content = await given(copy, isRecognised(copy.type, settings) ? "ocr" : "inline");
    return { ...content, loss, ...("file" in content && { isCopy: true }) };
  }

  const claimed = claimedType(item.attachment);
  if (hasSignature(claimed)) chooseUse(claimed, size, name, settings);
  const isCopyAsked = needsCopy(claimed, size, settings);
  const early = isCopyAsked && (await platformCopy(item, settings, source));
  if (early) return copied(early, claimed);

  const got = await fetchContent(item, settings, source, excerpt);
  if ("text" in got) return got;
  const { bytes, type } = got;
  const use = chooseUse(type, bytes.length, name, settings);
  if (use === "copy") {
    const copy =
      (!isCopyAsked && (await platformCopy(item, settings, source))) || (await ownCopy(got, settings, signal));
    return copy === got ? given(got, isRecognised(type, settings) ? "ocr" : "inline") : copied(copy, type);
  }
  if (use !== "office" && use !== "pdf" && use !== "rtf") return given(got, use);
  const converter = await settings.converter();
  if (use === "office") return (await import("./office/index.ts")).readOffice(bytes, name, excerpt, converter, signal);
  if (use === "rtf")
    return { text: await part((await converter.run("document", { bytes, type: "rtf" }, signal)).text) };
  const text = await converter.run("pdf", { bytes, upTo: excerpt.upTo }, signal);
  return { text: await part(text), loss: "was read as text only, without any pictures or scanned pages" };
}

/** For a tool, which gets a PDF as text. */
export const reread = (item: Item, settings: Settings, source: Source, excerpt: Excerpt): Promise<Content> =>
  plainly(contentOf(item, withoutPdfs(settings), source, excerpt), source);
