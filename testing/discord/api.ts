import type { RESTError, RESTRateLimit } from "discord-api-types/v10";
import type { Network, Refusal } from "../platform/network.ts";
import type { ApiCall } from "../platform/types.ts";
import { channelRoutes } from "./channel-routes.ts";
import { DiscordError, ensure } from "./errors.ts";
import type { FakeGateway } from "./gateway.ts";
import type { Guild } from "./guild.ts";
import { guildRoutes } from "./guild-routes.ts";
import { interactionRoutes } from "./interaction-routes.ts";
import { readBody } from "./request-body.ts";

const routes = Object.entries({ ...channelRoutes, ...guildRoutes, ...interactionRoutes }).map(([name, handle]) => ({
  name,
  handle,
  needsBotToken: !(name in interactionRoutes),
  pattern: new RegExp(`^${name.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
}));

/** Serves the REST API under `apiUrl`, and files beside it. */
export function createDiscordApi(guild: Guild, gateway: FakeGateway, network: Network, apiUrl: string) {
  const basePath = new URL(apiUrl).pathname;

  return async (request: Request): Promise<Response> => {
    const url = new URL(request.url);
    const path = url.pathname.startsWith(basePath) ? url.pathname.slice(basePath.length) : url.href;
    const line = `${request.method} ${path.replaceAll("%40", "@")}`;
    const route = routes.find(({ pattern }) => pattern.test(line));
    const { fields, problem } = await readBody(request);
    const args = {
      ...Object.fromEntries(url.searchParams),
      ...fields,
      ...route?.pattern.exec(line)?.groups,
    };
    const file = guild.cdn.fileAt(url);
    const call: ApiCall = file
      ? { name: "GET /attachments/:file", args: { file } }
      : { name: route?.name ?? line, args };

    function perform(): Response {
      if (file) return guild.cdn.serve(file, url.searchParams);
      try {
        ensure(route, "unknownRoute");
        ensure(!route.needsBotToken || request.headers.get("authorization") === `Bot ${guild.token}`, "unauthorized");
        if (problem) throw new DiscordError(problem);
        const result = route.handle(guild, args, gateway);
        return result ? Response.json(result) : new Response(null, { status: 204 });
      } catch (error) {
        if (error instanceof DiscordError) return refuse(call, error, error.message);
        throw error;
      }
    }

    return network.carry({ call, signal: request.signal, perform, refuse: (refusal) => refuse(call, refusal) });
  };
}

function refuse(call: ApiCall, refusal: Refusal, message = "Refused by the test"): Response {
  if ("error" in refusal) throw new Error("A Discord fault takes { status, code }, not { error }");
  if ("retryAfterMs" in refusal) {
    call.error = "ratelimited";
    const seconds = refusal.retryAfterMs / 1000;
    const headers = {
      "retry-after": String(Math.ceil(seconds)),
      "x-ratelimit-limit": "5",
      "x-ratelimit-remaining": "0",
      "x-ratelimit-reset-after": seconds.toFixed(3),
      "x-ratelimit-scope": "user",
    };
    return Response.json(
      { message: "You are being rate limited.", retry_after: seconds, global: false } satisfies RESTRateLimit,
      { status: 429, headers },
    );
  }
  const { status, code = 0 } = refusal;
  call.error = code ? String(code) : `http_${status}`;
  return Response.json({ message, code } satisfies RESTError, { status });
}
