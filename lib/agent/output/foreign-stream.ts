import { DefaultGeneratedFile, type LanguageModelStreamPart } from "ai";
import type { PostableStream } from "../../config/options.ts";
import type { Cut } from "../step/finish-reason.ts";

// Reads the stream of an agent that runs outside our loop: plain text, or the AI SDK's full or UI message stream.

type Chunk = { type?: string; [field: string]: unknown };

export type ForeignPart =
  LanguageModelStreamPart | { type: "step" } | { type: "reset-step" } | { type: "cut"; cutBy: Cut };

const isIterable = (value: unknown): value is AsyncIterable<unknown> =>
  typeof (value as AsyncIterable<unknown> | null)?.[Symbol.asyncIterator] === "function";

/** Nothing, for a message that is no stream. A result's own streams are getters that each start a reader. */
export function streamOf(message: unknown): AsyncIterable<unknown> | undefined {
  if (isIterable(message)) return message;
  if (typeof message !== "object" || !message) return undefined;
  const name = ["fullStream", "textStream"].find((each) => each in message);
  const stream = name && (message as Record<string, PostableStream>)[name];
  return isIterable(stream) ? stream : undefined;
}

const CUTS: Record<string, Cut> = { length: "length", "content-filter": "content-filter" };

/** Its tools have run elsewhere, which is all that `providerExecuted` says here. */
const ofTool = (type: string, { toolCallId, toolName = "tool", input, output, error, errorText, preliminary }: Chunk) =>
  ({
    type,
    toolCallId,
    toolName,
    input,
    output,
    error: error ?? errorText,
    preliminary,
    providerExecuted: true,
  }) as ForeignPart;

function fileOf({ file, url, mediaType }: Chunk): ForeignPart | undefined {
  const [, data] = /^data:[^,]*;base64,(.*)$/s.exec(String(url)) ?? [];
  if (data) return { type: "file", file: new DefaultGeneratedFile({ data, mediaType: String(mediaType) }) };
  return file ? ({ type: "file", file } as ForeignPart) : undefined;
}

/** Nothing, for a chunk that shows nothing. It throws for one that says the stream has failed. */
export function partOf(given: unknown): ForeignPart | undefined {
  if (typeof given === "string") return { type: "text-delta", id: "", text: given };
  if (typeof (given as Chunk | null)?.type !== "string")
    throw new TypeError("A posted stream must give strings, or the chunks of an AI SDK stream.");
  // Mastra keeps a chunk's fields in its payload.
  const chunk: Chunk = { ...((given as Chunk).payload as object), ...(given as Chunk) };
  const text = String(chunk.text ?? chunk.delta ?? chunk.textDelta ?? "");
  switch (chunk.type) {
    case "text-delta":
    case "markdown_text":
      return { ...chunk, type: "text-delta", id: String(chunk.id), text };
    case "reasoning-delta":
      return { type: chunk.type, id: String(chunk.id), text };
    case "text-start":
    case "text-end":
    case "source":
      return chunk as ForeignPart;
    case "source-url":
    case "source-document":
      return { ...chunk, type: "source", sourceType: chunk.type.slice("source-".length) } as ForeignPart;
    case "file":
      return fileOf(chunk);
    case "tool-call":
    case "tool-input-available":
      return ofTool("tool-call", { input: chunk.args, ...chunk });
    case "tool-result":
    case "tool-output-available":
      return ofTool("tool-result", { output: chunk.result, ...chunk });
    case "tool-error":
    case "tool-output-error":
    case "tool-output-denied":
      return ofTool("tool-error", chunk);
    case "start-step":
    case "step-start":
      return { type: "step" };
    case "reset-step":
      return { type: chunk.type };
    case "finish": {
      const cutBy = CUTS[String(chunk.finishReason)];
      return cutBy && { type: "cut", cutBy };
    }
    case "tool-approval-request":
    case "tool-call-approval":
      if (chunk.isAutomatic) return undefined;
      throw new Error("The posted stream waits for an approval, which only an agent in `agents` can get.");
    case "abort":
      throw new Error("The posted stream was aborted.");
    case "error":
      throw chunk.error instanceof Error
        ? chunk.error
        : new Error("The posted stream failed.", { cause: chunk.error ?? chunk.errorText });
    default:
      return undefined;
  }
}
