import { type JSONRPCMessage, validateJSONRPCMessage } from "@ai-sdk/mcp";
import { parseJsonEventStream } from "ai";
import * as z from "zod";
import { streamOf } from "../../support/bytes.ts";

/** A response is held in memory several times over, and a Durable Object has 128 MB. */
const MAX_MEGABYTES = 16;

function bounded({ body }: Response): ReadableStream<Uint8Array> {
  let left = MAX_MEGABYTES * 2 ** 20;
  return (body ?? streamOf("")).pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        left -= chunk.length;
        if (left < 0) throw new Error(`The response is over ${MAX_MEGABYTES} MB`);
        controller.enqueue(chunk);
      },
    }),
  );
}

export const textOf = (response: Response): Promise<string> => new Response(bounded(response)).text();

/** The messages of a JSON body or an event stream. Leaving the loop closes the stream. */
export async function* messagesOf(response: Response): AsyncGenerator<JSONRPCMessage> {
  if (!response.headers.get("content-type")?.includes("text/event-stream")) {
    const text = await textOf(response);
    if (text) yield* [JSON.parse(text)].flat().map(validateJSONRPCMessage);
    return;
  }
  for await (const event of parseJsonEventStream({ stream: bounded(response), schema: z.unknown() })) {
    // A stream may open with an empty event.
    if (event.success) yield validateJSONRPCMessage(event.value);
  }
}
