import type { RESTError, RESTRateLimit } from "discord-api-types/v10";
import { codeOf, hasCode, PlatformError, rateLimitWaitMs, type Trouble } from "../../lib/contract/errors.ts";
import type { Fetch, RateLimits } from "../../lib/contract/host.ts";
import type { TextResponse } from "../../lib/support/exchange.ts";
import { readJson } from "../../lib/support/parse.ts";
import { createPlatformClient, type RateLimit } from "../../lib/support/platform-client.ts";
import { backoffMs, retrying } from "../../lib/support/time.ts";
import { timeOf } from "./content.ts";
import type { DiscordSettings } from "./options.ts";
import { type DiscordPlace, SPENT } from "./place.ts";
import { CODES, type Input, type Params, type Result, type Route } from "./protocol.ts";

export const USER_AGENT = "DiscordBot (https://www.npmjs.com/package/threadline, 1)";

function readLimit({ status, headers, text }: TextResponse): RateLimit | undefined {
  if (status === 429) {
    const body: Partial<RESTRateLimit> = readJson(text) ?? {};
    const seconds = Number(body.retry_after ?? headers.get("retry-after")) || 1;
    return { waitMs: 1000 * seconds, isGlobal: body.global === true };
  }
  // Waiting for an empty bucket avoids the 429, too many of which get an address banned.
  if (headers.get("x-ratelimit-remaining") !== "0") return undefined;
  return { waitMs: 1000 * (Number(headers.get("x-ratelimit-reset-after")) || 0) };
}

function troubleFor(status: number, code: number | undefined): Trouble {
  if (status === 413) return { kind: "rejected" };
  if (code === undefined && status !== 401) return { kind: "uncertain" }; // a proxy's answer, not Discord's
  if (code === CODES.UnknownMessage || code === CODES.CannotEditMessageAuthoredByAnotherUser) return { kind: "gone" };
  if (code === CODES.InvalidActionOnArchivedThread) return { kind: "gone" };
  if (code === CODES.MessageWasBlockedByAutomaticModeration) return { kind: "rejected" };
  if (code === CODES.MessageBlockedByHarmfulLinksFilter) return { kind: "rejected" };
  return { kind: status === 400 && code !== CODES.ThreadLocked ? "rejected" : "forbidden" };
}

type Ids<R extends Route> = Record<Exclude<Params<R>, "application">, string> & { application?: string };
export type DiscordApi = ReturnType<typeof createDiscordApi>;

/** The Chat SDK's adapter cuts text at 2,000 characters, does not wait after a 429, and sends no `allowed_mentions`. */
export function createDiscordApi(
  { apiUrl, botToken, applicationId }: DiscordSettings,
  fetch: Fetch,
  limits?: RateLimits,
) {
  const client = createPlatformClient(fetch, readLimit, limits);

  /** `input` is the query of a GET. Otherwise it is the body, sent as JSON unless it is a `FormData`. */
  return async <R extends Route>(route: R, params: Ids<R>, input?: Input<R>): Promise<Result<R>> => {
    const ids: Record<string, string> = { application: applicationId, ...params };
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
    const init = { method, headers, body: isForm ? body : JSON.stringify(body) };
    const { status, text } = await client.send(bucket, apiUrl + fill(path, ids) + query, init);
    const reply = readJson(text);
    if (status < 300) return reply as Result<R>;
    const { code, message }: Partial<RESTError> = reply ?? {};
    throw new PlatformError(`${bucket}: ${message ?? status}`, troubleFor(status, code), { code: code ?? status });
  };
}

export const ORIGINAL = "@original";
/** An answer can overtake its interaction's acknowledgement, and until that arrives the token is unknown. */
const ACK_IN_FLIGHT_MS = 5000;

const TOKEN_IS_SPENT = [CODES.InvalidWebhookToken, CODES.ThisInteractionHasHitTheMaximumNumberOfFollowUpMessages];

class NotAcknowledged extends PlatformError {}

type Call<T> = (ids: { token: string; message: string }) => Promise<T>;

/** Calls an interaction's webhook. When its token is spent, the reply moves to the channel itself. */
export async function viaWebhook<T>(place: DiscordPlace, message: string, call: Call<T>): Promise<T> {
  try {
    return await call({ token: place.secret ?? "", message });
  } catch (cause) {
    const code = codeOf(cause);
    const isUnknown = code === CODES.UnknownWebhook || (code === CODES.UnknownMessage && message === ORIGINAL);
    if (isUnknown && Date.now() - timeOf(place.interaction ?? place.click ?? "0") < ACK_IN_FLIGHT_MS) {
      throw new NotAcknowledged("Discord has not seen the acknowledgement yet", { kind: "uncertain" }, { cause });
    }
    if (!isUnknown && !hasCode(cause, TOKEN_IS_SPENT)) throw cause;
    const moved = { ...place, secret: SPENT };
    throw new PlatformError("The interaction's token is spent", { kind: "moved", place: moved }, { cause });
  }
}

export const getOriginal = (api: DiscordApi, place: DiscordPlace) =>
  viaWebhook(place, ORIGINAL, (ids) => api("GET /webhooks/:application/:token/messages/:message", ids));

export const editOriginal = (
  api: DiscordApi,
  place: DiscordPlace,
  body: Input<"PATCH /webhooks/:application/:token/messages/:message">,
) => viaWebhook(place, ORIGINAL, (ids) => api("PATCH /webhooks/:application/:token/messages/:message", ids, body));

export const followUp = (api: DiscordApi, place: DiscordPlace, body: Input<"POST /webhooks/:application/:token">) =>
  viaWebhook(place, "", (ids) => api("POST /webhooks/:application/:token", ids, body));

const MAX_RETRIES = 6;
const BRIEF_LIMIT_MS = 2000;

/** For calls that no delivery retries. Repeats one only while it is certain to have done nothing, and soon may. */
export const retryBriefly = <Result>(call: () => Promise<Result>): Promise<Result> =>
  retrying(call, (error, failures) => {
    if (failures > MAX_RETRIES) return undefined;
    if (error instanceof NotAcknowledged) return backoffMs(failures - 1);
    const limitMs = rateLimitWaitMs(error);
    return limitMs !== undefined && limitMs <= BRIEF_LIMIT_MS ? limitMs : undefined;
  });
