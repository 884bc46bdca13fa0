import type { MediaServices } from "./contract.ts";
import { INLINE_BYTES, MAX_FILE_BYTES } from "./limits.ts";
import { linkRules } from "./links.ts";
import { createOcr, createTranscription } from "./models.ts";
import { inlineTest } from "./types.ts";

export type Settings = ReturnType<typeof readSettings>;

export const readSettings = (services: MediaServices) => ({
  fetch: services.fetch,
  maxFileBytes: services.options.maxFileBytes ?? MAX_FILE_BYTES,
  /** What the turn can still inline. */
  room: INLINE_BYTES,
  isInline: inlineTest(services.inlineMedia),
  links: linkRules(services.inlineLinks),
  ocr: createOcr(services),
  transcript: createTranscription(services),
});
