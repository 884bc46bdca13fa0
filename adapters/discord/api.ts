import type { RESTError, RESTRateLimit } from "discord-api-types/v10";
import { PlatformError, type Trouble } from "../../lib/contract/errors.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { TextResponse } from "../../lib/support/exchange.ts";
import { readJson } from "../../lib/support/parse.ts";
import { createPlatformClient, type RateLimit } from "../../lib/support/platform-client.ts";
import type { DiscordSettings } from "./options.ts";
import type { Input, Params, Result, Route } from "./protocol.ts";
import { CODES } from "./protocol.ts";

export const USER_AGENT = "DiscordBot (https://www.npmjs.com/package/threadline, 1)";

const GONE: unknown[] = [
  CODES.UnknownMessage,
  CODES.CannotEditMessageAuthoredByAnotherUser,
  CODES.InvalidActionOnArchivedThread,
];
const BLOCKED: unknown[] = [CODES.MessageWasBlockedByAutomaticModeration, CODES.MessageBlockedByHarmfulLinksFilter];

function readLimit({ status, headers, text }: TextResponse): RateLimit | undefined {
  if (status === 429) {
    const body: Partial<RESTRateLimit> = readJson(text) ?? {};
    return {
      waitMs: 1000 * (Number(body.retry_after ?? headers.get("retry-after")) || 1),
      isGlobal: body.global === true,
    };
  }
  // Waiting for an empty bucket avoids the 429, too many of which get an address banned.
  if (headers.get("x-ratelimit-remaining") !== "0") return undefined;
  return { waitMs: 1000 * (Number(headers.get("x-ratelimit-reset-after")) || 0) };
}

function troubleFor(status: number, code: number | undefined): Trouble {
  if (status === 413) return { kind: "rejected" };
  if (code === undefined && status !== 401) return { kind: "uncertain" }; // a proxy's answer, not Discord's
  if (GONE.includes(code)) return { kind: "gone" };
  if (BLOCKED.includes(code)) return { kind: "rejected" };
  return { kind: status === 400 && code !== CODES.ThreadLocked ? "rejected" : "forbidden" };
}

export type DiscordApi = ReturnType<typeof createDiscordApi>;

/** The Chat SDK's adapter cuts text at 2,000 characters, throws away a 429's wait, and lets a reply ping everyone. */
export function createDiscordApi({ apiUrl, botToken }: DiscordSettings, fetch: Fetch) {
  const client = createPlatformClient(fetch, readLimit);

  /** `input` is the query of a GET. Otherwise it is the body, sent as JSON unless it is a `FormData`. */
  return async <R extends Route>(route: R, params: Record<Params<R>, string>, input?: Input<R>): Promise<Result<R>> => {
    const ids: Record<string, string> = params;
    const fill = (text: string, values: typeof ids) => text.replace(/:(\w+)/g, (name, key) => values[key] ?? name);
    const [method, path = ""] = route.split(" ");
    const body = method === "GET" ? undefined : input;
    const query = input && !body ? `?${new URLSearchParams(JSON.parse(JSON.stringify(input)))}` : "";
    const isForm = body instanceof FormData;
    const headers = {
      "user-agent": USER_AGENT,
      ...(!ids.token && { authorization: `Bot ${botToken}` }),
      ...(body && !isForm && { "content-type": "application/json" }),
    };
    // A channel's messages share a limit. The name reaches logs, so it holds no more of a token than tells it from others.
    const bucket = `Discord ${fill(route, { ...ids, message: ":id", emoji: ":emoji", token: `…${ids.token?.slice(-6)}` })}`;
    const { status, text } = await client.send(bucket, apiUrl + fill(path, ids) + query, {
      method,
      headers,
      body: isForm ? body : JSON.stringify(body),
    });
    const reply = readJson(text);
    if (status < 300) return reply as Result<R>;
    const { code, message }: Partial<RESTError> = reply ?? {};
    throw new PlatformError(`${bucket}: ${message ?? status}`, troubleFor(status, code), { code: code ?? status });
  };
}
