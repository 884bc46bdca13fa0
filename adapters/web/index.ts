import { tryDecodeURIComponent } from "hono/utils/url";
import type { Adapter, AdapterFactory } from "../../lib/contract/adapter.ts";
import type { Style } from "../../lib/contract/page.ts";
import { lazily } from "../../lib/support/cache.ts";
import type { OperatorsWish } from "../../web/server/admit.ts";
import type { WebPlace, WebServices } from "../../web/server/context.ts";
import { checkWebOptions, type WebOptions, type WebSettings, webSettings } from "../../web/server/options.ts";
import { todoTool } from "./todo-tool.ts";

export type * from "../../web/protocol.ts";
export type { WebOptions, WebUser } from "../../web/server/options.ts";

const PATHS = /^\/(api\/web|api\/chat|chat)(\/|$)/;

function operatorsWish({ method, url }: Request, adapter: string): OperatorsWish | undefined {
  const route = `${method} ${tryDecodeURIComponent(new URL(url).pathname).replace("/api/admin", "")}`;
  if (route === "POST /web/invites") return { what: "invite" };
  if (route === "POST /web/keys") return { what: "key" };
  if (route === "GET /web/members") return { what: "members" };
  const [, named, userId = ""] = /^POST \/people\/([^:]+):([\w-]+)\/sign-in$/.exec(route) ?? [];
  return named === adapter ? { what: "sign-in", userId } : undefined;
}

const style = (plain: boolean): Style => ({
  plain,
  maxSize: 2_000_000,
  measure: (text) => text.length,
  format: (source) => source,
  grows: "edit",
  updateIntervalMs: 100,
  updateCostMs: 0,
});

function createAdapter(settings: WebSettings, services: WebServices): Adapter<WebPlace> {
  // A bot that is only ever reached through other platforms never loads any of it.
  const load = lazily(async () => (await import("./platform.ts")).createPlatform(settings, services));
  const tools = { todo: todoTool(async () => (await load()).web) };
  return {
    receive: async () => ({
      response: new Response("Web chat has no webhook. See /api/web/openapi.json.", { status: 404 }),
    }),
    style: (_place, { plain }) => style(plain),
    show: async (...args) => (await load()).show(...args),
    find: async (...args) => (await load()).find(...args),
    remove: async (...args) => (await load()).remove(...args),
    naming: {
      channel: async (...args) => (await load()).naming.channel(...args),
      channels: async () => (await load()).naming.channels(),
      person: async (...args) => (await load()).naming.person(...args),
    },
    traits: {
      showsParts: true,
      hasWorkspaceChannels: true,
      answersAll: true,
      lateWriteMs: 0,
      lacksCredentials: !settings.authenticate && !settings.provider && !services.env.ADMIN_TOKEN,
    },
    history: {
      inspect: (id) => (/^[^/]+~[\w.@+-]+$/.test(id) ? load().then(({ inspect }) => inspect(id)) : undefined),
    },
    files: { download: async (_question, file) => (await load()).download(file) },
    directory: {
      address: async (...args) => (await load()).address(...args),
      memberships: async (...args) => (await load()).memberships(...args),
    },
    routes: {
      handle: (request, site) =>
        PATHS.test(new URL(request.url).pathname) ? load().then(({ serve }) => serve(request, site)) : undefined,
      operator(request) {
        const asked = operatorsWish(request, services.name);
        return asked && load().then(({ admit }) => admit(asked, request));
      },
      home: "/chat",
    },
    lifecycle: { ended: async (...args) => (await load()).ended(...args) },
    actions: {
      whisper: async (...args) => (await load()).whisper(...args),
      tools: ({ isDM }) => (isDM ? undefined : tools),
    },
    account: { withdrawing: async (who, change) => (await load()).withdrawing(who, change) },
  };
}

/** Web chat: the page at `/chat`, its API, and `POST /api/chat`. In production nobody gets in uninvited. */
export function web(options: WebOptions = {}): AdapterFactory {
  const checked = checkWebOptions(options);
  return {
    platform: "Web chat",
    credentials: "ADMIN_TOKEN for web chat",
    paths: ["/api/web/*", "/api/chat/*", "/chat/*"],
    maxBodyBytes: false,
    create: (services: WebServices) => createAdapter(webSettings(checked, services.env), services),
  };
}
