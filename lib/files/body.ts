import { FileUnavailable } from "../contract/errors.ts";
import { onAbort } from "../support/time.ts";
import { MB } from "./limits.ts";

export function checkSize(size: number | undefined, maxBytes: number): void {
  if (!size || size <= maxBytes) return;
  const limit = maxBytes < MB ? `${maxBytes} bytes` : `${Number((maxBytes / MB).toFixed(1))} MB`;
  throw new FileUnavailable(`it is larger than ${limit}`);
}

function join(chunks: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

/** A response that is read no further than it is asked to be. The signal closes it. */
export class Body {
  readonly #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  readonly #signal: AbortSignal;
  readonly #chunks: Uint8Array[] = [];
  readonly #declared: number;
  #maxBytes = Infinity;
  #seen = 0;

  constructor(response: Response, signal: AbortSignal) {
    this.#reader = response.body?.getReader();
    this.#signal = signal;
    this.#declared = Number(response.headers.get("content-length")) || 0;
    onAbort(signal, () => this.#reader?.cancel().catch(() => {}));
  }

  limitTo(maxBytes: number): void {
    this.#maxBytes = Math.min(this.#maxBytes, maxBytes);
    checkSize(Math.max(this.#declared, this.#seen), this.#maxBytes);
  }

  async #readChunk(): Promise<boolean> {
    const chunk = (await this.#reader?.read())?.value;
    // A cancelled stream looks like one that has ended.
    this.#signal.throwIfAborted();
    if (!chunk) return false;
    this.#seen += chunk.length;
    checkSize(this.#seen, this.#maxBytes);
    this.#chunks.push(chunk);
    return true;
  }

  /** The first `bytes`, or all if there are fewer. */
  async start(bytes: number): Promise<Uint8Array> {
    while (this.#seen < bytes && (await this.#readChunk()));
    return join(this.#chunks).subarray(0, bytes);
  }

  /** The first and the last `bytes` or more, joined. The middle is dropped as it passes. */
  async ends(bytes: number): Promise<Uint8Array> {
    const start = await this.start(bytes);
    const chunks = this.#chunks;
    let dropped = 0;
    while (await this.#readChunk()) {
      while (this.#seen - dropped - (chunks[0]?.length ?? 0) > bytes) dropped += chunks.shift()?.length ?? 0;
    }
    // An even offset keeps UTF-16 in step.
    return join([start, join(chunks).subarray(Math.max(start.length - dropped, dropped % 2))]);
  }
}
