import type { LanguageModelV4CallOptions, LanguageModelV4StreamPart } from "@ai-sdk/provider";
import type { Agent } from "../config/bot.ts";
import type { Log } from "../contract/host.ts";
import type { Recorder } from "../observe/index.ts";
import type { Fallback } from "../policy/models.ts";
import { wellFormed } from "../support/text.ts";
import { backoffMs, onAbort, sleep, TimeoutError, unlessAborted } from "../support/time.ts";
import { type Cut, cutOf, isPause } from "./finish-reason.ts";
import type { Meter, Tab } from "./meter.ts";
import { nameOf } from "./model.ts";
import { type CallFailure, ModelError } from "./model-error.ts";
import { type AssistantContent, StepContent } from "./step-content.ts";

const TRIES = 3;
const MAX_PAUSES = 5;
const BRIEF_WAIT_MS = 2000;
const MAX_RETRY_AFTER_MS = 30_000;
/** Twice what the largest models can write in one call. Only a runaway stream gets here. */
export const MAX_STEP_CHARS = 1_000_000;

export interface Step {
  text: string;
  content: AssistantContent;
  inputTokens: number;
  outputTokens: number;
  /** The size of the last prompt, where the step took several calls. */
  lastInputTokens?: number;
  cutBy?: Cut | undefined;
  /** Which fallback wrote it, counted from 1. */
  fallback?: number | undefined;
}

export interface StepOptions {
  signal: AbortSignal;
  log: Log;
  record?: Recorder;
  meter: Meter;
  fallbacks?: Fallback[] | undefined;
  /** The fallback to begin with, counted from 1. */
  first?: number | undefined;
  onText(delta: string): void;
  onReasoning?: ((delta: string) => void) | undefined;
  /** The text so far is void, and the step starts again. */
  onRestart(): void;
  /** An earlier step has said something, so the model may have nothing to add. */
  mayBeEmpty?: boolean;
}

type Finish = Extract<LanguageModelV4StreamPart, { type: "finish" }>;

/** What a try has shown of its cost, also when it fails. */
interface Heard {
  isBilled: boolean;
  finish?: Finish;
}

async function streamOnce(
  { model, timeoutMs }: Agent,
  call: LanguageModelV4CallOptions,
  options: StepOptions,
  tab: Tab,
  heard: Heard,
) {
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
  let isInputStreamed = false;
  const conclude = (reason: Finish["finishReason"] | undefined, cap: "length" | "budget") => {
    const written = { text, content: content.parts };
    return { ...written, cutBy: cutOf(written, reason, cap, options.mayBeEmpty) };
  };
  const cut = (cap: "length" | "budget") => {
    abort(new Error("The answer is too long"));
    return conclude({ unified: "length", raw: undefined }, cap);
  };
  try {
    const maxOutputTokens = tab.outputCap ?? call.maxOutputTokens;
    reader = (
      await unlessAborted(model.doStream({ ...call, maxOutputTokens, abortSignal: signal }), signal)
    ).stream.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const part = read.value;
      if (part.type === "error") throw part.error;
      if (part.type === "finish") heard.finish = part;
      isInputStreamed ||= part.type === "tool-input-delta";
      const output = "delta" in part ? part.delta : part.type === "tool-call" && !isInputStreamed && part.input;
      const admitted = !output || tab.admit(output);
      if (admitted !== true && !(await admitted)) return cut("budget");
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
      if (text.length > MAX_STEP_CHARS) return cut("length");
    }
    signal.throwIfAborted();
    return conclude(heard.finish?.finishReason, tab.outputCap ? "budget" : "length");
  } catch (error) {
    // A request that was given up may have been served all the same.
    heard.isBilled = Boolean(reader) || signal.aborted;
    abort(error);
    throw signal.reason;
  } finally {
    clearTimeout(timer);
    stopWatching();
  }
}

