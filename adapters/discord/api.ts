import { PlatformError, type Trouble } from "../../lib/contract/errors.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { TextResponse } from "../../lib/support/exchange.ts";
import { readJson } from "../../lib/support/parse.ts";
import { createPlatformClient, type RateLimit } from "../../lib/support/platform-client.ts";
import type { DiscordSettings } from "./options.ts";

export const CODES = {
  unknownChannel: 10003,
  unknownGuild: 10004,
  unknownMember: 10007,
  unknownMessage: 10008,
  unknownUser: 10013,
  unknownWebhook: 10015,
  tooManyFollowUps: 40094,
  missingAccess: 50001,
  notTheAuthor: 50005,
  invalidWebhookToken: 50027,
  threadArchived: 50083,
  threadExists: 160004,
  threadLocked: 160005,
} as const;

export const USER_AGENT = "DiscordBot (https://www.npmjs.com/package/threadline, 1)";

const BLOCKED_BY_AUTOMOD = [200000, 240000];

function readLimit({ status, headers, text }: TextResponse): RateLimit | undefined {
  if (status === 429) {
    const body = (readJson(text) ?? {}) as { retry_after?: number; global?: boolean };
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
  if (code === CODES.unknownMessage || code === CODES.notTheAuthor || code === CODES.threadArchived)
    return { kind: "gone" };
  if (BLOCKED_BY_AUTOMOD.includes(code ?? 0)) return { kind: "rejected" };
  return { kind: status === 400 && code !== CODES.threadLocked ? "rejected" : "forbidden" };
}

/** The body is sent as JSON, unless it is a `FormData`. */
export type DiscordApi = <Result = unknown>(method: string, path: string, body?: object) => Promise<Result>;

export function createDiscordApi({ apiUrl, botToken }: DiscordSettings, fetch: Fetch): DiscordApi {
  const client = createPlatformClient(fetch, readLimit);

  return async <Result>(method: string, path: string, body?: object) => {
    const token = /^\/webhooks\/\d+\/([^/?]+)/.exec(path)?.[1];
    const isForm = body instanceof FormData;
    const headers = {
      "user-agent": USER_AGENT,
      ...(!token && { authorization: `Bot ${botToken}` }),
      ...(body && !isForm && { "content-type": "application/json" }),
    };
    // The bucket's name reaches logs, so it holds no more of a token than tells it from others.
    const route = path
      .replace(/\?.*/, "")
      .replace(/\/messages\/[^/]+/, "/messages/:id")
      .replace(/\/reactions\/.*/, "/reactions");
    const bucket = `Discord ${method} ${token ? route.replace(token, `…${token.slice(-6)}`) : route}`;
    const { status, text } = await client.send(bucket, apiUrl + path, {
      method,
      headers,
      body: isForm ? body : JSON.stringify(body),
    });
    const reply = readJson(text);
    if (status < 300) return reply as Result;
    const { code, message } = (reply ?? {}) as { code?: number; message?: string };
    throw new PlatformError(`${bucket}: ${message ?? status}`, troubleFor(status, code), { code: code ?? status });
  };
}
