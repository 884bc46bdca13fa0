import { readJson } from "../../lib/support/parse.ts";
import { type Fields, isFields, randomHex } from "../platform/values.ts";

export interface FakeMcpCall {
  name: string;
  input: Fields;
  idempotencyKey: string | undefined;
  session: string | undefined;
  /** Whom `authenticate` saw. */
  user: string | undefined;
  headers: Headers;
}

export interface FakeMcpTool {
  name: string;
  title?: string;
  description?: string;
  /** Default: any object. */
  inputSchema?: Fields;
  annotations?: Fields;
  /** Gives the result's text, a whole MCP result, or a `Response` to send as it is. Throwing sets `isError`. */
  run?(input: Fields, call: FakeMcpCall): string | Fields | Response | Promise<string | Fields | Response>;
}

export interface FakeMcpOptions {
  origin: string;
  tools?: FakeMcpTool[];
  /** `stateless` and `stateful` speak protocol 2025-11-25, the latter in event streams. `modern` speaks 2026-07-28. */
  kind?: "stateless" | "stateful" | "modern";
  pageSize?: number;
  /** Names the sender of a request, or refuses it. */
  authenticate?(request: Request): string | Response;
}

export interface FakeMcp {
  env: { MCP_URL: string };
  tools: FakeMcpTool[] | ((user: string | undefined) => FakeMcpTool[]);
  /** The calls that ran. */
  calls: FakeMcpCall[];
  /** The JSON-RPC method of every request, or else its HTTP method. */
  requests: string[];
  /** Clear it to expire them. */
  sessions: Set<string>;
  fetch(request: Request): Promise<Response>;
}

const MODERN = "2026-07-28";

const orderTool = (name: string, description: string, readOnlyHint: boolean, outcome: string): FakeMcpTool => ({
  name,
  description,
  inputSchema: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
  annotations: { readOnlyHint },
  run: ({ order }) => `Order ${order} ${outcome}.`,
});

const asText = (text: string) => ({ content: [{ type: "text", text }] });

const refusal = (status: number, code: number, message: string, id: unknown = null) =>
  Response.json({ jsonrpc: "2.0", id, error: { code, message } }, { status });

/** An MCP server over streamable HTTP. */
export function createFakeMcp(options: FakeMcpOptions): FakeMcp {
  const { origin, kind = "stateless", pageSize = 100 } = options;
  const capabilities = { tools: {} };

  async function run(tool: FakeMcpTool, call: FakeMcpCall): Promise<Fields | Response> {
    mcp.calls.push(call);
    try {
      const output = (await tool.run?.(call.input, call)) ?? "Done.";
      return typeof output === "string" ? asText(output) : output;
    } catch (error) {
      return { ...asText(error instanceof Error ? error.message : String(error)), isError: true };
    }
  }

  async function answer({ id, method, params }: Fields, headers: Headers, user: string | undefined) {
    const { name, arguments: input, cursor = 0 } = isFields(params) ? params : ({} as Fields);
    const tools = typeof mcp.tools === "function" ? mcp.tools(user) : mcp.tools;
    if (method === "server/discover" && kind === "modern") return { supportedVersions: [MODERN], capabilities };
    if (method === "initialize" && kind !== "modern") {
      return { protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "fake", version: "1.0.0" } };
    }
    if (method === "tools/list") {
      const end = Number(cursor) + pageSize;
      const page = tools.slice(Number(cursor), end).map((tool) => ({ inputSchema: { type: "object" }, ...tool }));
      return { tools: page, nextCursor: end < tools.length ? String(end) : undefined };
    }
    if (method !== "tools/call") return refusal(200, -32601, "Method not found", id);
    const tool = tools.find((each) => each.name === name);
    if (!tool) return refusal(200, -32602, `Unknown tool: ${name}`, id);
    const idempotencyKey = headers.get("idempotency-key") ?? undefined;
    const session = headers.get("mcp-session-id") ?? undefined;
    return run(tool, { name: tool.name, input: isFields(input) ? input : {}, idempotencyKey, session, user, headers });
  }

  function checkTransport({ method }: Fields, headers: Headers): Response | undefined {
    if (kind === "modern") {
      const matches = headers.get("mcp-protocol-version") === MODERN && headers.get("mcp-method") === method;
      return matches ? undefined : refusal(400, -32020, "The headers do not match the body");
    }
    if (kind === "stateless" || method === "initialize") return undefined;
    const session = headers.get("mcp-session-id");
    if (!session) return refusal(400, -32000, "A session is required");
    return mcp.sessions.has(session) ? undefined : refusal(404, -32001, "Session not found");
  }

  function respond({ id, method }: Fields, result: Fields): Response {
    const message = { jsonrpc: "2.0", id, result: kind === "modern" ? { resultType: "complete", ...result } : result };
    if (kind !== "stateful") return Response.json(message);
    const headers = new Headers({ "content-type": "text/event-stream" });
    if (method === "initialize") {
      const session = randomHex(32);
      mcp.sessions.add(session);
      headers.set("mcp-session-id", session);
    }
    return new Response(`id: 0\ndata:\n\nevent: message\ndata: ${JSON.stringify(message)}\n\n`, { headers });
  }

  const mcp: FakeMcp = {
    env: { MCP_URL: `${origin}/mcp` },
    tools: options.tools ?? [
      orderTool("look_up_order", "Shows an order.", true, "has shipped"),
      orderTool("refund_order", "Refunds an order.", false, "is refunded"),
    ],
    calls: [],
    requests: [],
    sessions: new Set(),
    async fetch(request) {
      request.signal.throwIfAborted();
      const { headers } = request;
      const message = readJson(await request.text());
      mcp.requests.push(isFields(message) ? String(message.method) : request.method);
      const user = options.authenticate?.(request);
      if (user instanceof Response) return user;
      if (request.method === "DELETE" && mcp.sessions.delete(headers.get("mcp-session-id") ?? ""))
        return new Response();
      if (request.method !== "POST") return new Response(null, { status: 405, headers: { allow: "POST" } });
      if (!isFields(message)) return refusal(400, -32700, "Parse error");
      const refused = checkTransport(message, headers);
      if (refused || message.id === undefined) return refused ?? new Response(null, { status: 202 });
      const result = await answer(message, headers, user);
      return result instanceof Response ? result : respond(message, result);
    },
  };
  return mcp;
}
