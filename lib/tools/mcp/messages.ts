import { type JSONRPCMessage, validateJSONRPCMessage } from "@ai-sdk/mcp";
import { parseJsonEventStream } from "ai";
import * as z from "zod";
import { streamOf } from "../../support/bytes.ts";
import { loose, looseList } from "../../support/fields.ts";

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

const word = loose(z.string());
const anyFields = z.looseObject({});
const tool = z.object({
  name: z.string(),
  title: word,
  description: word,
  // PHP writes an empty object as `[]`.
  inputSchema: z.looseObject({ properties: loose(anyFields) }).catch({}),
  annotations: loose(z.object({ title: word, readOnlyHint: loose(z.boolean()) })),
});

/** A page of `tools/list` that the SDK accepts. It would refuse all of a server's tools for one field of one. */
export const listable = (page: Record<string, unknown>) =>
  Array.isArray(page.tools)
    ? { ...page, tools: looseList(tool).parse(page.tools), nextCursor: word.parse(page.nextCursor) }
    : page;
