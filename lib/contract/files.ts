import type { Attachment } from "./attachment.ts";
import type { Message, Place } from "./message.ts";
import type { Shown, Stamp } from "./page.ts";

export interface Upload {
  name: string;
  mimeType: string;
  data: Uint8Array<ArrayBuffer>;
}

export interface Files<P extends Place = Place> {
  /** Shows a file in a message of its own. `find` reports such messages with their `fileName`. */
  upload?(place: P, file: Upload, stamp: Stamp): Promise<Shown>;
  /**
   * Opens a file of a message in the question's conversation, without reading its body. Credentials go only to the
   * platform's own file hosts, also across redirects. Throws `FileUnavailable` for what trying again will not mend.
   */
  download?(question: Message<P>, attachment: Attachment, messageId: string, signal: AbortSignal): Promise<Response>;
  /**
   * Opens the platform's own smaller copy of a picture, as a JPEG, PNG or WebP of at most about 2,000 pixels a side. It
   * is asked for when the original is too large or of a type such as HEIC or GIF. Nothing, if there is no such copy.
   */
  preview?(
    question: Message<P>,
    attachment: Attachment,
    messageId: string,
    signal: AbortSignal,
  ): Promise<Response | undefined>;
}

/** Where uploads are kept. Objects are small, as a file is stored in parts. Keys are letters, digits and `/ . _ -`. */
export interface FileStore {
  /** Replaces what the key holds. */
  put(key: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  get(key: string): Promise<ReadableStream<Uint8Array> | undefined>;
  /** A key that holds nothing is no error. */
  delete(keys: string[]): Promise<void>;
}

/** Below Vercel's limit of 4.5 MB on a request. Stored files depend on it. */
export const PART_BYTES = 4_000_000;

/** Where a file's parts are in the file store, in order. */
export const partKeys = ({ id, size }: { id: string; size: number }): string[] =>
  Array.from({ length: Math.ceil(size / PART_BYTES) }, (_, part) => `uploads/${id}/${part}`);
