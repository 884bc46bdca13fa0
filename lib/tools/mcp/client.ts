import { createMCPClient, type ListToolsResult, type MCPClient, MCPClientError } from "@ai-sdk/mcp";
import { UnknownOutcome } from "../../contract/errors.ts";
import type { Fetch } from "../../contract/host.ts";
import { type Account, redacted, SignedOut, type Tokens } from "./account.ts";
import { createEndpoint } from "./endpoint.ts";
import { createSessions } from "./sessions.ts";
import { type Session, Transport } from "./transport.ts";

const LIST_TIMEOUT_MS = 10_000;
const CALL_TIMEOUT_MS = 600_000;
const MAX_PAGES = 50;

export type Definition = Pick<ListToolsResult["tools"][number], "name" | "title" | "description" | "inputSchema"> & {
  readOnly: boolean;
};

export interface Listing {
  tools: Definition[];
  /** A handshake that gave no session belongs to nobody, so calls skip theirs. */
  stateless?: Session | undefined;
}

export interface Call {
  account: Account;
  listing: Listing;
  tool: Definition;
  input: Record<string, unknown>;
  /** Whose session to use. */
  caller: string;
  idempotencyKey: string;
  signal: AbortSignal | undefined;
}

async function withClient<T>(
  transport: Transport,
  signal: AbortSignal,
  protocolVersionDiscovery: boolean,
  use: (client: MCPClient) => Promise<T>,
): Promise<T> {
  const initializationOptions = { signal };
  const options = { transport, clientName: "threadline", protocolVersionDiscovery, initializationOptions };
  const client = await createMCPClient(options);
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

async function listAll(client: MCPClient, signal: AbortSignal): Promise<Definition[]> {
  if (!client.initializeResult.capabilities.tools) return [];
  const found = new Map<string, Definition>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await client.listTools({ params: cursor ? { cursor } : {}, options: { signal } });
    for (const { name, title, description, inputSchema, annotations } of page.tools) {
      const readOnly = annotations?.readOnlyHint === true;
      found.set(name, { name, title: title ?? annotations?.title, description, inputSchema, readOnly });
    }
    cursor = page.nextCursor;
    if (!cursor) return [...found.values()];
  }
  throw new Error(`The tool list has over ${MAX_PAGES} pages`);
}

export type Client = ReturnType<typeof createClient>;

/** Talks to servers. Each operation has an SDK client of its own, which is closed when it ends. */
export function createClient(fetch: Fetch, tokens: Tokens | undefined) {
  const sessions = createSessions((account, session) =>
    new Transport(createEndpoint(fetch, account, tokens), AbortSignal.abort(), session).endSession(),
  );

  async function list(account: Account, waitUntil: (work: Promise<unknown>) => void): Promise<Listing> {
    const endpoint = createEndpoint(fetch, account, tokens);
    const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
    const transport = new Transport(endpoint, signal);
    try {
      const tools = await withClient(transport, signal, true, (client) => listAll(client, signal));
      return { tools, stateless: transport.session?.id ? undefined : transport.session };
    } catch (error) {
      if (error instanceof SignedOut) throw error;
      throw new Error(signal.aborted ? `No list in ${LIST_TIMEOUT_MS} ms` : redacted(error, endpoint.secrets));
    } finally {
      waitUntil(transport.endSession());
    }
  }

  /** Resolves with what `read` makes of the result. */
  async function call<T>(request: Call, read: (result: unknown, secrets: string[]) => Promise<T>): Promise<T> {
    const { account, listing, tool, input, caller, idempotencyKey } = request;
    const endpoint = createEndpoint(fetch, account, tokens);
    const signal = request.signal ?? AbortSignal.timeout(CALL_TIMEOUT_MS);

    async function attempt(resumed: Session | undefined, discovers: boolean): Promise<unknown> {
      const transport = new Transport(endpoint, signal, resumed, idempotencyKey);
      try {
        return await withClient(transport, signal, discovers, (client) => {
          if (transport.session && transport.session !== listing.stateless) {
            sessions.keep(account, caller, transport.session);
          }
          // This tells the client which arguments the server wants mirrored in headers.
          client.toolsFromDefinitions({ tools: [tool] });
          return client.callTool({ name: tool.name, arguments: input, options: { signal } });
        });
      } catch (error) {
        if (transport.isExpired) {
          sessions.forget(account, caller);
          return attempt(undefined, !resumed?.id);
        }
        const reason = redacted(error, endpoint.secrets);
        if (MCPClientError.isInstance(error) && error.code !== undefined) throw new Error(reason);
        if (transport.mayHaveRun) throw new UnknownOutcome(`${account.name} gave no result for the call. ${reason}`);
        throw error instanceof SignedOut ? error : new Error(`${account.name} did not run the call. ${reason}`);
      }
    }

    const known = sessions.find(account, caller) ?? listing.stateless;
    return read(await attempt(known, known?.method === "server/discover"), endpoint.secrets);
  }

  return { list, call, endIdleSessions: sessions.endIdle };
}
