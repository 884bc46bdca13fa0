import { encodeSlackApiBody } from "@chat-adapter/slack/api";
import { codeOf, PlatformError, type Trouble } from "../../lib/contract/errors.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import { readJson } from "../../lib/support/parse.ts";
import { createPlatformClient } from "../../lib/support/platform-client.ts";
import type { TextResponse } from "../../lib/support/time.ts";
import type { SlackPlace } from "./place.ts";

const TRANSIENT =
  /^(internal_error|unknown_error|accesslimited|fatal_error|service_unavailable|request_timeout|team_added_to_org|org_login_required|unreadable)$/;
const RATE_LIMITED = /^(rate_?limited|message_limit_exceeded)$/;
const GONE = /^(message_not_found|cant_update_message|edit_window_closed)$/;
const DEAD_TOKEN = /^(invalid_auth|account_inactive|token_revoked|token_expired)$/;
const FORBIDDEN =
  /^(channel_not_found|not_in_channel|is_archived|thread_not_found|cannot_reply_to_message|restricted_action.*|not_authed|missing_scope|no_permission|access_denied|ekm_access_denied|team_access_not_granted|not_allowed_token_type|messages_tab_disabled)$/;

function troubleFor(code: string): Trouble {
  if (TRANSIENT.test(code)) return { kind: "uncertain" };
  if (RATE_LIMITED.test(code)) return { kind: "limited", retryAfterMs: 2000 };
  if (GONE.test(code)) return { kind: "gone" };
  return { kind: FORBIDDEN.test(code) || DEAD_TOKEN.test(code) ? "forbidden" : "rejected" };
}

export const isDeadToken = (error: unknown) => DEAD_TOKEN.test(String(codeOf(error)));

export const moved = (place: SlackPlace, cause: unknown) =>
  new PlatformError("Slack needs another way to show this reply", { kind: "moved", place }, { cause });

/** What a method answered, or its refusal as an error. */
export function resultOf<Result>(method: string, { text }: TextResponse): Result {
  const reply = (readJson(text) ?? {}) as { ok?: boolean; error?: string; needed?: string };
  if (reply.ok) return reply as Result;
  const code = reply.error ?? "unreadable";
  const scope = reply.needed ? ` (the app needs the scope ${reply.needed})` : "";
  throw new PlatformError(`Slack ${method}: ${code}${scope}`, troubleFor(code), { code });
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
    status === 429 ? { waitMs: 1000 * (Number(headers.get("retry-after")) || 1) } : undefined,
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
