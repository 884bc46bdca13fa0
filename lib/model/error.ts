import * as z from "zod";
import { loose } from "../support/fields.ts";
import { gist, withoutQuotes } from "../support/gist.ts";
import { type Blank, safeMessage } from "../support/log.ts";
import { readJson } from "../support/parse.ts";
import { clip } from "../support/text.ts";
import { TimeoutError } from "../support/time.ts";

const MAX_REASON_CHARS = 1000;
const TOO_LONG = /context|too long|too many tokens|token (limit|count)|maximum.{0,40}tokens/i;
const OVERLOADED = /overloaded|rate_?limit|resource_exhausted|\bunavailable/i;
const BROKEN = /terminated|fetch failed|network|socket|connection|stream ended/i;
/** OpenAI answers 429 to a prompt that is larger than a whole minute's allowance. */
const NEVER_FITS = /request too large/i;

/** A stream that ended before its answer did. */
export class BrokenStream extends Error {
  override name = "BrokenStream";
}

/** The agent's own `timeout`, which no later try would keep. */
export class OverTime extends TimeoutError {}

export interface CallFailure {
  name?: string;
  isRetryable?: boolean;
  statusCode?: number;
  responseHeaders?: Record<string, string>;
}

/** Why a provider turns down every request for a model, until its operator does something. */
export type Refusal = "card" | "credit" | "key" | "model" | "access";

const word = loose(z.string());
const httpStatus = loose(z.int().min(400).max(599));
const identifier = loose(z.union([z.string().regex(/^[\w.-]{1,50}$/), z.number().transform(String)]));
const fields = z.object({
  message: word,
  detail: z.unknown().optional(),
  type: identifier,
  code: identifier,
  status: identifier,
  statusCode: httpStatus,
  /** OpenRouter's own message says only that the provider behind it failed. */
  metadata: loose(z.object({ raw: word })),
});
const inner = loose(z.union([fields, z.string().transform((message) => fields.parse({ message }))]));
const report = fields.extend({ error: inner, response: loose(z.object({ error: inner })) }).catch({});

/** Servers put their reason in many places, and the SDK reads only OpenAI's. An error in a stream is a plain object. */
function read(cause: unknown) {
  const { responseBody, data, cause: deeper } = Object(cause) as Record<string, unknown>;
  // The Gateway's errors wrap the response.
  const body = word.parse(responseBody ?? Object(deeper).responseBody);
  const [sent, own] = [[body ? readJson(body) : data].flat()[0], cause].map((each) => {
    const { error, response, ...outer } = report.parse(each);
    return { ...outer, ...(response?.error ?? error) };
  });
  const detail = typeof sent?.detail === "object" ? JSON.stringify(sent.detail) : word.parse(sent?.detail);
  const thrown = cause instanceof Error ? safeMessage(cause) : (own?.message ?? word.parse(cause));
  const said = body ? (sent?.message ?? detail ?? body) : thrown;
  const type = sent?.type ?? sent?.status ?? own?.type;
  const code = sent?.code ?? own?.code;
  return {
    message: [said || "The provider gave no reason", (sent?.metadata ?? own?.metadata)?.raw].filter(Boolean).join(": "),
    statusCode: own?.statusCode ?? httpStatus.parse(Number(own?.status ?? code)),
    type,
    code,
  };
}

/** Statuses do not tell these apart: Anthropic answers 400 when credit runs out, OpenAI 429, and Google 400 to a wrong key. */
const SIGNS: [Refusal, statuses: number[], RegExp][] = [
  ["card", [], /customer_verification_required|credit card on file/i],
  ["credit", [402], /insufficient_quota|credit balance is too low|specified (workspace )?API usage limits/i],
  ["key", [401], /authentication_error|invalid_api_key|API key (not valid|expired)|Incorrect API key/i],
  [
    "model",
    [404, 410],
    /model_(not_found|decommissioned)|(invalid|unknown|not a valid) model\b|\bmodel\b( \S+)? (not found|(does )?not exist|has been (decommissioned|retired))/i,
  ],
  ["access", [403], /permission_error/],
];
/** Routers answer 403 and 404 to a single prompt, too. */
const ABOUT_THE_PROMPT = /\b(image|input|moderation|flagged)\b/i;

function refusalOf({ statusCode = 0, type, code, message }: ReturnType<typeof read>): Refusal | undefined {
  if (statusCode >= 500) return undefined;
  const status = statusCode > 402 && ABOUT_THE_PROMPT.test(message) ? 0 : statusCode;
  const said = `${type} ${code} ${message}`;
  return (SIGNS.find(([, , words]) => words.test(said)) ?? SIGNS.find(([, all]) => all.includes(status)))?.[0];
}

