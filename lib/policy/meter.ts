import type { LanguageModelV4Usage } from "@ai-sdk/provider";
import type { Price } from "../config/policy.ts";
import type { Amounts } from "../store/budgets.ts";
import type { StoryEvent } from "../store/timeline.ts";
import { estimateInput, estimateOutput, MARGIN, type Metered } from "./estimate.ts";
import { Halt, type Hold, mustWait, NOTHING, plus } from "./hold.ts";
import { boundOf, costOf, type PriceOf } from "./prices.ts";

/** With room for less, a call is not worth its prompt. */
const LEAST_OUTPUT_TOKENS = 256;
/** No model's count is this far below the estimate, so a budget does not believe one that is. */
const LEAST_SHARE_OF_ESTIMATE = 0.1;
/** Larger than any context window. */
const MAX_BELIEVED_TOKENS = 50_000_000;

export interface Usage {
  inputTokens?: Partial<LanguageModelV4Usage["inputTokens"]>;
  outputTokens?: Partial<LanguageModelV4Usage["outputTokens"]>;
}

export interface Charge {
  inputTokens: number;
  outputTokens: number;
  /** How many of the input tokens the provider read from its cache. */
  cachedTokens: number;
  /** Missing when the model has no price. */
  costUsd?: number | undefined;
}

/** One try at a model call, for which there is room in the budgets. */
export interface MeteredCall {
  /** Set when the budget leaves less than the call would otherwise be allowed. */
  outputCap: number | undefined;
  /** Counts output as it arrives. It is a promise only when more has to be reserved, and false ends the call. */
  admit(output: string): true | Promise<boolean>;
  /** What the provider does not report is estimated. `rest` is output that did not pass through `admit`. */
  close(usage: Usage | undefined, rest?: string): Charge;
  /** The provider turned the request down, which costs nothing. */
  cancel(): void;
}

export interface Meter {
  /** Throws a `Halt` if the call may not be made. */
  open(model: { modelId: string }, call: Metered, signal: AbortSignal): Promise<MeteredCall>;
}

export interface Tariff {
  priceOf: PriceOf;
  /** Hears the size of a call's instructions and tools. */
  noteFixedTokens(tokens: number): void;
  /** What to reserve for the output of a call that has no cap. */
  outputTokensOf(modelId: string): number;
  /** Hears the output of a call that passed its reservation unseen, as reasoning that is not streamed does. */
  noteOverrun(modelId: string, outputTokens: number): void;
}

const believed = (reported: number | undefined, otherwise: number) =>
  Math.ceil(reported !== undefined && reported > 0 && reported <= MAX_BELIEVED_TOKENS ? reported : otherwise);

/** How many of `wanted` output tokens fit in what was set aside for them. */
function outputWithin({ tokens, usd }: Amounts, price: Price | undefined, wanted: number): number {
  const each = boundOf(price, 0, 1).usd;
  return Math.max(0, Math.min(wanted, Math.floor(Math.min(tokens, each ? usd / each : tokens) + 0.001)));
}

function billOf(usage: Usage | undefined, input: number, output: number, price: Price | undefined) {
  const inputTokens = believed(usage?.inputTokens?.total, input);
  const outputTokens = believed(usage?.outputTokens?.total, output);
  const read = Math.min(inputTokens, believed(usage?.inputTokens?.cacheRead, 0));
  const written = Math.min(inputTokens - read, believed(usage?.inputTokens?.cacheWrite, 0));
  const countedInput = Math.max(inputTokens, Math.floor(input * LEAST_SHARE_OF_ESTIMATE));
  const countedOutput = Math.max(outputTokens, Math.floor(output * LEAST_SHARE_OF_ESTIMATE));
  const costUsd = price && costOf(price, inputTokens, outputTokens, read, written);
  return {
    charge: { inputTokens, outputTokens, cachedTokens: read, costUsd },
    cost: {
      tokens: countedInput + countedOutput,
      usd: price ? costOf(price, countedInput, countedOutput, read, written) : 0,
    },
  };
}

/** Pays for model calls from a hold on the budgets. */
export function createMeter(hold: Hold, { priceOf, noteFixedTokens, outputTokensOf, noteOverrun }: Tariff): Meter {
  return {
    async open({ modelId }, call, signal): Promise<MeteredCall> {
      const price = priceOf(modelId);
      const input = estimateInput(call);
      noteFixedTokens(input.fixed);
      const forInput = boundOf(price, Math.ceil(input.total * MARGIN), 0);
      const forOutput = (tokens: number) => boundOf(price, 0, tokens);
      const wanted = call.maxOutputTokens ?? outputTokensOf(modelId);
      const least = plus(forInput, forOutput(Math.min(wanted, LEAST_OUTPUT_TOKENS)));
      let taken = await hold.take(least, plus(forInput, forOutput(wanted)), signal);
      let allowed = outputWithin(plus(taken, forInput, -1), price, wanted);
      let written = 0;

      /** Doubles the allowance, so that a long answer goes to the store only a few times. */
      async function extend(piece: number): Promise<boolean> {
        const short = Math.ceil(written + piece - allowed);
        const more = Math.max(short, allowed);
        try {
          const extra = await hold.take(forOutput(short), forOutput(more), signal, true);
          taken = plus(taken, extra);
          allowed += outputWithin(extra, price, more);
          written += piece;
          return true;
        } catch (error) {
          if (!(error instanceof Halt) || mustWait(error)) throw error;
          written = allowed;
          return false;
        }
      }

      return {
        outputCap: allowed < wanted ? allowed : undefined,
        admit(output) {
          const piece = estimateOutput(output);
          if (written + piece > allowed) return extend(piece);
          written += piece;
          return true;
        },
        close(usage, rest = "") {
          const { charge, cost } = billOf(usage, input.total, written + estimateOutput(rest), price);
          if (charge.outputTokens > allowed) noteOverrun(modelId, charge.outputTokens);
          hold.pay(taken, cost);
          return charge;
        },
        cancel: () => hold.pay(taken, NOTHING),
      };
    },
  };
}

/** Adds each call that is charged to `calls`, for work that has no turn's timeline to do so. */
export const noting = (meter: Meter, calls: StoryEvent[], prefix: string): Meter => ({
  async open(model, ...rest) {
    const call = await meter.open(model, ...rest);
    const at = Date.now();
    return {
      ...call,
      close(...args) {
        const charge = call.close(...args);
        calls.push({ kind: "model", name: prefix + model.modelId, at, ms: Date.now() - at, ...charge });
        return charge;
      },
    };
  },
});
