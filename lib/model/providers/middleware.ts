import type {
  LanguageModelV4CallOptions as Call,
  LanguageModelV4,
  LanguageModelV4Middleware,
  LanguageModelV4StreamPart as Part,
} from "@ai-sdk/provider";
import { type LanguageModel, wrapLanguageModel } from "ai";
import type { WatchedModel } from "../watch.ts";
import { createNegotiator } from "./remedies.ts";
import { splitThinking, ThinkingSplitter } from "./thinking.ts";

/** Before an error that is a stream's first event there come at most its start and the event's raw form. */
const OPENING_PARTS = 3;
/** Chat Completions, whose servers differ. The Gateway reaches most makers through it. */
const CHAT_API = /^(?!google\.vertex)[^:]*\.chat:|^gateway:(?!anthropic\/|google\/|openai\/)/;
const RESPONSES_API = /^gateway:openai\/|\.responses:/;

const routeOf = ({ provider, modelId }: LanguageModelV4) => `${provider}:${modelId}`;

/** OpenAI keeps every chat unless it is told not to. Its provider then carries the reasoning along, encrypted. */
function unstored(call: Call): Call {
  const key = call.providerOptions?.azure ? "azure" : "openai";
  const own = call.providerOptions?.[key] ?? {};
  // These two point at what was stored.
  if (own.store !== undefined || own.previousResponseId || own.conversation) return call;
  return { ...call, providerOptions: { ...call.providerOptions, [key]: { ...own, store: false } } };
}

/** Starts a call and looks at its first event, as some servers answer 200 and refuse there. */
async function open(model: LanguageModelV4, call: Call) {
  const { stream, ...rest } = await model.doStream(call);
  const reader = stream.getReader();
  const opening: Part[] = [];
  let part: Part | undefined;
  do {
    // A broken stream fails again at the next read, where its caller knows that the request was served.
    part = (await reader.read().catch(() => undefined))?.value;
    if (part) opening.push(part);
  } while ((part?.type === "stream-start" || part?.type === "raw") && opening.length < OPENING_PARTS);
  return { result: { ...rest, stream: relay(opening, reader) }, refusal: part?.type === "error" ? part : undefined };
}

/** It reads only when it is read, which costs a fraction of a `TransformStream`. */
function relay(opening: Part[], reader: ReadableStreamDefaultReader<Part>): ReadableStream<Part> {
  const splitter = new ThinkingSplitter();
  return new ReadableStream<Part>(
    {
      async pull(controller) {
        for (;;) {
          const part = opening.shift() ?? (await reader.read()).value;
          if (part && splitter.isDone) return controller.enqueue(part);
          const parts = part ? splitter.take(part) : splitter.end();
          for (const each of parts) controller.enqueue(each);
          if (!part) return controller.close();
          if (parts.length) return;
        }
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 },
  );
}

/** All that is particular to a provider or a kind of server. Each model has one of its own, as it learns. */
function providerMiddleware(watched?: WatchedModel): LanguageModelV4Middleware {
  let negotiate: ReturnType<typeof createNegotiator> | undefined;
  function send<T>(model: LanguageModelV4, call: Call, once: (call: Call) => PromiseLike<T>): Promise<T> {
    const route = routeOf(model);
    negotiate ??= createNegotiator(CHAT_API.test(route), watched?.leftOut);
    const sending = negotiate(RESPONSES_API.test(route) ? unstored(call) : call, once);
    return watched ? watched.during(sending) : sending;
  }
  return {
    specificationVersion: "v4",
    async wrapStream({ model, params }) {
      let last: Awaited<ReturnType<typeof open>> | undefined;
      const once = async (call: Call) => {
        last?.result.stream.cancel().catch(() => {});
        last = undefined;
        last = await open(model, call);
        if (last.refusal) throw last.refusal.error;
        return last.result;
      };
      // A refusal that stands reaches the caller in the way that it came.
      return send(model, params, once).catch((error: unknown) => last?.result ?? Promise.reject(error));
    },
    async wrapGenerate({ model, params }) {
      const result = await send(model, params, (call) => model.doGenerate(call));
      return { ...result, content: splitThinking(result.content) };
    },
  };
}

/** It also adapts a model of an older AI SDK. */
export const withMiddleware = (model: Exclude<LanguageModel, string>, modelId?: string, watched?: WatchedModel) =>
  wrapLanguageModel({ model, modelId, middleware: providerMiddleware(watched) });
