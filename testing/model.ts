import { readJson } from "../lib/support/parse.ts";
import { sleep } from "../lib/support/time.ts";
import { type Fields, isFields, randomHex } from "./platform/values.ts";

/** How the fake model answers one call. Chunks are counted over the text's pieces, then the tool calls. */
export interface Script {
  text?: string;
  chunkChars?: number;
  chunkMs?: number;
  firstChunkMs?: number;
  toolCalls?: { name: string; input: unknown }[];
  /** As OpenAI spells it: "stop", "length", "content_filter" or "tool_calls". */
  finishReason?: string;
  /** What it reports. Default: 10. */
  inputTokens?: number;
  status?: number;
  errorMessage?: string;
  headers?: Record<string, string>;
  /** The body fails, like a connection that was reset. */
  breakAfterChunks?: number;
  /** The body ends cleanly, but with no finish reason. */
  endAfterChunks?: number;
  /** Nothing more comes until the caller gives up. 0 hangs before the first chunk. */
  hangAfterChunks?: number;
  pauseAfterChunks?: { count: number; until: Promise<unknown> };
}

export interface ModelCall {
  body: Fields & { messages: Fields[] };
  /** The text of all messages, joined by line breaks. */
  prompt: string;
  /** The response has neither ended nor been abandoned. */
  open: boolean;
  /** What it reported, if it got that far. */
  usage?: { prompt_tokens: number; completion_tokens: number };
}

export interface FakeModel {
  env: { MODEL: string; OPENAI_COMPATIBLE_BASE_URL: string; OPENAI_COMPATIBLE_API_KEY: string };
  calls: ModelCall[];
  script: Script | ((call: ModelCall, index: number) => Script);
  fetch(request: Request): Promise<Response>;
}

const DEFAULT_TEXT = "This is the fake model's answer.";
const DEFAULT_CHUNK_CHARS = 16;

/** An OpenAI-compatible server that streams what its `script` says. */
export function createFakeModel({ origin }: { origin: string }): FakeModel {
  const apiKey = `fake-${randomHex(24)}`;
  const model: FakeModel = {
    env: {
      MODEL: "openai-compatible/fake",
      OPENAI_COMPATIBLE_BASE_URL: `${origin}/v1`,
      OPENAI_COMPATIBLE_API_KEY: apiKey,
    },
    calls: [],
    script: {},
    async fetch(request) {
      request.signal.throwIfAborted();
      if (request.method !== "POST" || !request.url.endsWith("/v1/chat/completions")) return failure(404, "Not found");
      if (request.headers.get("authorization") !== `Bearer ${apiKey}`) return failure(401, "Incorrect API key");
      const body = readJson(await request.text());
      if (!isFields(body) || !Array.isArray(body.messages) || body.messages.length === 0 || body.stream !== true) {
        return failure(400, "Expected a JSON body with messages and stream: true");
      }
      const { messages } = body;
      const call: ModelCall = { body: { ...body, messages }, prompt: messages.flatMap(textsOf).join("\n"), open: true };
      const index = model.calls.push(call) - 1;
      const script = typeof model.script === "function" ? model.script(call, index) : model.script;
      if (script.status !== undefined && script.status !== 200) {
        call.open = false;
        return failure(script.status, script.errorMessage ?? "The fake model failed", script.headers);
      }
      const headers = { "content-type": "text/event-stream", ...script.headers };
      return new Response(toBody(play(script, call), call, request), { headers });
    },
  };
  return model;
}

function failure(status: number, message: string, headers?: Record<string, string>): Response {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  return Response.json({ error: { message, type } }, { status, headers });
}

function textsOf({ content }: Fields): string[] {
  if (Array.isArray(content)) return content.flatMap((part) => part.text ?? []);
  return typeof content === "string" ? [content] : [];
}

function deltasOf({
  toolCalls = [],
  text = toolCalls.length > 0 ? "" : DEFAULT_TEXT,
  chunkChars = DEFAULT_CHUNK_CHARS,
}: Script): Fields[] {
  // By code point, since a real server never sends half a surrogate pair.
  const pieces = text.match(new RegExp(`.{1,${chunkChars}}`, "gsu")) ?? [];
  return [
    ...pieces.map((content) => ({ content })),
    ...toolCalls.map(({ name, input }, index) => ({
      tool_calls: [
        { index, id: `call_${randomHex(16)}`, type: "function", function: { name, arguments: JSON.stringify(input) } },
      ],
    })),
  ];
}

/** Yields the data of each server-sent event. */
async function* play(script: Script, call: ModelCall): AsyncGenerator<string> {
  const head = { id: `chatcmpl-${randomHex(16)}`, object: "chat.completion.chunk", created: 0, model: "fake" };
  const deltas = deltasOf(script);
  for (let sent = 0; sent <= deltas.length; sent++) {
    if (sent === script.pauseAfterChunks?.count) await script.pauseAfterChunks.until;
    if (sent === script.hangAfterChunks) await new Promise(() => {});
    if (sent === script.endAfterChunks) return;
    if (sent === script.breakAfterChunks) {
      // An error discards whatever is still queued downstream, so let the reader take that first.
      await sleep(10);
      throw new TypeError("terminated");
    }
    const delta = deltas[sent];
    const waitMs = sent === 0 ? script.firstChunkMs : delta && script.chunkMs;
    if (waitMs) await sleep(waitMs);
    if (delta)
      yield JSON.stringify({
        ...head,
        choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }],
      });
  }
  const finishReason = script.finishReason ?? (script.toolCalls?.length ? "tool_calls" : "stop");
  const { inputTokens = 10 } = script;
  const usage = {
    prompt_tokens: inputTokens,
    completion_tokens: deltas.length,
    total_tokens: inputTokens + deltas.length,
  };
  call.usage = usage;
  yield JSON.stringify({ ...head, choices: [{ index: 0, delta: {}, finish_reason: finishReason }], usage });
  yield "[DONE]";
}

/** Node stops passing an abort on to a request that has been collected, so each lasts as long as its call. */
const requests = new WeakMap<ModelCall, Request>();

function toBody(events: AsyncGenerator<string>, call: ModelCall, request: Request): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    start(controller) {
      requests.set(call, request);
      const abort = () => {
        call.open = false;
        controller.error(request.signal.reason);
      };
      if (request.signal.aborted) abort();
      else request.signal.addEventListener("abort", abort, { once: true });
    },
    async pull(controller) {
      const next = await events.next().catch((error: unknown) => {
        call.open = false;
        throw error;
      });
      if (!call.open) return;
      if (!next.done) return controller.enqueue(encoder.encode(`data: ${next.value}\n\n`));
      call.open = false;
      controller.close();
    },
    cancel() {
      call.open = false;
    },
  });
}