function retryAfterMsOf(cause: unknown): number {
  const { responseHeaders = (Object(Object(cause).cause) as CallFailure).responseHeaders } = Object(
    cause,
  ) as CallFailure;
  const after = responseHeaders?.["retry-after"] ?? "";
  const ms = Number(responseHeaders?.["retry-after-ms"]) || 1000 * Number(after) || Date.parse(after) - Date.now();
  return ms > 0 ? Math.ceil(ms) : 0;
}

/** Whether it is the kind of failure that an outage gives. An error inside a stream may have no status. */
function isOutage(cause: unknown, { statusCode, type, code }: ReturnType<typeof read>): boolean {
  const { isRetryable, statusCode: responded } = Object(cause) as CallFailure;
  if (statusCode) return isRetryable ?? (statusCode >= 500 || statusCode === 408);
  // Its body broke off.
  if (responded === 200) return true;
  if (cause instanceof TimeoutError) return !(cause instanceof OverTime);
  if (isRetryable || cause instanceof BrokenStream || /server_error|api_error|timeout/.test(`${type} ${code}`))
    return true;
  const deeper = cause instanceof Error ? [cause, cause.cause] : [];
  return deeper.some((each) => each instanceof Error && BROKEN.test(each.message));
}

/** What gives messages their shape, as opposed to what was said in them. */
const STRUCTURE = new Set(["role", "type", "mediaType", "toolName", "toolCallId", "providerOptions"]);

function textsIn(value: unknown, isToolData = false): string[] {
  if (typeof value === "string" || typeof value === "number" || value instanceof URL) return [String(value)];
  if (Array.isArray(value)) return value.flatMap((each) => textsIn(each, isToolData));
  if (!value || typeof value !== "object" || ArrayBuffer.isView(value)) return [];
  return Object.entries(value).flatMap(([key, each]) => {
    if (isToolData) return [key, ...textsIn(each, true)];
    return STRUCTURE.has(key) ? [] : textsIn(each, key === "input" || key === "value");
  });
}

/** Its `message` is the provider's own, which may quote the prompt. What is written down comes from `reason`. */
export class ModelError extends Error {
  override name = "ModelError";
  /** The provider objects to the prompt itself, so sending it again will not help. */
  readonly refusedPrompt: boolean;
  /** It objects to the prompt's size. */
  readonly isTooLong: boolean;
  /** No other prompt would have fared better. */
  readonly isAboutAccount: boolean;
  /** The provider says that it has no room now. */
  readonly isBusy: boolean;
  /** It is busy, or the failure is one that an outage gives. */
  readonly mayPass: boolean;
  /** The same request is sure to fail again. */
  readonly isFinal: boolean;
  /** The wait that the provider asks for, or zero. */
  readonly retryAfterMs: number;
  readonly refusal: Refusal | undefined;
  /** As `MODEL` would name it. */
  readonly model: string | undefined;
  readonly statusCode: number | undefined;
  readonly type: string | undefined;
  readonly code: string | undefined;
  readonly #prompt: readonly unknown[] | undefined;

  constructor(cause: unknown, request?: { model: string; prompt: readonly unknown[] }) {
    const said = read(cause);
    super(said.message, { cause: cause instanceof Error ? cause : undefined });
    this.model = request?.model;
    this.#prompt = request?.prompt;
    this.statusCode = said.statusCode;
    this.type = said.type;
    this.code = said.code;
    this.refusal = refusalOf(said);
    const { name, isRetryable } = Object(cause) as CallFailure;
    const { statusCode = 0 } = said;
    const neverFits = statusCode === 429 && NEVER_FITS.test(this.message);
    const saysBusy = [429, 503, 529].includes(statusCode) || OVERLOADED.test(`${said.type} ${said.code}`);
    this.isBusy = saysBusy && !neverFits && !this.refusal && statusCode !== 413;
    // A firewall answers 403 to a prompt that it dislikes.
    this.isAboutAccount = this.isBusy || Boolean(this.refusal && this.refusal !== "access");
    const isObjection = [400, 413, 415, 422].includes(statusCode) || name === "AI_UnsupportedFunctionalityError";
    this.refusedPrompt = (isObjection || neverFits) && !this.isAboutAccount;
    this.isTooLong = this.refusedPrompt && (neverFits || TOO_LONG.test(this.message));
    this.mayPass = this.isBusy || (!this.refusal && !this.refusedPrompt && isOutage(cause, said));
    const isTurnedDown =
      this.refusedPrompt || this.refusal === "credit" || (isRetryable === false && statusCode >= 400);
    this.isFinal = isTurnedDown && !this.mayPass;
    this.retryAfterMs = this.mayPass ? retryAfterMsOf(cause) : 0;
  }

  /** The provider's reason, less secrets and whatever also stands in the request's messages. */
  reason(blank: Blank): string {
    if (this.cause instanceof TimeoutError) return this.message;
    const message = clip(blank(this.message), MAX_REASON_CHARS);
    return this.#prompt ? withoutQuotes(message, textsIn(this.#prompt)) : gist(message);
  }
}
