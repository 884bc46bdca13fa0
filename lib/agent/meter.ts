import type { LanguageModelV4Usage } from "@ai-sdk/provider";
import type { ModelMessage } from "ai";

/** What a model call is about to send. */
export interface Metered {
  prompt: ModelMessage[];
  toolTokens?: number | undefined;
  maxOutputTokens?: number | undefined;
}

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
export interface Tab {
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
  open(model: { modelId: string }, call: Metered, signal: AbortSignal): Promise<Tab>;
}
