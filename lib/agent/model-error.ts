import { safeMessage } from "../support/log.ts";

export interface CallFailure {
  name?: string;
  isRetryable?: boolean;
  statusCode?: number;
  responseHeaders?: Record<string, string>;
}

/** Anthropic answers 400 when credit or a spending limit runs out, and Google for a wrong key. */
const ACCOUNT_IN_A_400 =
  /credit balance is too low|specified (workspace )?API usage limits|API key (not valid|expired)/i;

export class ModelError extends Error {
  override name = "ModelError";
  /** The provider objects to the prompt itself, so sending it again will not help. */
  readonly refusedPrompt: boolean;
  /** No other prompt would have fared better. */
  readonly isAboutAccount: boolean;
  /** As `MODEL` would name it. */
  readonly model: string | undefined;

  constructor(cause: unknown, request?: { model: string; prompt: readonly unknown[] }) {
    const message = cause instanceof Error ? safeMessage(cause) : (cause as { message?: unknown } | undefined)?.message;
    super(typeof message === "string" ? message : String(cause), { cause: cause instanceof Error ? cause : undefined });
    this.model = request?.model;
    const { statusCode = 0, name } = (cause ?? {}) as CallFailure;
    this.isAboutAccount = [401, 402, 429].includes(statusCode) || ACCOUNT_IN_A_400.test(this.message);
    const isRefusal = [400, 413, 415, 422].includes(statusCode) || name === "AI_UnsupportedFunctionalityError";
    this.refusedPrompt = isRefusal && !this.isAboutAccount;
  }
}
