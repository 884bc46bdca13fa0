import type { ToolSet } from "ai";
import type { Environment } from "../../config/environment.ts";
import type { Context, McpServer } from "../../config/options.ts";
import type { Fetch, Host, Log } from "../../contract/host.ts";
import type { Vault } from "../../contract/vault.ts";
import type { Jobs } from "../../schedules/jobs.ts";
import type { Coordinator } from "../../store/coordinator.ts";

export interface McpServices {
  servers: Record<string, McpServer>;
  environment: Environment;
  fetch: Fetch;
  log: Log;
  vault: Vault;
  coordinator: Coordinator;
  jobs: Pick<Jobs, "finish" | "store">;
}

export interface ToolRequest {
  /** The servers that the agent may use. */
  names: string[];
  context: Context;
  /** Identifies the requester across conversations, and no one else. */
  person: string;
  /** Keeps a refresh alive after the caller has moved on. */
  waitUntil(work: Promise<unknown>): void;
}

export interface Mcp {
  /**
   * AI SDK tools named `SERVER_TOOL`, each with `needsApproval` and `metadata.readOnly` from its annotations.
   * It never rejects. A server that cannot be asked costs its tools, and is listed in `unavailable`.
   */
  tools(request: ToolRequest): Promise<{ tools: ToolSet; unavailable: string[] }>;
  /** Fills the cache of tool lists, on a host that has time before its first turn. It never rejects. */
  warm(): Promise<void>;
  /** Serves `/api/oauth/*`. */
  oauth(request: Request, host: Host): Promise<Response>;
}
