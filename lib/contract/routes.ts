import type { cors } from "hono/cors";
import type { Attachment } from "./attachment.ts";
import type { Visit } from "./directory.ts";
import type { Upload } from "./files.ts";
import type { Host } from "./host.ts";
import type { ToolCallDetail, Trace } from "./reply.ts";
import type { Received } from "./webhook.ts";

/** Routes of an adapter's own, under its factory's `paths`. */
export interface Routes {
  /** Nothing, for a path that is none of them. */
  handle(request: Request, site: Site): Promise<Response> | undefined;
  /** Is asked about a path under `/api/admin` that the bot does not have. The operator has been checked. */
  operator?(request: Request): Promise<Response> | undefined;
  /** The path of a page for people. `/` leads there. */
  home?: string;
}

type AgentProfile = { key: string; name: string; description?: string | undefined };

/** What a page may need to know of the configuration. */
export interface BotProfile {
  id: string;
  userName: string;
  /** By their keys. The default one is first. */
  agents: ReadonlyMap<string, AgentProfile>;
  /** Those that work in a channel, or without one in every channel. */
  agentsIn(channelId?: string): AgentProfile[];
  /** The names that a message's `given.model` may hold. */
  models: string[];
  /** The default agent has no real model yet. */
  isDemo: boolean;
  /** A handler may post more than the agent's reply. */
  hasHandlers: boolean;
  maxFileBytes: number;
}

/** What an adapter's own route is given. */
export interface Site {
  host: Host;
  /** The address at the other end of the socket, where the host knows it. */
  peer: string | undefined;
  /** The adapter's `cors` option. */
  cors: Parameters<typeof cors>[0];
  bot: BotProfile;
  /** Stores a message as a webhook's would be. */
  accept(received: Received): Promise<{ status: number; body?: object | undefined; isIgnored?: boolean }>;
  /** Whether the access policy lets the person in. */
  allows(visit: Visit): Promise<boolean>;
  /** Paid for from the person's budgets. Nothing, if those have no room. Missing where no model is set for it. */
  transcribe?(visit: Visit, audio: Uint8Array, mediaType: string, signal: AbortSignal): Promise<string | undefined>;
  /** A sentence on why a turn would not read the file, if it would not. */
  checkFile(file: Attachment, open: () => Promise<Response>): Promise<string | undefined>;
  /** What a turn left behind. The route must check that its caller may see that turn. */
  trace(reference: string): Promise<Trace | undefined>;
  toolCall(id: string): Promise<ToolCallDetail | undefined>;
  artifact(id: string): Promise<Upload | undefined>;
  /** Resolves once the conversation is out of reach. The rest of the erasure goes on after the response. */
  eraseConversation(id: string): Promise<void>;
  /** Cancels the schedules that a person made in a workspace. */
  cancelSchedules(who: { userId: string; workspaceId: string }): Promise<void>;
}
