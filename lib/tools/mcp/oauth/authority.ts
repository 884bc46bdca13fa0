import {
  AuthorizationServerMismatchError,
  auth,
  type OAuthAuthorizationServerInformation,
  type OAuthClientInformation,
  type OAuthClientProvider,
  type OAuthTokens,
} from "@ai-sdk/mcp";
import type { McpServer } from "../../../config/options.ts";
import type { Fetch } from "../../../contract/host.ts";
import { exchange } from "../../../support/exchange.ts";
import { readJson } from "../../../support/parse.ts";
import { joinLines } from "../../../support/text.ts";
import { type Account, redacted, SignedOut } from "../account.ts";
import { discard, sendTo } from "../endpoint.ts";

const REQUEST_MS = 8000;
/** For all the requests of one step. */
export const STEP_MS = 20_000;

/** One sign-in, from its start on. It has its own registration, so that no sign-in can spoil another. */
export interface Grant {
  metadataUrl?: string | undefined;
  scope?: string | undefined;
  registered?: OAuthClientInformation;
  authority?: OAuthAuthorizationServerInformation;
  verifier?: string | undefined;
  tokens?: OAuthTokens | undefined;
  expiresAt?: number | undefined;
}

/** What the SDK's errors leave out about one step. */
interface Observed {
  /** The OAuth error code with which a POST was refused. */
  refusal?: string;
  hadOutage?: boolean;
  /** The credentials belong to another authorization server than the one that is named now. */
  isMismatch?: boolean;
}

interface Step {
  state?: string;
  callback?: URLSearchParams;
  observed?: Observed;
}

const isLoopback = ({ hostname }: URL) => ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

function checkAddress(url: URL, server: McpServer): void {
  const own = new URL(server.url);
  const isLocal = url.protocol === "http:" && (url.origin === own.origin || (isLoopback(url) && isLoopback(own)));
  if (url.protocol !== "https:" && !isLocal) throw new Error(`OAuth needs HTTPS, but was sent to ${url.origin}`);
}

/** The MCP server names its authorization server, but must not choose who gets the operator's client secret. */
function configuredClient({ url, oauth }: McpServer): OAuthClientInformation | undefined {
  if (!oauth?.clientId) return undefined;
  const issuer = oauth.issuer ?? (oauth.clientSecret && new URL(url).origin);
  return {
    client_id: oauth.clientId,
    ...(oauth.clientSecret && { client_secret: oauth.clientSecret }),
    ...(issuer && { issuer }),
  };
}

export type Authority = ReturnType<typeof createAuthority>;

/** The steps of OAuth. Each works on a grant in memory, and stores nothing. */
export function createAuthority(fetch: Fetch, redirectUrl: string) {
  /** The SDK needs a whole `Response`, sets no time limit, and asks for a redirect mode that workerd lacks. */
  function fetchFor(server: McpServer, observed: Observed): Fetch {
    const deadline = Date.now() + STEP_MS;
    return async (input, init) => {
      const url = new URL(String(input));
      checkAddress(url, server);
      const timeoutMs = Math.min(REQUEST_MS, deadline - Date.now());
      if (timeoutMs <= 0) throw new Error("The authorization server is too slow");
      const request: RequestInit = { ...init, body: init?.body?.toString() ?? null, redirect: "manual" };
      const { status, headers, text } = await exchange(fetch, url, request, timeoutMs).catch((error: unknown) => {
        observed.hadOutage = true;
        throw error;
      });
      observed.hadOutage ||= status === 429 || status >= 500;
      if (init?.method === "POST" && (status === 400 || status === 401)) {
        const { error } = (readJson(text) ?? {}) as { error?: unknown };
        if (typeof error === "string") observed.refusal = error;
      }
      return new Response(text || null, { status, headers: [...headers] });
    };
  }

  async function step({ server }: Account, before: Grant, { state = "", callback, observed = {} }: Step) {
    const grant = { ...before };
    const client = () => configuredClient(server) ?? grant.registered;
    let address: URL | undefined;
    const provider: OAuthClientProvider = {
      redirectUrl,
      clientMetadata: {
        client_name: "Threadline",
        redirect_uris: [redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: "none",
      },
      state: () => state,
      clientInformation: client,
      saveClientInformation: (registered) => void Object.assign(grant, { registered }),
      authorizationServerInformation: () => grant.authority,
      saveAuthorizationServerInformation: (authority) => void Object.assign(grant, { authority }),
      codeVerifier: () => grant.verifier ?? "",
      saveCodeVerifier: (verifier) => void Object.assign(grant, { verifier }),
      tokens: () => grant.tokens,
      saveTokens(tokens) {
        // A tenth early, so that a token does not lapse on its way.
        const expiresAt = tokens.expires_in ? Date.now() + tokens.expires_in * 900 : undefined;
        Object.assign(grant, { tokens, expiresAt, verifier: undefined });
      },
      invalidateCredentials: () => void Object.assign(grant, { tokens: undefined }),
      redirectToAuthorization(url) {
        checkAddress(url, server);
        address = url;
      },
    };
    const code = callback?.get("code") ?? undefined;
    try {
      await auth(provider, {
        serverUrl: server.url,
        fetchFn: fetchFor(server, observed),
        scope: grant.scope,
        resourceMetadataUrl: grant.metadataUrl ? new URL(grant.metadataUrl) : undefined,
        authorizationCode: code,
        callbackIssuer: callback?.get("iss") ?? undefined,
      });
    } catch (error) {
      const { access_token, refresh_token } = before.tokens ?? {};
      const secrets = [access_token, refresh_token, code, before.verifier, client()?.client_secret];
      observed.isMismatch = error instanceof AuthorizationServerMismatchError;
      const hint = observed.isMismatch && server.oauth?.clientId && "Set oauth.issuer to the issuer of the client.";
      throw new Error(redacted(joinLines([observed.refusal, (error as Error).message, hint]), secrets));
    }
    return { grant, address };
  }

  /** A server says where its metadata is, and which scope it wants, when it refuses a request. */
  async function challengeOf(account: Account) {
    const response = await sendTo(fetch, account, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
      signal: AbortSignal.timeout(REQUEST_MS),
    });
    discard(response);
    const challenge = response.headers.get("www-authenticate") ?? "";
    const field = (name: string) => new RegExp(`[\\s,]${name}="([^"]+)"`, "i").exec(challenge)?.[1];
    return { metadataUrl: field("resource_metadata"), scope: account.server.oauth?.scope ?? field("scope") };
  }

  return {
    /** Gives the address at which the person signs in. */
    begin: async (account: Account, state: string) => step(account, await challengeOf(account), { state }),
    finish: async (account: Account, grant: Grant, callback: URLSearchParams) =>
      (await step(account, grant, { callback })).grant,
    /** Gives nothing if the grant has ended for good, and throws if it may work later. */
    async refresh(account: Account, before: Grant): Promise<Grant | undefined> {
      const observed: Observed = {};
      let failure: unknown = new Error("The authorization server did not refresh the token");
      try {
        const { grant, address } = await step(account, before, { observed });
        // The SDK answers most failures by starting a new sign-in.
        if (!address) return grant;
      } catch (error) {
        failure = error;
      }
      const { refusal, isMismatch, hadOutage } = observed;
      // A configured client that is refused is the operator's to mend, and its grants work again afterwards.
      const mayPass = before.registered ? /^(server_error|temporarily)/ : /^(server_error|temporarily)|_client$/;
      if (refusal && !mayPass.test(refusal)) return undefined;
      throw isMismatch && !hadOutage ? new SignedOut(account) : failure;
    },
  };
}
