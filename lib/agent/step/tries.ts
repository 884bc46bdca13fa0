import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModelUsage } from "ai";
import type { Log } from "../../contract/host.ts";
import { ModelError } from "../../model/error.ts";
import { type Caller, type Gate, limitNameOf } from "../../model/gate.ts";
import { nameOf } from "../../model/load.ts";
import { Halt } from "../../policy/hold.ts";
import type { Charge, Meter, Usage } from "../../policy/meter.ts";
import type { Recorder } from "../../store/timeline.ts";
import { Busy, HOLD_MS } from "../../support/limiter.ts";
import { backoffMs, retrying, TimeoutError } from "../../support/time.ts";
import { type Listener, ModelCall, type ModelRequest, type ModelResponse } from "./model-call.ts";
import { mergeOptions, neededOptions } from "./provider-options.ts";
import type { CallLimits } from "./watchdog.ts";

/** For a longer wait, another model is the better choice. */
const BRIEF_WAIT_MS = 2000;
const PROBE: ModelRequest = {
  instructions: [],
  messages: [{ role: "user", content: "Reply with OK." }],
  maxOutputTokens: 16,
};

export interface Step extends ModelResponse {
  /** One for each call that it took. */
  charges: Charge[];
  /** Which fallback wrote it, counted from 1. */
  fallback?: number | undefined;
}

/** How a call takes its turn at the model. */
export interface Queue extends Caller {
  gateOf(model: string): Gate;
  /** How long a failure that may pass is waited out, in all. With zero, it is final. */
  patienceMs: number;
  /** The turn was put off for this very call, so one try shows whether that has helped. */
  hasWaited(): boolean;
}

export interface TryOptions extends Listener {
  /** The size of the tools in the request. */
  toolTokens?: number | undefined;
  limits(): CallLimits;
  maxRetries?: number | undefined;
  log: Log;
  record?: Recorder | undefined;
  meter: Meter;
  queue: Queue;
  /** A try has failed, so its text is void. `wasServed`: the provider may have acted on it. */
  onFailedTry(wasServed: boolean): void;
}

type Requesting = () => ModelRequest | Promise<ModelRequest>;

const usageOf = (usage: LanguageModelUsage | undefined): Usage | undefined =>
  usage && {
    inputTokens: {
      total: usage.inputTokens,
      cacheRead: usage.inputTokenDetails.cacheReadTokens,
      cacheWrite: usage.inputTokenDetails.cacheWriteTokens,
    },
    outputTokens: { total: usage.outputTokens },
  };

async function callModel(model: LanguageModelV4, request: ModelRequest, options: TryOptions): Promise<Step> {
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
    const error = cause instanceof Halt ? cause : new ModelError(cause, { model: nameOf(model), prompt });
    if (!call.isBilled) metered.cancel();
    recordEnd?.({ ...(call.isBilled && metered.close(usageOf(call.end?.usage))), error });
    signal.throwIfAborted();
    if (error instanceof ModelError) options.onFailedTry(call.isBilled);
    throw error;
  }
}

/** One call, once the model's gate lets it through. */
async function tryOnce(
  model: LanguageModelV4,
  request: Requesting,
  options: TryOptions,
  waitMs: number,
): Promise<Step> {
  const { queue, signal } = options;
  const pass = await queue.gateOf(nameOf(model)).enter(queue, Math.max(0, waitMs), signal);
  if (!pass) throw busy(model, queue);
  try {
    const step = await callModel(model, await request(), { ...options, onAccepted: pass.onAccepted });
    pass.end();
    return step;
  } catch (error) {
    pass.end(error instanceof ModelError ? error : undefined);
    throw error;
  }
}

function busy(model: LanguageModelV4, { rateLimits, patienceMs }: Queue, cause?: ModelError): Busy {
  const limit = limitNameOf(nameOf(model));
  const retryAfterMs = Math.max(rateLimits.waitMs(limit), cause?.retryAfterMs ?? 0);
  return Object.assign(new Busy("model", cause), { limit, retryAfterMs, patienceMs });
}

/** Tells an outage from a prompt that the provider fails on, by a prompt that can have no fault. */
async function isUp(
  model: LanguageModelV4,
  { signal, log, record, meter, queue, limits }: TryOptions,
): Promise<boolean> {
  if (queue.gateOf(nameOf(model)).isDown) return false;
  const quiet = { signal, log, record, meter, queue, limits, onText() {}, onFailedTry() {} };
  return tryOnce(model, () => PROBE, quiet, 0).then(
    () => true,
    (error: unknown) => signal.throwIfAborted() ?? (error instanceof ModelError && !error.mayPass),
  );
}

/**
 * One model's tries at a call. It throws a `Busy` if a later try may do better, and otherwise the last `ModelError`.
 * `hasSuccessor`: another model can be asked, which is better than a wait.
 */
export async function keepTrying(
  model: LanguageModelV4,
  request: Requesting,
  options: TryOptions,
  hasSuccessor: boolean,
): Promise<Step> {
  const { signal, log, queue, maxRetries } = options;
  const holdsUntil = performance.now() + HOLD_MS;
  const mayWait = queue.patienceMs > 0;
  let last: ModelError | undefined;
  const gateMs = () => (hasSuccessor ? (last ? BRIEF_WAIT_MS : 0) : holdsUntil - performance.now());

  function round(mayBeOutage: boolean): Promise<Step> {
    function pauseMs(error: unknown, failures: number): number | undefined {
      if (!(error instanceof ModelError)) return undefined;
      last = error;
      // The gate keeps a wait that was asked for.
      const ms = backoffMs(error.retryAfterMs ? 0 : 2 * failures);
      // A short spell is over sooner than a wake-up would come.
      const sitsOut = error.isBusy && mayWait && !hasSuccessor && maxRetries === undefined;
      const hasTries = sitsOut ? ms + error.retryAfterMs < gateMs() : failures <= (maxRetries ?? 2);
      const isSlow = error.cause instanceof TimeoutError;
      const isEnough = isSlow ? hasSuccessor || mayWait : mayBeOutage && error.mayPass && queue.hasWaited();
      if (!hasTries || isEnough || error.isFinal || (options.limits().totalMs ?? Infinity) <= 0) return undefined;
      log.warn("The model failed and is asked again", { error });
      return ms;
    }
    return retrying(() => tryOnce(model, request, options, gateMs()), pauseMs, signal);
  }

  function rethrow(error: unknown, isWorthWaiting: (failure: ModelError) => boolean): never {
    if (error instanceof Busy) throw busy(model, queue, last);
    throw error instanceof ModelError && mayWait && isWorthWaiting(error) ? busy(model, queue, error) : error;
  }

  try {
    return await round(true);
  } catch (error) {
    const isInDoubt = error instanceof ModelError && error.mayPass && !error.isBusy && mayWait && !hasSuccessor;
    if (!isInDoubt || !(await isUp(model, options))) rethrow(error, ({ mayPass }) => mayPass);
    // The outage may have ended just now.
    return round(false).catch((again: unknown) => rethrow(again, ({ isBusy }) => isBusy));
  }
}
