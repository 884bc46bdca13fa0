import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModelUsage } from "ai";
import type { Fallback } from "../../config/agents.ts";
import type { Log } from "../../contract/host.ts";
import { type CallFailure, ModelError } from "../../model/error.ts";
import { isPause } from "../../model/finish-reason.ts";
import { nameOf } from "../../model/load.ts";
import type { Charge, Meter, Usage } from "../../policy/meter.ts";
import type { Recorder } from "../../store/timeline.ts";
import { backoffMs, retrying, TimeoutError } from "../../support/time.ts";
import { type Listener, ModelCall, type ModelRequest, type ModelResponse } from "./model-call.ts";
import { mergeOptions, neededOptions, sameContainer } from "./provider-options.ts";
import { toAssistantParts } from "./response.ts";
import type { CallLimits } from "./watchdog.ts";

const MAX_PAUSES = 5;
const BRIEF_WAIT_MS = 2000;
const MAX_RETRY_AFTER_MS = 30_000;

export interface Step extends ModelResponse {
  /** One for each call that it took. */
  charges: Charge[];
  /** Which fallback wrote it, counted from 1. */
  fallback?: number | undefined;
}

export interface StepOptions extends Listener {
  model: LanguageModelV4;
  fallbacks?: Fallback[] | undefined;
  /** The fallback to begin with, counted from 1. */
  first?: number | undefined;
  /** Called for each try. */
  requestFor(model: LanguageModelV4, fallback: number | undefined): ModelRequest | Promise<ModelRequest>;
  /** The size of the tools in that request. */
  toolTokens?: number | undefined;
  limits(): CallLimits;
  maxRetries?: number | undefined;
  log: Log;
  record?: Recorder;
  meter: Meter;
  /** A try has failed, so its text is void. `wasServed`: the provider may have acted on it. */
  onFailedTry(wasServed: boolean): void;
}

const usageOf = (usage: LanguageModelUsage | undefined): Usage | undefined =>
  usage && {
    inputTokens: {
      total: usage.inputTokens,
      cacheRead: usage.inputTokenDetails.cacheReadTokens,
      cacheWrite: usage.inputTokenDetails.cacheWriteTokens,
    },
    outputTokens: { total: usage.outputTokens },
  };

async function tryOnce(model: LanguageModelV4, request: ModelRequest, options: StepOptions): Promise<Step> {
  const { signal, toolTokens } = options;
  signal.throwIfAborted();
  const prompt = [...request.instructions, ...request.messages];
  const metered = await options.meter.open(
    model,
    { prompt, toolTokens, maxOutputTokens: request.maxOutputTokens },
    signal,
  );
  const recordEnd = options.record?.("model", nameOf(model));
  const providerOptions = mergeOptions(neededOptions(model, request.tools), request.providerOptions);
  const call = new ModelCall(model, { ...request, providerOptions });
  try {
    const response = await call.run(metered, options.limits(), options);
    const charge = metered.close(usageOf(call.end?.usage));
    recordEnd?.(charge);
    return { ...response, charges: [charge] };
  } catch (cause) {
    const error = new ModelError(cause, { model: nameOf(model), prompt });
    if (!call.isBilled) metered.cancel();
    recordEnd?.({ ...(call.isBilled && metered.close(usageOf(call.end?.usage))), error });
    signal.throwIfAborted();
    options.onFailedTry(call.isBilled);
    throw error;
  }
}

/** One model's tries at a call. `hasSuccessor`: another model can be asked, which is better than a long wait. */
function keepTrying(attempt: () => Promise<Step>, options: StepOptions, hasSuccessor: boolean): Promise<Step> {
  const { signal, log, maxRetries = 2 } = options;
  function waitMs(error: unknown, failures: number): number | undefined {
    if (!(error instanceof ModelError) || failures > maxRetries || error.refusedPrompt) return undefined;
    const { isRetryable, statusCode = 0, responseHeaders } = (error.cause ?? {}) as CallFailure;
    const askedMs = 1000 * Number(responseHeaders?.["retry-after"]) || 0;
    const isSlow = error.cause instanceof TimeoutError || askedMs > BRIEF_WAIT_MS;
    const isOutOfTime = (options.limits().totalMs ?? Infinity) <= 0;
    if ((isRetryable === false && statusCode >= 400) || (hasSuccessor && isSlow) || isOutOfTime) return undefined;
    log.warn("The model failed and is asked again", { error });
    return Math.max(backoffMs(2 * failures), Math.min(askedMs, MAX_RETRY_AFTER_MS));
  }
  return retrying(attempt, waitMs, signal);
}

/** A response that the provider paused is sent back as it is, and what follows joins it as one step. */
async function writeThrough(
  model: LanguageModelV4,
  fallback: number | undefined,
  options: StepOptions,
  hasSuccessor: boolean,
): Promise<Step> {
  let request: ModelRequest;
  const begin = async () => {
    request = await options.requestFor(model, fallback);
    return tryOnce(model, request, options);
  };
  let step = await keepTrying(begin, options, hasSuccessor);
  for (let pauses = 0; step.cutBy && isPause(step.report?.rawFinishReason) && pauses < MAX_PAUSES; pauses++) {
    const before = step;
    let gap = /\S$/.test(before.text) ? "\n\n" : "";
    let isGapShown = false;
    const following: StepOptions = {
      ...options,
      mayBeEmpty: options.mayBeEmpty || Boolean(before.text.trim()),
      onText(delta) {
        options.onText(isGapShown ? delta : gap + delta);
        isGapShown = true;
      },
      onFailedTry(wasServed) {
        options.onFailedTry(wasServed);
        options.onText(before.text);
        isGapShown = false;
      },
    };
    const goOn = async () => {
      const content = await toAssistantParts(before.content, request.tools);
      const messages = [...request.messages, { role: "assistant" as const, content }];
      const providerOptions = mergeOptions(request.providerOptions, sameContainer([before.report]));
      return tryOnce(model, { ...request, messages, providerOptions }, following);
    };
    const rest = await keepTrying(goOn, following, hasSuccessor).catch((error: unknown) => {
      if (error instanceof ModelError) options.onFailedTry(true);
      throw error;
    });
    if (!rest.text) gap = "";
    step = {
      ...rest,
      text: before.text + gap + rest.text,
      content: [...before.content, ...rest.content],
      charges: [...before.charges, ...rest.charges],
    };
  }
  return { ...step, fallback };
}

/** Gets one step from a model. It tries again when that fails, hangs or returns nothing, and then asks each fallback. */
export async function generateStep(options: StepOptions): Promise<Step> {
  const { fallbacks = [], first = 0 } = options;
  let refusal: ModelError | undefined;
  for (let passed = 0; ; passed++) {
    const fallback = (first + passed) % (fallbacks.length + 1) || undefined;
    const hasSuccessor = passed < fallbacks.length;
    try {
      const load = fallback && fallbacks[fallback - 1];
      const model = load
        ? await load().catch((cause: unknown) => Promise.reject(new ModelError(cause)))
        : options.model;
      return await writeThrough(model, fallback, options, hasSuccessor);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // A model that objects to the prompt is at least there, and may take a smaller one.
      if (error.refusedPrompt) refusal ??= error;
      if (!hasSuccessor) throw refusal ?? error;
      options.log.warn("The model failed, so the next one is asked", { error });
    }
  }
}
