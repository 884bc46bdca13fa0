import type { IncomingMessage } from "node:http";
import { finished } from "node:stream";

/** The part of `Response` that API clients read, without a web stream unless one is asked for. */
export class IncomingResponse {
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly #incoming: IncomingMessage;
  #body: ReadableStream<Uint8Array> | undefined;

  constructor(incoming: IncomingMessage) {
    this.#incoming = incoming;
    this.status = incoming.statusCode ?? 0;
    this.statusText = incoming.statusMessage ?? "";
    this.ok = this.status >= 200 && this.status < 300;
  }

  get headers() {
    const fields = this.#incoming.headers;
    const get = (name: string) => fields[name.toLowerCase()]?.toString() ?? null;
    return {
      get,
      has: (name: string) => get(name) !== null,
      [Symbol.iterator]: () =>
        Object.keys(fields)
          .map((name) => [name, get(name)])
          .values(),
    };
  }

  get body(): ReadableStream<Uint8Array> {
    const incoming = this.#incoming;
    let wake = () => {};
    let ending: { error: unknown } | undefined;
    this.#body ??= new ReadableStream<Uint8Array>({
      start() {
        incoming.on("readable", () => wake());
        finished(incoming, (error) => {
          ending = { error };
          wake();
        });
      },
      // All that has arrived goes as one chunk, as each chunk is costly in the streams that follow.
      async pull(controller) {
        for (;;) {
          const chunk = incoming.read();
          if (chunk) return controller.enqueue(chunk);
          if (ending) return ending.error ? controller.error(ending.error) : controller.close();
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        }
      },
      cancel: () => void incoming.destroy(),
    });
    return this.#body;
  }

  async text(): Promise<string> {
    if (this.#body) return new Response(this.#body).text();
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      this.#incoming.on("data", (chunk: Buffer) => chunks.push(chunk));
      finished(this.#incoming, (error) => (error ? reject(error) : resolve(Buffer.concat(chunks).toString())));
    });
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}
