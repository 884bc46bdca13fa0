import type { MediaServices } from "./contract.ts";
import { IMAGE_BYTES, INLINE_BYTES, MAX_FILE_BYTES } from "./limits.ts";
import { linkRules } from "./links.ts";
import { createOcr, createTranscription } from "./models.ts";
import { inlineTest } from "./types.ts";

export type Settings = ReturnType<typeof readSettings>;

export const readSettings = (services: MediaServices) => ({
  fetch: services.fetch,
  maxFileBytes: services.options.maxFileBytes ?? MAX_FILE_BYTES,
  /** What the turn can still inline. */
  room: INLINE_BYTES,
  /** A larger picture goes as a smaller copy. */
  pictureBytes: IMAGE_BYTES,
  converter: services.converter ?? (async () => (await import("./convert/process.ts")).processConverter),
  isInline: inlineTest(services.inlineMedia),
  links: linkRules(services.inlineLinks),
  ocr: createOcr(services),
  transcript: createTranscription(services),
});

export const withoutPdfs = (settings: Settings): Settings => ({
  ...settings,
  isInline: (type) => type !== "application/pdf" && settings.isInline(type),
});
