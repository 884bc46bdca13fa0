import type { LanguageModelV4CallOptions, LanguageModelV4StreamPart } from "@ai-sdk/provider";
import type { Agent } from "../config/bot.ts";
import type { Log } from "../contract/host.ts";
import type { Recorder } from "../observe/index.ts";
import { safeMessage } from "../support/log.ts";
import { wellFormed } from "../support/text.ts";
import { backoffMs, onAbort, sleep, TimeoutError, unlessAborted } from "../support/time.ts";
import { type AssistantContent, StepContent, toolCallsIn } from "./step-content.ts";

const TRIES = 3;
const MAX_RETRY_AFTER_MS = 30_000;
/** Twice what the largest models can write in one call. Only a runaway stream gets here. */
export const MAX_STEP_CHARS = 1_000_000;

export interface Step {
  text: string;
  content: AssistantContent;
  inputTokens: number;
  outputTokens: number;
  /** Why the text is not whole, if it is not. */
  cutBy?: "length" | "content-filter";
}

export interface StepOptions {
  signal: AbortSignal;
  log: Log;
  record?: Recorder;
  onText(delta: string): void;
  onReasoning?: ((delta: string) => void) | undefined;
  /** The text so far is void, and the step starts again. */
  onRestart(): void;
  /** An earlier step has said something, so the model may have nothing to add. */
  mayBeEmpty?: boolean;
}

interface CallFailure {
  name?: string;
  isRetryable?: boolean;
  statusCode?: number;
  responseHeaders?: Record<string, string>;
}

export class ModelError extends Error {
  override name = "ModelError";
  /** The provider objects to the prompt itself, so sending it again will not help. */
  readonly refusedPrompt: boolean;

  constructor(cause: unknown) {
    const message = cause instanceof Error ? safeMessage(cause) : (cause as { message?: unknown } | undefined)?.message;
    super(typeof message === "string" ? message : String(cause), { cause: cause instanceof Error ? cause : undefined });
    const { statusCode = 0, name } = (cause ?? {}) as CallFailure;
    this.refusedPrompt = [400, 413, 415, 422].includes(statusCode) || name === "AI_UnsupportedFunctionalityError";
  }
}

type Finish = Extract<LanguageModelV4StreamPart, { type: "finish" }>;

function conclude(
  text: string,
  content: AssistantContent,
  { finishReason: reason, usage }: Partial<Finish>,
  mayBeEmpty = false,
): Step {
  const unified = reason?.unified;
  // A connection that closes early ends the stream with no reason from the provider.
  if (!unified || unified === "error" || unified === "interrupted" || (unified === "other" && !reason.raw)) {
    throw new Error("The model's stream ended before its answer did");
  }
  const step = {
    text,
    content,
    inputTokens: usage?.inputTokens.total ?? 0,
    outputTokens: usage?.outputTokens.total ?? 0,
  };
  if (unified === "content-filter" || (unified === "length" && text.trim())) return { ...step, cutBy: unified };
  if (!text.trim() && !toolCallsIn(content).length && !(mayBeEmpty && unified === "stop"))
    throw new Error(`The model returned nothing (${unified})`);
  return step;
}

async function streamOnce({ model, timeoutMs }: Agent, call: LanguageModelV4CallOptions, options: StepOptions) {
  const controller = new AbortController();
  const { signal } = controller;
  let reader: ReadableStreamDefaultReader<LanguageModelV4StreamPart> | undefined;
  // Cancelling the reader ends a pending read even where the provider ignores the signal.
  const abort = (reason: unknown) => {
    controller.abort(reason);
    reader?.cancel().catch(() => {});
  };
  let heardAt = performance.now();
  const watch = () => {
    const leftMs = heardAt + timeoutMs - performance.now();
    if (leftMs > 0) timer = setTimeout(watch, leftMs);
    else abort(new TimeoutError(`The model was silent for ${timeoutMs} ms`));
  };
  let timer = setTimeout(watch, timeoutMs);
  const stopWatching = onAbort(options.signal, abort);

  const content = new StepContent();
  let text = "";
  let halfCharacter = "";
  let unseenChars = 0;
  let finish: Partial<Finish> = {};
  try {
    reader = (await unlessAborted(model.doStream({ ...call, abortSignal: signal }), signal)).stream.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const part = read.value;
      if (part.type === "error") throw part.error;
      if (part.type === "finish") finish = part;
      if (part.type !== "ping") heardAt = performance.now();
      content.add(part);
      if (part.type === "reasoning-delta" || part.type === "tool-input-delta") unseenChars += part.delta.length;
      if (unseenChars > MAX_STEP_CHARS) throw new Error("The model's reasoning or tool input does not end");
      if (part.type === "reasoning-delta") options.onReasoning?.(part.delta);
      if (part.type !== "text-delta") continue;
      // A character's two halves can arrive in separate deltas.
      const joined = halfCharacter + part.delta;
      halfCharacter = /[\ud800-\udbff]/.test(joined.slice(-1)) ? joined.slice(-1) : "";
      const delta = wellFormed(halfCharacter ? joined.slice(0, -1) : joined);
      text += delta;
      options.onText(delta);
      if (text.length <= MAX_STEP_CHARS) continue;
      abort(new Error("The answer is too long"));
      return conclude(text, content.parts, { finishReason: { unified: "length", raw: undefined } });
    }
    signal.throwIfAborted();
    return conclude(text, content.parts, finish, options.mayBeEmpty);
  } catch (error) {
    abort(error);
    throw signal.reason;
  } finally {
    clearTimeout(timer);
    stopWatching();
  }
}

/** Runs one model call, and tries again when it fails, hangs or returns nothing. */
export async function generateStep(
  agent: Agent,
  call: LanguageModelV4CallOptions,
  options: StepOptions,
): Promise<Step> {
  for (let tries = 1; ; tries++) {
    options.signal.throwIfAborted();
    const recordEnd = options.record?.("model", agent.model.modelId);
    try {
      const step = await streamOnce(agent, call, options);
      recordEnd?.({ inputTokens: step.inputTokens, outputTokens: step.outputTokens });
      return step;
    } catch (cause) {
      const error = new ModelError(cause);
      recordEnd?.({ error });
      options.signal.throwIfAborted();
      const { isRetryable, statusCode = 0, responseHeaders } = (cause ?? {}) as CallFailure;
      if (tries === TRIES || error.refusedPrompt || (isRetryable === false && statusCode >= 400)) throw error;
      options.log.warn("The model failed and is asked again", { error });
      options.onRestart();
      const askedMs = 1000 * Number(responseHeaders?.["retry-after"]) || 0;
      await sleep(Math.max(backoffMs(2 * tries), Math.min(askedMs, MAX_RETRY_AFTER_MS)), options.signal);
    }
  }
}
