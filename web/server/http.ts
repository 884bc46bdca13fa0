import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type * as z from "zod";
import type { Host } from "../../lib/contract/host.ts";
import { explainIssues, readJson } from "../../lib/support/parse.ts";
import { wellFormed } from "../../lib/support/text.ts";
import { onAbort, unlessAborted } from "../../lib/support/time.ts";
import type { Web } from "./context.ts";

export const MAX_JSON_BYTES = 2 ** 20;
/** Each wrong value makes an issue of about a kilobyte, and a Worker has 128 MB. */
const MAX_JSON_VALUES = 30_000;
/** By its absence a page knows within seconds that its connection has died. */
const KEEP_ALIVE_MS = 4000;

export const refusal = (status: ContentfulStatusCode, message: string) => new HTTPException(status, { message });

export const isRefusal = (error: unknown) => error instanceof HTTPException;

/** The address at which people reach the bot. Behind a proxy that ends TLS, the request's own scheme is wrong. */
export function originOf({ deployment }: Web, { url, headers }: Request): string {
  const own = new URL(deployment.isDevelopment ? url : (deployment.publicUrl ?? url));
  if (headers.get("x-forwarded-proto")?.startsWith("https")) own.protocol = "https:";
  return own.origin;
}

export async function readBytes(request: Request, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
  const tooLarge = () => refusal(413, `The request's body is over ${maxBytes.toLocaleString("en")} bytes.`);
  const declared = request.headers.get("transfer-encoding") ? null : request.headers.get("content-length");
  if (Number(declared) > maxBytes) throw tooLarge();
  let bytes = 0;
  const counter = () =>
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        bytes += chunk.length;
        controller.enqueue(chunk);
        if (bytes > maxBytes) controller.error();
      },
    });
  // A stream is slow on Node, and needless when the length is known.
  const source = declared === null ? new Response(request.body?.pipeThrough(counter())) : request;
  return source.arrayBuffer().then(
    (buffer) => new Uint8Array(buffer),
    () => Promise.reject(bytes > maxBytes ? tooLarge() : refusal(400, "The request was cut off. Send it again.")),
  );
}

export function valid<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw refusal(400, explainIssues(result.error.issues.slice(0, 5), "The request").join("\n"));
}

export async function readBody<T>(request: Request, schema: z.ZodType<T>, maxBytes = MAX_JSON_BYTES): Promise<T> {
  const text = new TextDecoder().decode(await readBytes(request, maxBytes));
  let values = 0;
  const json = readJson(text || "{}", (_key, value) => {
    if (++values > MAX_JSON_VALUES) throw new RangeError();
    return typeof value === "string" ? wellFormed(value) : value;
  });
  if (values > MAX_JSON_VALUES)
    throw refusal(413, `The request's body holds over ${MAX_JSON_VALUES.toLocaleString("en")} values.`);
  if (json === undefined) throw refusal(400, "The request's body is not JSON.");
  return valid(schema, json);
}

/** A body that is made no faster than it is read. `produce` must end soon after its signal aborts. */
export function streamOf(
  host: Host,
  produce: (signal: AbortSignal) => AsyncGenerator<string>,
  keepAlive?: string,
): ReadableStream<Uint8Array> {
  const ending = new AbortController();
  const encoder = new TextEncoder();
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const writer = writable.getWriter();
  const write = (text: string) => writer.write(encoder.encode(text));
  // Also how a reader's leaving shows.
  writer.closed.catch(() => ending.abort());

  async function pump(): Promise<void> {
    const stopWatching = onAbort(host.signal, () => ending.abort());
    const timer = keepAlive ? setInterval(() => write(keepAlive).catch(() => {}), KEEP_ALIVE_MS) : undefined;
    try {
      for await (const text of produce(ending.signal)) {
        // A reader that has stalled must not hold up a host that is stopping.
        await unlessAborted(write(text), ending.signal).catch(() => {});
      }
      writer.close().catch(() => {});
    } catch (error) {
      writer.abort(error).catch(() => {});
    } finally {
      clearInterval(timer);
      stopWatching();
    }
  }
  // The host counts its time limit, and lends its connections, only while it knows of work.
  host.waitUntil(pump());
  return readable;
}

/** Server-sent events, each of which is one value as JSON. */
export function eventStream(
  host: Host,
  produce: (signal: AbortSignal) => AsyncIterable<object | "[DONE]">,
  headers?: Record<string, string>,
): Response {
  async function* lines(signal: AbortSignal) {
    for await (const event of produce(signal))
      yield `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  }
  return new Response(streamOf(host, lines, ": \n\n"), {
    headers: {
      "content-type": "text/event-stream",
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
      ...headers,
    },
  });
}
