export const MB = 2 ** 20;

export const MAX_FILE_BYTES = 50 * MB;
export const MAX_FILES = 10;
export const MAX_LINKS = 5;
export const AT_ONCE = 4;

/** The lowest limit among the built-in providers is Anthropic's: 5 MB, as base64. */
export const IMAGE_BYTES = 3.75 * MB;
/** The longer side of a picture's smaller copy. Providers scale down to about this anyway. */
export const COPY_PIXELS = 2000;
/** For one file and for all of a turn's. As base64 it fits a request of 20 MB, and its copies fit a Worker. */
export const INLINE_BYTES = 8 * MB;
export const EARLIER_FILES = 4;
export const EARLIER_BYTES = 6 * MB;

export const FILE_CHARS = 40_000;
export const TURN_CHARS = 100_000;
/** Text is decoded in blocks of this size, of which one shows its code page. */
export const TEXT_BYTES = 160_000;

/** All the parts of an Office file together. */
export const UNPACKED_BYTES = 256 * MB;
/** Those of its parts that cannot be read as a stream, such as a workbook's strings. */
export const HELD_BYTES = 32 * MB;
export const MAX_PARTS = 10_000;

export const HEAD_MS = 5000;
export const DOWNLOAD_MS = 30_000;
export const CONVERT_MS = 30_000;
export const MODEL_MS = 60_000;
export const FRESH_MS = 120_000;
/** Short, because a slow file would otherwise hold up every later turn. */
export const EARLIER_MS = 10_000;
