import type { Place } from "./message.ts";

/** An option or variable is wrong. The message names it and is safe to print. */
export class ConfigError extends Error {
  override name = "ConfigError";
}

/** Thrown by a tool that cannot tell whether its call took effect, such as after a lost response. */
export class UnknownOutcome extends Error {
  override name = "UnknownOutcome";
}

/** A file will never be had. The message ends the sentence "NAME was not read: …", and is safe to show. */
export class FileUnavailable extends Error {
  override name = "FileUnavailable";
  /** What the operator must change, if anything, such as a missing scope. */
  readonly fix: string | undefined;

  constructor(why: string, fix?: string) {
    super(why);
    this.fix = fix;
  }
}

export class WebhookError extends Error {
  override name = "WebhookError";
  readonly status: 400 | 401;

  constructor(status: 400 | 401, message: string) {
    super(message);
    this.status = status;
  }
}

/** A failed platform call, by what the caller does next. */
export type Trouble =
  /** Nothing happened. Try again after the wait. */
  | { kind: "limited"; retryAfterMs: number }
  /** It may or may not have happened. */
  | { kind: "uncertain" }
  /** The content was refused. Plainer content may pass. */
  | { kind: "rejected" }
  /** The message no longer exists. */
  | { kind: "gone" }
  /** This way is closed, but another place reaches the same people. */
  | { kind: "moved"; place: Place }
  /** Nothing can be written here. `fix` is for the operator, where the cause is not the bot's place in the channel. */
  | { kind: "forbidden"; fix?: string };

export class PlatformError extends Error {
  override name = "PlatformError";
  readonly trouble: Trouble;
  /** The platform's own code for the error. */
  readonly code: string | number | undefined;

  constructor(message: string, trouble: Trouble, details: { code?: string | number; cause?: unknown } = {}) {
    super(message, { cause: details.cause });
    this.trouble = trouble;
    this.code = details.code;
  }
}

/** An error that no adapter classified says nothing about whether the call took effect. */
export const troubleOf = (error: unknown): Trouble =>
  error instanceof PlatformError ? error.trouble : { kind: "uncertain" };

export function fixOf(error: unknown): string | undefined {
  const trouble = troubleOf(error);
  return trouble.kind === "forbidden" ? trouble.fix : undefined;
}

export const isLasting = (error: unknown): boolean => !["limited", "uncertain"].includes(troubleOf(error).kind);

/** For a look-up whose refusal is an answer too. */
export const unlessRefused = (error: unknown) => (isLasting(error) ? undefined : Promise.reject(error));

/** The wait that a rate limit asks for, if the error is one. */
export function rateLimitWaitMs(error: unknown): number | undefined {
  const trouble = troubleOf(error);
  return trouble.kind === "limited" ? Math.ceil(trouble.retryAfterMs) : undefined;
}

export const codeOf = (error: unknown) => (error instanceof PlatformError ? error.code : undefined);

export const hasCode = (error: unknown, codes: readonly unknown[]) => codes.includes(codeOf(error));

/** For a call to which these refusals are an answer too. */
export const unlessCode = (codes: readonly unknown[]) => (error: unknown) =>
  hasCode(error, codes) ? undefined : Promise.reject(error);

export const forbidden = (why: string) => new PlatformError(why, { kind: "forbidden" });
