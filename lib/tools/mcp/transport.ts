import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  type JSONRPCResponse,
  MCPClientError,
  type MCPTransport,
  type MCPTransportSendOptions,
} from "@ai-sdk/mcp";
import { toBase64 } from "../../support/bytes.ts";
import { readJson } from "../../support/parse.ts";
import { clip } from "../../support/text.ts";
import { discard, type Endpoint, NoResponse } from "./endpoint.ts";
import { listable, messagesOf, textOf } from "./messages.ts";

const FAREWELL_MS = 2000;
const KEY_IN_META = "threadline/idempotencyKey";

/** What a handshake gave. It is plain data, so that it holds no connection and any request may use it. */
export interface Session {
  /** `server/discover` from protocol 2026-07-28 on, and `initialize` before it. */
  method: string;
  result: JSONRPCResponse["result"];
  /** Only a stateful server gives one. */
  id?: string | undefined;
}

const isHandshake = (method: string) => method === "initialize" || method === "server/discover";

const headerSafe = (value: string) =>
  /^[\w./-]+$/.test(value) ? value : `=?base64?${toBase64(new TextEncoder().encode(value))}?=`;

/**
 * Streamable HTTP for one operation. The SDK's own transport opens a standing event stream, repeats request ids in a
 * resumed session, and cannot say whether a failed call was sent.
 */
export class Transport implements MCPTransport {
  readonly supportsProtocolVersionDiscovery = true;
  readonly waitsForProtocolVersionDiscovery = true;
  readonly supportsMcpToolParameterHeaders = true;
  onmessage?: (message: JSONRPCMessage) => void;
  protocolVersion?: string;
  session: Session | undefined;
  /** A tool call went out, and nothing shows that it was refused. */
  mayHaveRun = false;
  /** The server no longer knows the resumed session, so it did nothing. */
  isExpired = false;
  readonly #endpoint: Endpoint;
  readonly #signal: AbortSignal;
  readonly #resumed: Session | undefined;
  readonly #idempotencyKey: string | undefined;
  #openCall: string | undefined;

  constructor(endpoint: Endpoint, signal: AbortSignal, resumed?: Session, idempotencyKey?: string) {
    this.#endpoint = endpoint;
    this.#signal = signal;
    this.#resumed = resumed;
    this.#idempotencyKey = idempotencyKey;
    this.session = resumed;
    if (typeof resumed?.result.protocolVersion === "string") this.protocolVersion = resumed.result.protocolVersion;
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage, options?: MCPTransportSendOptions): Promise<void> {
    if (!("method" in message && "id" in message)) {
      if (this.#resumed && "method" in message && message.method === "notifications/initialized") return;
      const response = await this.#post(message, {}, this.#signal);
      return response.ok ? void (await textOf(response)) : this.#refuse(response);
    }
    const answer =
      this.#resumed && isHandshake(message.method)
        ? { jsonrpc: message.jsonrpc, result: this.#resumed.result }
        : await this.#ask(message, options?.headers);
    this.onmessage?.({ ...answer, id: message.id });
  }

  /** Within a session, a dropped connection does not cancel a call. Only this notice does. */
  async close(): Promise<void> {
    if (!this.#openCall || !this.session?.id || !this.#signal.aborted) return;
    const notice = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: this.#openCall } };
    await this.#post(notice, {}, AbortSignal.timeout(FAREWELL_MS)).then(discard, () => {});
  }

  /** Lets a stateful server free the session. It never rejects. */
  async endSession(): Promise<void> {
    if (!this.session?.id) return;
    const request = { method: "DELETE", headers: this.#headers(), signal: AbortSignal.timeout(FAREWELL_MS) } as const;
    await this.#endpoint.send(request).then(discard, () => {});
  }

  async #ask(request: JSONRPCRequest, mirrored?: Record<string, string>) {
    const { method } = request;
    const id = crypto.randomUUID();
    const isCall = method === "tools/call";
    const headers: Record<string, string> = { ...mirrored, "mcp-method": method };
    let { params } = request;
    if (isCall) {
      this.#openCall = id;
      headers["mcp-name"] = headerSafe(String(params?.name));
      if (this.#idempotencyKey) headers["idempotency-key"] = headerSafe(this.#idempotencyKey);
      params = { ...params, _meta: { ...params?._meta, [KEY_IN_META]: this.#idempotencyKey } };
    }

    const ranBefore = this.mayHaveRun;
    this.mayHaveRun ||= isCall;
    const response = await this.#post({ ...request, id, params }, headers, this.#signal).catch((error: unknown) => {
      if (!(error instanceof NoResponse)) this.mayHaveRun = ranBefore;
      throw error;
    });
    if (response.status >= 400 && response.status < 500 && response.status !== 408) this.mayHaveRun = ranBefore;
    if (!response.ok) return this.#refuse(response);

    for await (const message of messagesOf(response)) {
      if ("method" in message) this.onmessage?.(message);
      else if (message.id === id) {
        this.#openCall = undefined;
        if (isHandshake(method) && "result" in message) {
          const sessionId = method === "initialize" ? response.headers.get("mcp-session-id") : null;
          this.session = { method, result: message.result, id: sessionId ?? undefined };
        }
        return method === "tools/list" && "result" in message
          ? { ...message, result: listable(message.result) }
          : message;
      }
    }
    throw new MCPClientError({ message: "The response ended without an answer" });
  }

  async #refuse(response: Response): Promise<never> {
    const { status } = response;
    const text = await textOf(response).catch(() => "");
    const reason = (readJson(text) as { error?: { message?: unknown } } | undefined)?.error?.message;
    // The specification asks for 404, but many servers, its reference server among them, answer 400.
    const isUnknown = status === 404 || (status === 400 && /session|initiali[sz]|protocol.version/i.test(text));
    // After a sign-in as someone else, the old session is forbidden.
    const isForeign = status === 403 && Boolean(this.#resumed?.id);
    this.isExpired = Boolean(this.#resumed) && (isUnknown || isForeign) && !this.mayHaveRun;
    // Without a JSON-RPC code, a refused `server/discover` makes the client try the older handshake.
    throw new MCPClientError({
      message: `HTTP ${status}${typeof reason === "string" ? `: ${clip(reason, 2000)}` : ""}`,
    });
  }

  #headers(): Record<string, string> {
    return {
      ...(this.protocolVersion && { "mcp-protocol-version": this.protocolVersion }),
      ...(this.session?.id && { "mcp-session-id": this.session.id }),
    };
  }

  #post(message: object, extra: Record<string, string>, signal: AbortSignal): Promise<Response> {
    const formats = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const headers = { ...extra, ...formats, ...this.#headers() };
    return this.#endpoint.send({ method: "POST", headers, body: JSON.stringify(message), signal });
  }
}
