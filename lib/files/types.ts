import type { MediaServices } from "./contract.ts";

const DEFAULT_INLINE = ["image/png", "image/jpeg", "image/webp", "application/pdf"];

/** How each type begins, with a character for each byte. */
const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/heic": /^.{4}ftyp(hei|hev|m[is]f1(?!.*avif))/s,
  "image/avif": /^.{4}ftypavi/s,
  "image/tiff": /^(II\*\0|MM\0\*)/,
  "application/pdf": /^(\xef\xbb\xbf)?\s*%PDF-/,
  "audio/wav": /^RIFF.{4}WAVE/s,
  "audio/flac": /^fLaC/,
  "audio/ogg": /^OggS/,
  // FF FE is left out, as it begins UTF-16 text.
  "audio/mpeg": /^(ID3[^ -~]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/,
  "audio/mp4": /^.{4}ftypM4A/s,
  "video/quicktime": /^.{4}ftypqt/s,
  "video/mp4": /^\0.{3}ftyp/s,
  "video/webm": /^.E\xdf\xa3/s,
};

/** These say little of what is inside, and platforms use their names loosely. */
const CONTAINERS: Record<string, RegExp> = {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the signature
  "application/zip": /^PK\x03\x04/,
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the signature
  "application/x-cfb": /^\xd0\xcf\x11\xe0/,
  "application/rtf": /^\{\\rtf/,
};

/** Without parameters, such as the charset. */
export const bareType = (type: string | null | undefined): string =>
  type?.split(";")[0]?.trim().toLowerCase().replace("image/jpg", "image/jpeg").replace("image/heif", "image/heic") ||
  "application/octet-stream";

export const hasSignature = (type: string): boolean => Object.hasOwn(SIGNATURES, type);

export function typeOfBytes(bytes: Uint8Array, isSound: boolean): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 32));
  const [type] = Object.entries({ ...SIGNATURES, ...CONTAINERS }).find(([, pattern]) => pattern.test(start)) ?? [];
  // These containers begin alike with and without pictures.
  return isSound ? type?.replace("video/", "audio/") : type;
}

export function inlineTest(inlineMedia: MediaServices["inlineMedia"] = DEFAULT_INLINE): (type: string) => boolean {
  if (typeof inlineMedia === "function") return inlineMedia;
  const globs = inlineMedia.map(bareType);
  return (type) => globs.some((glob) => ["*", "*/*", type, `${type.split("/")[0]}/*`].includes(glob));
}
