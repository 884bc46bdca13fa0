import type { Attachment } from "../contract/attachment.ts";
import { FileUnavailable } from "../contract/errors.ts";
import { attempt, isPassingStatus } from "./attempt.ts";
import { Body, checkSize } from "./body.ts";
import { DOWNLOAD_MS, IMAGE_BYTES, INLINE_BYTES, NO_ROOM, TEXT_BYTES } from "./limits.ts";
import type { Settings } from "./settings.ts";
import { type Decoded, isLog, textOf } from "./text.ts";
import { bareType, hasSignature, typeOfBytes } from "./types.ts";

type Use = "inline" | "ocr" | "transcript";
export type Download = ({ use: "text" } & Decoded) | { use: Use; bytes: Uint8Array; mediaType: string };

export function checkStatus(response: Response): Response {
  const { ok, status } = response;
  if (ok) return response;
  if (isPassingStatus(status)) throw new Error(`HTTP ${status}`);
  throw new FileUnavailable(
    [404, 410].includes(status) ? "it no longer exists" : `access was refused (HTTP ${status})`,
  );
}

/** Throws for a type that nothing here can take. */
function chooseUse(type: string, { ocr, transcript, isInline }: Settings): Use {
  const isSound = type.startsWith("audio/");
  if (transcript && isSound) return "transcript";
  if (ocr && /^image\/(png|jpeg|webp|gif)$/.test(type)) return "ocr";
  if (isInline(type)) return "inline";
  throw new FileUnavailable(isSound ? "no transcription model is set" : `its type (${type}) is not supported`);
}

const capOf = (type: string) => (type.startsWith("image/") ? IMAGE_BYTES : INLINE_BYTES);

/** Fetches as much of a file as its use needs. Its bytes decide what it is, as platforms go by the name. */
export async function download(
  { name, mimeType, size, isVoice }: Attachment,
  open: (signal: AbortSignal) => Promise<Response>,
  settings: Settings,
  outer: AbortSignal,
): Promise<Download> {
  const claimed = isVoice ? bareType(mimeType).replace("video/", "audio/") : bareType(mimeType);
  checkSize(size, settings.maxFileBytes);
  if (hasSignature(claimed)) {
    const use = chooseUse(claimed, settings);
    checkSize(size, capOf(claimed));
    if (use === "inline" && size && size > settings.room) throw new FileUnavailable(NO_ROOM);
  }

  return attempt(DOWNLOAD_MS, outer, async (signal) => {
    const response = await open(signal);
    const body = new Body(response, signal);
    checkStatus(response);
    body.limitTo(settings.maxFileBytes);
    const start = await body.start(TEXT_BYTES);
    if (!start.length) throw new FileUnavailable("it is empty");

    const found = typeOfBytes(start, isVoice || claimed.startsWith("audio/"));
    const decoded = found ? undefined : await textOf(start);
    const isPage = bareType(response.headers.get("content-type")) === "text/html" && /^\s*</.test(decoded?.text ?? "");
    if (isPage && !/html|\.htm$/i.test(claimed + name)) throw new FileUnavailable("a web page came in its place");
    if (!found && hasSignature(claimed)) throw new FileUnavailable(`its content is not ${claimed}`);
    if (decoded) return { use: "text", ...((isLog(name) && (await textOf(await body.ends(TEXT_BYTES)))) || decoded) };

    const mediaType = found ?? claimed;
    if (mediaType.startsWith("text/"))
      throw new FileUnavailable("its content is not text in a known encoding, such as UTF-8");
    const use = chooseUse(mediaType, settings);
    body.limitTo(capOf(mediaType));
    return { use, mediaType, bytes: await body.start(Infinity) };
  });
}