/** One model's tries at a call. `hasSuccessor`: another model can be asked, which is better than a long wait. */
async function keepTrying(agent: Agent, call: LanguageModelV4CallOptions, options: StepOptions, hasSuccessor: boolean) {
  const { model } = agent;
  const { signal } = options;
  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    const tab = await options.meter.open(model, call, signal);
    const recordEnd = options.record?.("model", nameOf(model));
    const heard: Heard = { isBilled: true };
    try {
      const step = await streamOnce(agent, call, options, tab, heard);
      const { costUsd, ...tokens } = tab.close(heard.finish?.usage);
      recordEnd?.({ ...tokens, costUsd });
      return { step: { ...step, ...tokens }, finish: heard.finish };
    } catch (cause) {
      const error = new ModelError(cause, { model: nameOf(model), prompt: call.prompt });
      if (!heard.isBilled) tab.cancel();
      recordEnd?.({ ...(heard.isBilled && tab.close(heard.finish?.usage)), error });
      signal.throwIfAborted();
      const { isRetryable, statusCode = 0, responseHeaders } = (cause ?? {}) as CallFailure;
      const askedMs = 1000 * Number(responseHeaders?.["retry-after"]) || 0;
      const isFinal = tries === TRIES || error.refusedPrompt || (isRetryable === false && statusCode >= 400);
      if (isFinal || (hasSuccessor && (cause instanceof TimeoutError || askedMs > BRIEF_WAIT_MS))) throw error;
      options.log.warn("The model failed and is asked again", { error });
      options.onRestart();
      await sleep(Math.max(backoffMs(2 * tries), Math.min(askedMs, MAX_RETRY_AFTER_MS)), signal);
    }
  }
}

/** Code that Anthropic runs for the model goes on only in the container in which it began. */
function sameContainer(finish: Finish | undefined): LanguageModelV4CallOptions["providerOptions"] {
  const { id } = (finish?.providerMetadata?.anthropic?.container ?? {}) as { id?: string };
  return id ? { anthropic: { container: { id } } } : undefined;
}

/** A response that the provider paused is sent back as it is, and what follows joins it as one step. */
async function writeThrough(
  agent: Agent,
  call: LanguageModelV4CallOptions,
  options: StepOptions,
  hasSuccessor: boolean,
) {
  let { step, finish }: { step: Step; finish: Finish | undefined } = await keepTrying(
    agent,
    call,
    options,
    hasSuccessor,
  );
  for (let pauses = 0; step.cutBy && isPause(finish?.finishReason) && pauses < MAX_PAUSES; pauses++) {
    const { text, content, inputTokens, outputTokens } = step;
    const prompt = [...call.prompt, { role: "assistant" as const, content }];
    const onRestart = () => {
      options.onRestart();
      options.onText(text);
    };
    const goOn = { ...call, prompt, providerOptions: sameContainer(finish) };
    const mayBeEmpty = options.mayBeEmpty || Boolean(text.trim());
    ({ step, finish } = await keepTrying(agent, goOn, { ...options, onRestart, mayBeEmpty }, hasSuccessor));
    step.text = text + step.text;
    step.content.unshift(...content);
    step.lastInputTokens = step.inputTokens;
    step.inputTokens += inputTokens;
    step.outputTokens += outputTokens;
  }
  return step;
}

/** Runs one model call. It tries again when that fails, hangs or returns nothing, and then asks each fallback. */
export async function generateStep(
  agent: Agent,
  callFor: (fallback: number | undefined) => LanguageModelV4CallOptions,
  options: StepOptions,
): Promise<Step> {
  const { fallbacks = [], first = 0 } = options;
  let refusal: ModelError | undefined;
  for (let passed = 0; ; passed++) {
    const fallback = (first + passed) % (fallbacks.length + 1) || undefined;
    const hasSuccessor = passed < fallbacks.length;
    try {
      const load = fallback && fallbacks[fallback - 1];
      const model = load ? await load().catch((cause: unknown) => Promise.reject(new ModelError(cause))) : agent.model;
      return { ...(await writeThrough({ ...agent, model }, callFor(fallback), options, hasSuccessor)), fallback };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // A model that objects to the prompt is at least there, and may take a smaller one.
      if (error.refusedPrompt) refusal ??= error;
      if (!hasSuccessor) throw refusal ?? error;
      options.log.warn("The model failed, so the next one is asked", { error });
      options.onRestart();
    }
  }
}
