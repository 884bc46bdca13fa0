export const MB = 2 ** 20;

export const MAX_FILE_BYTES = 50 * MB;
export const MAX_FILES = 10;
export const MAX_LINKS = 5;
export const AT_ONCE = 4;

/** The lowest limit among the built-in providers, which is Anthropic's. */
export const IMAGE_BYTES = 5 * MB;
/** For one file and for all of a turn's. As base64 it fits a request of 20 MB, and its copies fit a Worker. */
export const INLINE_BYTES = 8 * MB;
export const EARLIER_FILES = 4;
export const EARLIER_BYTES = 6 * MB;

export const FILE_CHARS = 40_000;
export const TURN_CHARS = 100_000;
/** Always decodes to more than `FILE_CHARS`, so the edge of what was read is never shown. */
export const TEXT_BYTES = 4 * FILE_CHARS;

export const NO_ROOM = "the other files left no room for it";

export const HEAD_MS = 5000;
export const DOWNLOAD_MS = 30_000;
export const MODEL_MS = 60_000;
export const FRESH_MS = 120_000;
/** Short, because a slow file would otherwise hold up every later turn. */
export const EARLIER_MS = 10_000;
