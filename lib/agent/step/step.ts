import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { Fallback } from "../../config/agents.ts";
import { ModelError } from "../../model/error.ts";
import { isPause } from "../../model/finish-reason.ts";
import { Busy } from "../../support/limiter.ts";
import type { ModelRequest } from "./model-call.ts";
import { mergeOptions, sameContainer } from "./provider-options.ts";
import { toAssistantParts } from "./response.ts";
import { keepTrying, type Step, type TryOptions } from "./tries.ts";

const MAX_PAUSES = 5;

export interface StepOptions extends TryOptions {
  model: LanguageModelV4;
  fallbacks?: Fallback[] | undefined;
  /** The fallback to begin with, counted from 1. */
  first?: number | undefined;
  /** Called for each try. */
  requestFor(model: LanguageModelV4, fallback: number | undefined): ModelRequest | Promise<ModelRequest>;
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
    return request;
  };
  let step = await keepTrying(model, begin, options, hasSuccessor);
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
      return { ...request, messages, providerOptions };
    };
    const rest = await keepTrying(model, goOn, following, hasSuccessor).catch((error: unknown) => {
      if (error instanceof ModelError || error instanceof Busy) options.onFailedTry(true);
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

/**
 * Gets one step from a model. It tries again when that fails, hangs or returns nothing, and then asks each fallback.
 * It throws a `Busy` if any of them is worth waiting for.
 */
export async function generateStep(options: StepOptions): Promise<Step> {
  const { fallbacks = [], first = 0 } = options;
  let refusal: ModelError | undefined;
  let busy: Busy | undefined;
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
      if (error instanceof Busy) busy = busy && busy.retryAfterMs <= error.retryAfterMs ? busy : error;
      else if (!(error instanceof ModelError)) throw error;
      // A model that objects to the prompt is at least there, and may take a smaller one. An earlier one may take it whole.
      else if (error.refusedPrompt && !busy) refusal ??= error;
      if (busy && fallbacks.length) busy.limit = undefined;
      if (!hasSuccessor) throw refusal ?? busy ?? error;
      options.log.warn("The model failed, so the next one is asked", { error });
    }
  }
}
