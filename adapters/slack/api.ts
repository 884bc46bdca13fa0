import { encodeSlackApiBody } from "@chat-adapter/slack/api";
import type { Methods, WebAPICallResult } from "@slack/web-api";
import { hasCode, PlatformError, type Trouble } from "../../lib/contract/errors.ts";
import type { Fetch, RateLimits } from "../../lib/contract/host.ts";
import type { TextResponse } from "../../lib/support/exchange.ts";
import { readJson } from "../../lib/support/parse.ts";
import { createPlatformClient } from "../../lib/support/platform-client.ts";
import type { SlackPlace } from "./place.ts";

export const DEAD_TOKEN = ["invalid_auth", "account_inactive", "token_revoked", "token_expired"];
const RATE_LIMITED = ["ratelimited", "rate_limited", "message_limit_exceeded"];
const DEFAULT_WAIT_MS = 2000;

/** Slack's errors, by what to do next. Any other is a refusal of the content. */
const CODES = {
  uncertain: `internal_error unknown_error fatal_error service_unavailable request_timeout update_failed accesslimited
    team_added_to_org org_login_required external_channel_migrating unreadable`,
  // No edit can mend `block_mismatch`, as it is about the blocks that the message already has.
  gone: "message_not_found cant_update_message edit_window_closed message_not_owned_by_app block_mismatch",
  forbidden: `channel_not_found not_in_channel channel_is_limited_access is_archived is_inactive thread_not_found
    user_not_in_channel cannot_reply_to_message messages_tab_disabled not_authed missing_scope no_permission access_denied ekm_access_denied
    app_access_restricted team_access_not_granted team_not_found enterprise_is_restricted not_allowed_token_type
    two_factor_setup_required`,
};

export const INSTALL_IT = "Send its admin a link to install it, from POST /api/admin/workspaces/invites.";

const retryAfterMs = (headers: Headers) => 1000 * Number(headers.get("retry-after"));

function troubleFor(code: string, headers: Headers): Trouble {
  if (RATE_LIMITED.includes(code)) return { kind: "limited", retryAfterMs: retryAfterMs(headers) || DEFAULT_WAIT_MS };
  if (DEAD_TOKEN.includes(code))
    return { kind: "forbidden", fix: "Slack refuses the bot's token. Install the app again." };
  if (code.startsWith("restricted_action")) return { kind: "forbidden" };
  const kinds = Object.keys(CODES) as (keyof typeof CODES)[];
  return { kind: kinds.find((kind) => CODES[kind].split(/\s+/).includes(code)) ?? "rejected" };
}

export const isDeadToken = (error: unknown) => hasCode(error, DEAD_TOKEN);

export const moved = (place: SlackPlace, cause: unknown) =>
  new PlatformError("Slack needs another way to show this reply", { kind: "moved", place }, { cause });

type SessionMethod<More> = (args: { channel_id: string; thread_ts: string } & More) => Promise<WebAPICallResult>;
type Sessions = { setStatus: SessionMethod<{ status: string }>; rename: SessionMethod<{ title: string }> };
/** Version 7 of Slack's client, which the Chat SDK brings, does not know agent sessions. */
type Client = Methods & { agents: { sessions: Sessions } };
type Names<T> = { [K in keyof T & string]: T[K] extends CallableFunction ? K : `${K}.${Names<T[K]>}` }[keyof T &
  string];
type At<T, Name> = Name extends `${infer K}.${infer Rest}` ? At<T[K & keyof T], Rest> : T[Name & keyof T];
/** The client has every field of a response as optional. These come with each success. */
type WithRequired<T> = T &
  Required<Pick<T, keyof T & ("ts" | "user_id" | "team_id" | "url" | "upload_url" | "file_id")>>;

export type Method = Extract<Names<Client>, `${string}.${string}`>;
export type Args<M extends Method> = At<Client, M> extends (args: infer A) => unknown ? NonNullable<A> : never;
export type Result<M extends Method> =
  At<Client, M> extends (args: never) => Promise<infer R> ? WithRequired<R> : never;

/** What a method answered, or its refusal as an error. */
export function resultOf<M extends Method>(method: M, { text, headers }: TextResponse): Result<M> {
  const reply: Partial<Result<"auth.test">> = readJson(text) ?? {};
  if (reply.ok) return reply as Result<M>;
  const code = String(reply.error ?? "unreadable");
  const scope = reply.needed ? ` (the app needs the scope ${reply.needed})` : "";
  throw new PlatformError(`Slack ${method}: ${code}${scope}`, troubleFor(code, headers), { code });
}

type CommandResponse = Partial<Args<"chat.postMessage">> & { response_type: string; replace_original: boolean };

/** Where the token of one workspace comes from. */
export interface Tokens {
  current(): string | Promise<string>;
  /** Another token than the one that Slack has just refused, if there is one. */
  replace?(refused: string): Promise<string | undefined>;
}

export type SlackApi = ReturnType<typeof createSlackApi>;

/** The Chat SDK's own calls, response URLs and uploads included, drop `Retry-After` and have no time-out. */
export function createSlackApi(apiUrl: string, tokens: Tokens, fetch: Fetch, limits?: RateLimits) {
  const client = createPlatformClient(
    fetch,
    ({ status, headers }) => (status === 429 ? { waitMs: retryAfterMs(headers) || 1000 } : undefined),
    limits,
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

  function call<M extends Method>(method: M, given: Args<M>): Promise<Result<M>> {
    const args: Record<string, unknown> = Object(given);
    // Only the write methods take JSON. Forms would triple the size of text that is not ASCII.
    const { body, contentType } = encodeSlackApiBody(args, method.startsWith("chat.") ? "json" : "form");
    const bucket = method === "chat.postMessage" ? `${method} ${args.channel}` : method;
    return withToken(async (token) => {
      const headers = { authorization: `Bearer ${token}`, "content-type": `${contentType}; charset=utf-8` };
      return resultOf(method, await client.send(bucket, apiUrl + method, { method: "POST", headers, body }));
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
  async function respond(responseUrl: string, message: CommandResponse): Promise<void> {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(message) };
    const { status, text } = await client.send("response URL", responseUrl, init);
    if (status === 200) return;
    const kind = status === 400 ? "rejected" : "forbidden";
    throw new PlatformError(`Slack response URL: ${text.slice(0, 100)}`, { kind }, { code: status });
  }

  return { call, withToken, successorOf, respond, isLimited: client.isLimited };
}
