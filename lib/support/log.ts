import type { Env, Log, LogLevel } from "../contract/host.ts";
import { gist } from "./gist.ts";
import { hideJobTokens } from "./job-address.ts";
import { clip } from "./text.ts";
import { TimeoutError } from "./time.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

const SECRET_NAME = /TOKEN(?!S_PER_)|SECRET|_KEY|PASSWORD|DATABASE_URL|REDIS_URL/;
const MIN_SECRET_CHARS = 8;

/** Errors about data that could not be parsed quote that data. */
export const safeMessage = ({ name, message }: Error): string =>
  /TypeValidation|JSONParse|InvalidToolInput|ZodError|SyntaxError/.test(name) ? name : message;

/** Tokens and keys that come from options, sign-ins or events, and so are in no variable. */
const SECRET_SHAPE =
  /\b(?:xox[a-z]|xapp)[-.][\w.-]{10,}|\b(?:sk-|gsk_|csk-|vck_|xai-|AIza)[\w*-]{16,}|(?<=\bBearer )[\w.~+/-]{16,}|(?<=:\/\/[^\s/:@"]{0,100}:)[^\s/@"]+(?=@)/g;
const MAX_MESSAGE_CHARS = 1000;
const MAX_CAUSES = 3;

export type Blank = (text: string) => string;

interface Failure extends Error {
  code?: unknown;
  statusCode?: unknown;
  severity?: unknown;
}

/** A model's failure, which knows its request and so can leave that out of its reason. */
interface Explained extends Failure {
  model?: string;
  type?: string;
  reason(blank: Blank): string;
}

const isExplained = (error: unknown): error is Explained =>
  error instanceof Error && "reason" in error && typeof error.reason === "function";

function explain(error: Explained, blank: Blank, isPublic: boolean) {
  const { name, model, statusCode, type, code, cause } = error;
  const causes: unknown[] = [];
  for (let each = cause; each instanceof Error && causes.length < MAX_CAUSES; each = each.cause)
    causes.push((each as Failure).code ?? each.name);
  const message = isPublic || cause instanceof TimeoutError ? error.reason(blank) : undefined;
  return { name, message, model, statusCode, type, code, causes: causes.filter((each) => /^\w+$/.test(String(each))) };
}

/** A provider may quote the prompt, and Postgres a value that it cannot take. */
const mayQuote = ({ name, code, severity }: Failure) =>
  /^(ModelError|AI_|Gateway)/.test(name) || Boolean(severity && String(code).startsWith("22"));

/** The first frame. The stack begins with the message, which may itself hold a stack that someone pasted. */
function origin({ stack = "", message }: Error): string | undefined {
  const start = stack.indexOf(message);
  return start < 0 ? undefined : /\n {4}at (.+)/.exec(stack.slice(start + message.length))?.[1];
}

/** Only name, message and cause: errors of HTTP clients also carry the request, with people's words in it. */
function describe(error: unknown, blank: Blank, isPrivate: boolean, depth = 0): unknown {
  if (!(error instanceof Error))
    return typeof error === "string" ? gist(clip(blank(error), MAX_MESSAGE_CHARS)) : typeof error;
  const { name, cause, code, statusCode } = error as Failure;
  const quotes = isPrivate || mayQuote(error);
  const safe = safeMessage(error);
  const message = clip(blank(safe), MAX_MESSAGE_CHARS);
  return {
    name,
    message: quotes && safe !== name && !(error instanceof TimeoutError) ? gist(message) : message,
    code: typeof code === "object" ? undefined : code,
    statusCode,
    at: origin(error),
    cause: cause instanceof Error && depth < MAX_CAUSES ? describe(cause, blank, quotes, depth + 1) : undefined,
  };
}

function variablesBlanker(env: Env): Blank {
  const secrets = Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && value.length >= MIN_SECRET_CHARS ? [value] : [],
  );
  const forms = [...new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]))];
  return (text) => forms.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), hideJobTokens(text));
}

/** Blanks the secrets among the variables, and whatever looks like a token. */
export function secretsBlanker(env: Env): Blank {
  const blank = variablesBlanker(env);
  return (text) => blank(text).replace(SECRET_SHAPE, "[secret]");
}

/**
 * Writes one JSON object a line, with secrets blanked. In a line that names a `tool`, the error is that tool's output,
 * so only its gist is written. A model's own reason is written only in a line that says `isPublic`.
 */
export function createLog(level: (typeof LOG_LEVELS)[number], env: Env, write: (line: string) => void): Log {
  const blank = variablesBlanker(env);
  const blankAll = secretsBlanker(env);
  const at = (own: LogLevel): Log[LogLevel] => {
    if (LOG_LEVELS.indexOf(own) < LOG_LEVELS.indexOf(level)) return () => {};
    return (message, { error: thrown, isPublic, ...fields } = {}) => {
      let error: unknown;
      if (isExplained(thrown)) error = explain(thrown, blankAll, isPublic === true);
      else if (thrown !== undefined) error = describe(thrown, blankAll, "tool" in fields);
      write(blank(JSON.stringify({ time: new Date().toISOString(), level: own, message, ...fields, error })));
    };
  };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

export function withFields(log: Log, shared: Record<string, unknown>): Log {
  const at =
    (level: LogLevel): Log[LogLevel] =>
    (message, fields) =>
      log[level](message, { ...shared, ...fields });
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
