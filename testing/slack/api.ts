import { readJson } from "../../lib/support/parse.ts";
import type { Refusal } from "../platform/network.ts";
import type { ApiCall } from "../platform/types.ts";
import { type Fields, isFields } from "../platform/values.ts";
import { chatMethods } from "./chat-methods.ts";
import { ensure, SlackError } from "./errors.ts";
import { fileMethods, receiveUpload, serveFile } from "./files.ts";
import { checkClient, grantAccess } from "./oauth.ts";
import { readMethods } from "./read-methods.ts";
import { postToResponseUrl } from "./response-url.ts";
import { scopeFor } from "./scopes.ts";
import { signalMethods } from "./signal-methods.ts";
import type { FakeSocket } from "./socket.ts";
import { streamMethods } from "./stream-methods.ts";
import { viewMethods } from "./views.ts";
import type { App, Workspace } from "./workspace.ts";

const RESPONSE_URL = "response_url";
const JSON_ENCODED_FIELDS = new Set(["blocks", "chunks", "files", "metadata", "prompts", "view"]);
const methods = new Map<string, (workspace: Workspace, args: Fields) => object>(
  Object.entries({
    ...chatMethods,
    ...streamMethods,
    ...signalMethods,
    ...fileMethods,
    ...readMethods,
    ...viewMethods,
  }),
).set("apps.uninstall", (workspace, args) => {
  checkClient(workspace.app, args);
  workspace.tokens.end("account_inactive");
  return {};
});

/** Serves the Web API under `/api/`, response URLs under `/commands/`, uploads under `/upload/` and `/files/`. */
export function createSlackApi(app: App, socket: FakeSocket) {
  const basePath = new URL(app.origin).pathname.replace(/\/$/, "");
  /** What belongs to no workspace is refused by the first. */
  const workspaceThat = (owns: (workspace: Workspace) => unknown) =>
    app.workspaces.find(owns) ?? (app.workspaces[0] as Workspace);

  function callMethod(workspace: Workspace, { name, args }: ApiCall, token: unknown): object {
    if (name === "oauth.v2.access") return grantAccess(workspace, args);
    const method = methods.get(name);
    ensure(method || name === "apps.connections.open", "unknown_method");
    ensure(token, "not_authed");
    if (!method) {
      ensure(token === app.appToken, workspace.tokens.knows(token) ? "not_allowed_token_type" : "invalid_auth");
      return { url: socket.issueUrl() };
    }
    workspace.tokens.check(token);
    const scope = scopeFor(workspace, name, args);
    ensure(!scope || workspace.scopes.includes(scope), "missing_scope", scope);
    return method(workspace, args);
  }

  return async (request: Request): Promise<Response> => {
    const url = new URL(request.url);
    const [, area = "", key = ""] = url.pathname.slice(basePath.length).split("/");
    if (!url.pathname.startsWith(basePath) || !["api", "commands", "upload", "files"].includes(area)) {
      return new Response("Not found", { status: 404 });
    }
    if (area === "upload")
      return receiveUpload(
        workspaceThat(({ uploads }) => uploads.has(key)),
        key,
        request,
      );
    if (area === "files")
      return serveFile(
        workspaceThat((each) => each.file(key)),
        key,
        request,
      );
    const name = area === "api" ? key : RESPONSE_URL;
    const body = await readBody(request, name);
    const call: ApiCall = { name, args: { ...decodeForm(url.searchParams), ...body.args } };
    const token = request.headers.get("authorization")?.replace(/^Bearer /, "") ?? body.formToken;
    const workspace =
      app.codes.get(String(call.args.code))?.workspace ??
      workspaceThat(({ tokens, commands }) => tokens.knows(token ?? call.args.refresh_token) || commands.has(key));

    function run(): Response {
      ensure(!body.malformed, "invalid_json");
      if (area === "api") return Response.json({ ok: true, ...callMethod(workspace, call, token) });
      // As incoming webhooks are reported to.
      if (JSON.stringify(call.args.blocks)?.includes('"type":"markdown"')) return refuse(call, { status: 500 });
      postToResponseUrl(workspace, key, call.args);
      return new Response("ok");
    }

    function perform(): Response {
      let response: Response;
      try {
        response = run();
      } catch (error) {
        if (!(error instanceof SlackError)) throw error;
        response = refuse(call, { error: error.message }, error.needed);
      }
      if (workspace.tokens.isLive(token)) response.headers.set("x-oauth-scopes", workspace.scopes.join(","));
      return response;
    }

    const { signal } = request;
    return workspace.network.carry({ call, signal, perform, refuse: (refusal) => refuse(call, refusal) });
  };
}

async function readBody(
  request: Request,
  name: string,
): Promise<{ args?: Fields; formToken?: unknown; malformed?: true }> {
  const text = await request.text();
  const contentType = request.headers.get("content-type") ?? "";
  if (contentType.startsWith("application/x-www-form-urlencoded")) {
    const { token, ...args } = decodeForm(new URLSearchParams(text));
    return { args, formToken: token };
  }
  if (!text || !contentType.startsWith("application/json") || Object.hasOwn(readMethods, name)) return {};
  const args = readJson(text);
  return isFields(args) ? { args } : { malformed: true };
}

function decodeForm(form: URLSearchParams): Fields {
  return Object.fromEntries(
    Array.from(form, ([name, value]) => [name, JSON_ENCODED_FIELDS.has(name) ? (readJson(value) ?? value) : value]),
  );
}

function refuse(call: ApiCall, refusal: Refusal, needed?: string): Response {
  if ("retryAfterMs" in refusal) {
    call.error = "ratelimited";
    // Slack gives whole seconds.
    const headers = { "retry-after": String(Math.ceil(refusal.retryAfterMs / 1000)) };
    return Response.json({ ok: false, error: call.error }, { status: 429, headers });
  }
  if ("status" in refusal) {
    call.error = `http_${refusal.status}`;
    return new Response("<html><body>Server error</body></html>", {
      status: refusal.status,
      headers: { "content-type": "text/html" },
    });
  }
  call.error = refusal.error;
  if (call.name !== RESPONSE_URL) return Response.json({ ok: false, error: call.error, needed });
  return new Response(call.error, { status: call.error.endsWith("_url") ? 404 : 400 });
}
