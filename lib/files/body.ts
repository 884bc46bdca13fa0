import { onAbort } from "../support/time.ts";
import { tooLarge } from "./refusals.ts";

export function checkSize(size: number | undefined, maxBytes: number): void {
  if (size && size > maxBytes) throw tooLarge(maxBytes);
}

/** A response that is read no further than it is asked to be. The signal closes it. */
export class Body {
  readonly #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  readonly #signal: AbortSignal;
  readonly #declared: number;
  /** What has arrived and has not been taken. */
  #chunks: Uint8Array[] = [];
  #held = 0;
  #seen = 0;
  #maxBytes = Infinity;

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
    this.#held += chunk.length;
    checkSize(this.#seen, this.#maxBytes);
    this.#chunks.push(chunk);
    return true;
  }

  /** The next `bytes`, or all if there are fewer. They stay to be taken. */
  async peek(bytes: number): Promise<Uint8Array<ArrayBuffer>> {
    while (this.#held < bytes && (await this.#readChunk()));
    const joined = new Uint8Array(Math.min(bytes, this.#held));
    let at = 0;
    for (const chunk of this.#chunks) {
      if (at >= joined.length) break;
      joined.set(chunk.subarray(0, joined.length - at), at);
      at += chunk.length;
    }
    return joined;
  }

  /** The next `bytes`, or all that are left. */
  async take(bytes = Infinity): Promise<Uint8Array<ArrayBuffer>> {
    const taken = await this.peek(bytes);
    this.#held -= taken.length;
    let skip = taken.length;
    this.#chunks = this.#chunks.flatMap((chunk) => {
      const rest = chunk.subarray(Math.max(0, skip));
      skip -= chunk.length;
      return rest.length ? [rest] : [];
    });
    return taken;
  }
}
