import { encodeSlackApiBody } from "@chat-adapter/slack/api";
import { PlatformError } from "../../lib/contract/errors.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { TextResponse } from "../../lib/support/exchange.ts";
import { readJson } from "../../lib/support/parse.ts";
import { createPlatformClient } from "../../lib/support/platform-client.ts";
import { isDeadToken, retryAfterMs, troubleFor } from "./errors.ts";

/** What a method answered, or its refusal as an error. */
export function resultOf<Result>(method: string, { text, headers }: TextResponse): Result {
  const reply = (readJson(text) ?? {}) as { ok?: boolean; error?: string; needed?: string };
  if (reply.ok) return reply as Result;
  const code = String(reply.error ?? "unreadable");
  const scope = reply.needed ? ` (the app needs the scope ${reply.needed})` : "";
  throw new PlatformError(`Slack ${method}: ${code}${scope}`, troubleFor(code, headers), { code });
}

/** Where the token of one workspace comes from. */
export interface Tokens {
  current(): string | Promise<string>;
  /** Another token than the one that Slack has just refused, if there is one. */
  replace?(refused: string): Promise<string | undefined>;
}

export type SlackApi = ReturnType<typeof createSlackApi>;

/** The package's own caller drops `Retry-After` and has no time-out, so only its encoding is used. */
export function createSlackApi(apiUrl: string, tokens: Tokens, fetch: Fetch) {
  const client = createPlatformClient(fetch, ({ status, headers }) =>
    status === 429 ? { waitMs: retryAfterMs(headers) || 1000 } : undefined,
  );

  const afterRefusal = (error: unknown, token: string) => (isDeadToken(error) ? tokens.replace?.(token) : undefined);

  /** Tries once more if, after a failure, `findOther` comes up with another token. */
  async function withToken<T>(use: (token: string) => Promise<T>, findOther = afterRefusal): Promise<T> {
    const token = await tokens.current();
    try {
      return await use(token);
    } catch (error) {
      const next = await findOther(error, token);
      if (!next) throw error;
      return use(next);
    }
  }

  function call<Result = unknown>(method: string, args: Record<string, unknown>): Promise<Result> {
    // Only the write methods take JSON. Forms would triple the size of text that is not ASCII.
    const { body, contentType } = encodeSlackApiBody(args, method.startsWith("chat.") ? "json" : "form");
    const bucket = method === "chat.postMessage" ? `${method} ${args.channel}` : method;
    return withToken(async (token) => {
      const headers = { authorization: `Bearer ${token}`, "content-type": `${contentType}; charset=utf-8` };
      return resultOf<Result>(method, await client.send(bucket, apiUrl + method, { method: "POST", headers, body }));
    });
  }

  /** For a failure that does not say whether the token was at fault. */
  async function successorOf(token: string): Promise<string | undefined> {
    if (!tokens.replace) return undefined;
    await call("auth.test", {}).catch(() => {});
    const next = await tokens.current();
    return next === token ? undefined : next;
  }

  /** The URL comes from a signed request and is its own credential, so the token is not sent. */
  async function respond(responseUrl: string, message: object): Promise<void> {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(message) };
    const { status, text } = await client.send("response URL", responseUrl, init);
    if (status === 200) return;
    const kind = status === 400 ? "rejected" : "forbidden";
    throw new PlatformError(`Slack response URL: ${text.slice(0, 100)}`, { kind }, { code: status });
  }

  return { call, withToken, successorOf, respond, isLimited: client.isLimited };
}
