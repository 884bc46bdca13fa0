import { attempt, describe } from "./attempt.ts";
import { Body } from "./body.ts";
import type { Item, Source } from "./contract.ts";
import { checkStatus } from "./download.ts";
import { DOWNLOAD_MS, IMAGE_BYTES } from "./limits.ts";
import { cannotShrink, Unreadable } from "./refusals.ts";
import type { Settings } from "./settings.ts";
import { typeOfBytes } from "./types.ts";

export interface Bytes {
  bytes: Uint8Array;
  type: string;
}

export const isRecognised = (type: string, { ocr }: Settings): boolean =>
  Boolean(ocr) && /^image\/(png|jpeg|webp|gif)$/.test(type);

const isTaken = (type: string, settings: Settings): boolean => isRecognised(type, settings) || settings.isInline(type);

/** Whether the model gets a smaller JPEG, or the like, in this picture's place. */
export const needsCopy = (type: string, size: number, settings: Settings): boolean =>
  /^image\/(?!svg)/.test(type) &&
  isTaken("image/jpeg", settings) &&
  (!isTaken(type, settings) || size > Math.min(settings.pictureBytes, settings.room));

/** The platform's own copy, which spares the download and the work. Nothing, if it has none that will do. */
export async function platformCopy({ attachment, messageId }: Item, settings: Settings, source: Source) {
  const { preview, log } = source;
  if (!preview || attachment.isLink || attachment.isExternal) return undefined;
  return attempt(DOWNLOAD_MS, source.signal, async (signal): Promise<Bytes | undefined> => {
    const response = await preview(attachment, attachment.messageId ?? messageId, signal);
    if (!response) return undefined;
    const body = new Body(response, signal);
    checkStatus(response);
    body.limitTo(IMAGE_BYTES);
    const bytes = await body.take();
    const type = typeOfBytes(bytes, false);
    return type?.startsWith("image/") && isTaken(type, settings) ? { bytes, type } : undefined;
  }).catch((error: unknown) => {
    source.signal.throwIfAborted();
    log.warn("The platform's copy of a picture could not be downloaded", { problem: describe(error) });
    return undefined;
  });
}

/** The original, if it cannot be shrunk and only had to make room for others. */
export async function ownCopy(original: Bytes, settings: Settings, signal: AbortSignal): Promise<Bytes> {
  try {
    return { bytes: await (await settings.converter()).run("picture", original, signal), type: "image/jpeg" };
  } catch (error) {
    signal.throwIfAborted();
    if (isTaken(original.type, settings) && original.bytes.length <= IMAGE_BYTES) return original;
    throw error instanceof Unreadable && !error.fix ? cannotShrink() : error;
  }
}
