import {
  configure,
  type FileEntry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";
import { MAX_PARTS, UNPACKED_BYTES } from "../limits.ts";
import { damaged, hasPassword, tooComplex, unpacksPast } from "../refusals.ts";
import { breathe } from "../text.ts";

// One chunk can unpack to a thousand times its size, and workerd's own streams do not wait for their reader.
configure({ useWebWorkers: false, useCompressionStream: false, chunkSize: 16_384 });

/** The parts of an Office file, which are unpacked only as far as they are read. */
export class Archive {
  readonly signal: AbortSignal;
  /** By their paths in lower case, as Office ignores case there. */
  readonly #parts = new Map<string, FileEntry>();

  private constructor(signal: AbortSignal) {
    this.signal = signal;
  }

  /** Judges by the declared sizes. A part that outgrows its own fails when it is read. */
  static async open(bytes: Uint8Array, signal: AbortSignal): Promise<Archive> {
    const archive = new Archive(signal);
    let [count, unpacked] = [0, 0];
    for await (const entry of new ZipReader(new Uint8ArrayReader(bytes)).getEntriesGenerator()) {
      unpacked += entry.uncompressedSize;
      if (unpacked > UNPACKED_BYTES) throw unpacksPast(UNPACKED_BYTES);
      if (++count > MAX_PARTS) throw tooComplex();
      if (entry.encrypted) throw hasPassword();
      if (!entry.directory) archive.#parts.set(entry.filename.replaceAll("\\", "/").toLowerCase(), entry);
    }
    return archive;
  }

  paths(pattern: RegExp): string[] {
    const names = [...this.#parts.values()].map(({ filename }) => filename.replaceAll("\\", "/"));
    return names.filter((name) => pattern.test(name));
  }

  /** Nothing, if there is no such part. */
  sizeOf(path: string): number | undefined {
    return this.#parts.get(path.toLowerCase())?.uncompressedSize;
  }

  async *text(path: string): AsyncGenerator<string> {
    const entry = this.#parts.get(path.toLowerCase());
    if (!entry) throw damaged();
    // Unpacking never waits for a timer, and a file may have thousands of parts.
    await breathe(this.signal);
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const reader = readable.getReader();
    const unpacking = entry.getData(writable, { checkSignature: true });
    // It may fail before it has touched the stream.
    unpacking.catch((error: unknown) => reader.cancel(error)).catch(() => {});
    const decoder = new TextDecoder();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read())
        yield decoder.decode(read.value, { stream: true });
      await unpacking;
    } finally {
      await reader.cancel().catch(() => {});
    }
  }
}

export async function pack(parts: Map<string, string>, signal: AbortSignal): Promise<Uint8Array> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { level: 0, extendedTimestamp: false });
  for (const [path, text] of parts) {
    await writer.add(path, new Uint8ArrayReader(new TextEncoder().encode(text)));
    await breathe(signal);
  }
  return writer.close();
}
