import type { Redis } from "@upstash/redis";
import type {
  Instructions,
  LanguageModel,
  OutputInterface,
  ToolLoopAgentSettings,
  ToolSet,
  TranscriptionModel,
} from "ai";
import type { Adapter as ChatSdkAdapter, StateAdapter, StreamChunk } from "chat";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import type { Context as HonoContext } from "hono";
import type { cors } from "hono/cors";
import type { AdapterFactory, ToolCaller } from "../contract/adapter.ts";
import type { AttachedFile, Attachment } from "../contract/attachment.ts";
import type { Postable } from "../contract/content.ts";
import type { Log } from "../contract/host.ts";
import type { Action, Author, MessageKind, Quote, Reaction } from "../contract/message.ts";
import type { Ping } from "../contract/page.ts";
import type { ToolCallDetail, Trace } from "../contract/reply.ts";
import type { RequestContext } from "../contract/request-context.ts";
import type { Proactive } from "../contract/schedules.ts";
import type { AlertOptions } from "./alerts.ts";
import type { PolicyOptions } from "./policy.ts";
import type { RetentionOptions } from "./retention.ts";
import type { ScheduleOptions } from "./schedules.ts";
import type { TriggerOptions } from "./triggers.ts";

type MaybePromise<T> = T | Promise<T>;

/** Text in pieces, the AI SDK's `stream` or UI message stream, or a result that has a `fullStream` or a `textStream`. */
export type PostableStream =
  AsyncIterable<unknown> | { fullStream: AsyncIterable<unknown> } | { textStream: AsyncIterable<string> };

export interface Thread {
  id: string;
  channelId: string;
  workspaceId: string;
  isDM: boolean;
  /**
   * Resolves once the platform shows it. It is not shown twice if the handler runs again after a crash. A stream is
   * shown as it comes, and stays in the history as the answer.
   */
  post(message: Postable | PostableStream): Promise<void>;
  startTyping(status?: string): Promise<void>;
  subscribe(): Promise<void>;
  unsubscribe(): Promise<void>;
  /** Makes an agent this conversation's default. Without a name, removes the pin. */
  pin(agent?: string): Promise<void>;
  /** Shows Markdown to the message's author alone, or rejects. */
  whisper(text: string): Promise<void>;
  /** Left out, `messageId` is that of the message being answered. */
  react(emoji: string, options?: { messageId?: string | undefined; remove?: boolean }): Promise<void>;
}

export interface HandlerMessage {
  id: string;
  kind: MessageKind;
  /** False for a post in an `autoRespond` channel that does not mention the bot, though `onMention` gets it. */
  isMention: boolean;
  /** Such a post, or a reply in a followed thread that neither mentions the bot nor replies to its message. */
  isOverheard: boolean;
  /** It comes because it was edited, so a handler may have had it before under the same `id`. */
  isEdit?: boolean;
  text: string;
  /** `userName` and `fullName` are Chat SDK's names for `name`, and hold the id until that is known. */
  author: Author & { userName: string; fullName: string };
  attachments: Attachment[];
  quotes: Quote[];
  sentAt: number;
}

export interface RunningBot {
  id: string;
  userName: string;
  stores: { db: PgDatabase<PgQueryResultHKT>; redis: Redis | undefined };
  log: Log;
  /** `add_reaction` and `remove_reaction`, or nothing with `tools: false`. */
  getTools(): ToolSet;
  /** The parts of a turn's reply, by its reference. */
  trace(reference: string): Promise<Trace | undefined>;
  /** The input and output of one call in a trace. */
  toolCall(id: string): Promise<ToolCallDetail | undefined>;
}

/** What handlers, instructions and tools are given. */
// Not an interface, which a tool could not cast the AI SDK's `context` to.
export type Context = {
  bot: RunningBot & Proactive;
  /** The adapter's name in the configuration. */
  platform: string;
  requestContext: RequestContext;
  memory: { threadId: string; resourceId: string };
  thread: Thread;
  /** Who asked. It stays the same when someone else approves. */
  requester: Author;
  /** Finds this turn's log lines and its trace. */
  reference: string;
  /** The files of this conversation, newest first. */
  attachments(): AttachedFile[];
};

export interface Artifact {
  name: string;
  mimeType: string;
  data: Uint8Array | string;
}

export interface JobOptions {
  /** How long the run waits for the result. Default: an hour. At most 30 days. */
  timeoutMs?: number;
  /** What the thread says that it waits for. Default: the tool's title or name. */
  title?: string;
}

export interface Job {
  /** The body that is first POSTed here becomes the tool's result. It is a secret. */
  readonly url: string;
}

/** What a tool gets as `context`. */
export type ToolContext = Context &
  ToolCaller & {
    /** Uploads a file with the reply. A string is its text. */
    attach(artifact: Artifact): Promise<void>;
    /** Makes an address for work that goes on elsewhere. Return the job, and the run waits for it with no process. */
    job(options?: JobOptions): Promise<Job>;
  };

/** What the configuration says about the tools whose names match. Ids are those of the platforms. */
export interface ToolRule {
  needsApproval?: boolean;
  /** It has no side effects, so it may run again after a crash. */
  readOnly?: boolean;
  /** Offered only to these people, roles or user groups. */
  roles?: string[];
  /** Offered only in these channels. */
  channels?: string[];
  approvers?: string[];
  timeoutMs?: number;
}

export interface McpServer {
  url: string;
  headers?: Record<string, string>;
  /** `shared`: one sign-in for everyone, made by the operator. `user`: each person signs in through a private link. */
  oauth?: { mode: "shared" | "user"; clientId?: string; clientSecret?: string; issuer?: string; scope?: string };
}

/** The agent gets the `text` given here, and only those of the message's files that `attachments` still lists. */
export type DefaultHandler = (
  thread?: Thread,
  message?: Partial<Pick<HandlerMessage, "text" | "attachments">>,
) => Promise<void>;

export type Handler = (
  thread: Thread,
  message: HandlerMessage,
  defaultHandler: DefaultHandler,
  ctx: Context,
) => MaybePromise<unknown>;

export type ModelPicker = (ctx: Context) => MaybePromise<LanguageModel>;

/** The settings of the AI SDK's `ToolLoopAgent`, with the meanings that it gives them. */
type SdkSettings = Omit<
  // biome-ignore lint/suspicious/noExplicitAny: an agent's callbacks are typed for its own tools and context.
  ToolLoopAgentSettings<any, any, any, OutputInterface>,
  | "model"
  | "instructions"
  | "tools"
  | "toolsContext"
  | "toolChoice"
  | "activeTools"
  | "toolOrder"
  | "experimental_toolCallers"
  | "_internal"
> &
  Pick<ToolLoopAgentSettings<never, ToolSet>, "toolChoice" | "activeTools" | "toolOrder">;

export interface AgentOptions extends SdkSettings {
  /** Default: its key in `agents`. */
  name?: string;
  /** Default: `INSTRUCTIONS`. */
  instructions?: Instructions | ((ctx: Context) => MaybePromise<Instructions>);
  /** An AI SDK model, or a string in the form of `MODEL`, which is the default. A function picks one for each turn. */
  model?: LanguageModel | ModelPicker;
  /** Tried in order when the model keeps failing. Default: `FALLBACK_MODELS`. */
  fallbackModels?: LanguageModel[];
  /** Tells people, and agents that may delegate to it, what it is for. */
  description?: string;
  tools?: ToolSet | ((ctx: Context) => MaybePromise<ToolSet>);
  /** By tool name: what that tool finds in its `context`, beside the bot's own. */
  toolsContext?: Record<string, Record<string, unknown> | undefined>;
  /** Names in `mcpServers`. Default: all of them. */
  mcpServers?: string[];
  /** By tool name, in which `*` matches anything. `false` removes the tools. Later rules override earlier ones. */
  toolRules?: Record<string, ToolRule | boolean>;
  /**
   * The files and folders of the bot's `knowledge` that it may search, in which `*` matches anything. Default: the folder
   * named after its key, and all that belongs to no other agent.
   */
  knowledge?: string[] | ((ctx: Context) => MaybePromise<string[]>);
  /** Keys of the agents to which it may delegate. */
  agents?: string[];
  /** It is the default agent in these channels, and works nowhere else. */
  channels?: string[];
  /** It may be named, pinned and delegated to outside its `channels` too. */
  everywhere?: boolean;
  /** Whether it may ask a question with buttons. Default: true if it has other tools. */
  askUser?: boolean;
  /** Model calls in one answer. Default: 20, or 1,000 with `stopWhen`. */
  maxSteps?: number;
  /** The model's context window in tokens. A run that nears it shrinks its older results. */
  contextWindow?: number;
  /** The budget of a prompt. Older history is left out beyond it. Default: 60% of `contextWindow`, or 60,000. */
  maxPromptTokens?: number;
}

/** An error, with the reference under which it was logged. */
export type ReferencedError = Error & { reference: string };

interface ToolEventBase {
  toolCallId: string;
  toolName: string;
  displayName: string;
  args: unknown;
  argsSummary: string;
}

export type ToolDisplayEvent = ToolEventBase &
  (
    | { kind: "running" | "approval" }
    | { kind: "result"; result: unknown; resultText: string; durationMs: number; isError: false }
    | { kind: "error"; error: unknown; errorText: string; durationMs: number }
  );

export type ToolDisplayResult =
  { kind: "post"; message: Postable } | { kind: "stream"; chunk: StreamChunk; openIfEmpty?: boolean };

export type ToolDisplayMode = "cards" | "text" | "timeline" | "grouped" | "hidden";

// biome-ignore lint/suspicious/noConfusingVoidType: a function that only sometimes returns has this type.
type Nothing = undefined | null | false | void;

export type ToolDisplayFunction = (
  event: ToolDisplayEvent,
  ctx: { mode: "streaming" | "static"; platform: string },
) => ToolDisplayResult | Nothing;

export interface TypingChunk {
  type: "start" | "text-delta" | "tool-call" | "tool-result" | "tool-error" | "tool-call-approval";
  payload: { toolName?: string; toolCallId?: string; text?: string };
}

export type TypingStatusFunction = (
  chunk: TypingChunk,
  ctx: { platform: string; threadId: string; currentStatus: string | undefined },
) => string | Nothing;

/** One of this package's adapters, one of your own, or an instance of any Chat SDK adapter. */
// biome-ignore lint/suspicious/noExplicitAny: Chat SDK adapters differ in their type arguments.
export type AnyAdapter = AdapterFactory | ChatSdkAdapter<any, any>;

export interface AdapterOptions<A = AdapterFactory> {
  adapter: A;
  toolDisplay?: ToolDisplayMode | ToolDisplayFunction;
  cards?: boolean;
  formatToolCall?: (call: {
    toolName: string;
    args: Record<string, unknown>;
    result: unknown;
    isError: boolean;
  }) => Postable | Nothing;
  typingStatus?: boolean | TypingStatusFunction;
  /** Who may decide approvals: ids of people, roles or user groups. */
  approvers?: string[];
  /** Ids of channels in which the agent gets every new post, and may answer it. */
  autoRespond?: string[];
  /** Ids of other bots that may talk to this one. */
  allowBots?: string[];
  /** Whether people may rate answers. Default: true. */
  feedback?: boolean;
  /**
   * Ids of channels that every full member of the workspace may read, and so search from anywhere in it. `"public"` stands
   * for the public channels that the bot is in. Either lets the agent look people up.
   */
  sharedChannels?: string[] | "public";
  /** Gives the agent a `hand_off` tool, which notifies this person or role. */
  handOff?: Ping;
  /** Whether to hold the platform's socket, if it has one. Default: true. */
  gateway?: boolean;
  cors?: NonNullable<Parameters<typeof cors>[0]>;
  formatError?: (error: ReferencedError, ctx: { requestContext: RequestContext }) => MaybePromise<Postable>;
  streaming?: boolean | { updateIntervalMs?: number };
  textFormat?: "markdown" | "plain";
}

export interface ResolverInput {
  platform: string;
  thread: Thread;
  message: HandlerMessage;
}

export type LockScope = "thread" | "channel";

export interface LockScopeContext {
  adapter: { name: string };
  channelId: string;
  threadId: string;
  isDM: boolean;
}

export interface ChatOptions {
  dedupeTtlMs?: number;
  fallbackStreamingPlaceholderText?: string | null;
  lockScope?: LockScope | ((context: LockScopeContext) => MaybePromise<LockScope>);
  messageHistory?: { maxMessages?: number; ttlMs?: number };
  /** Chat SDK's newer name for `messageHistory`. */
  threadHistory?: { maxMessages?: number; ttlMs?: number };
  streamingUpdateIntervalMs?: number;
}

export type WaitUntil = (work: Promise<unknown>) => void;

export type ReactionHandler = (
  thread: Thread,
  reaction: Reaction & { author: Author },
  ctx: Context,
) => MaybePromise<unknown>;

export interface ActionEvent extends Action {
  /** Who clicked. */
  user: HandlerMessage["author"];
  thread: Thread;
  threadId: string;
  adapter: { name: string };
}

/** `defaultHandler(event.thread, { text })` asks the agent in that person's name. Without a text it does nothing. */
export type ActionHandler = (event: ActionEvent, defaultHandler: DefaultHandler, ctx: Context) => MaybePromise<unknown>;

export interface ChannelOptions<A = AdapterFactory> {
  adapters: Record<string, A | AdapterOptions<A>>;
  /** Which types go to the model as files: globs, or a predicate. Default: PNG, JPEG, WebP and PDF. */
  inlineMedia?: string[] | ((mimeType: string) => boolean);
  /** Domains whose links go to the model as files. Default: none. */
  inlineLinks?: (string | { match: string; mimeType: string })[];
  /** `false` makes `getTools()` return nothing. */
  tools?: boolean;
  /** Which replies in a followed thread are answered. Default: `auto`. */
  threadReplies?: "auto" | "all" | "mentions";
  /** How many messages of other bots in a row are answered in one conversation. Default: 5. */
  maxBotTurns?: number;
  /** How long an approval or a question stays open. Default: 24 hours. */
  requestTtlMs?: number;
  handlers?: {
    onMention?: Handler | false;
    onDirectMessage?: Handler | false;
    onSubscribedMessage?: Handler | false;
    onReaction?: ReactionHandler | false;
    onAction?: ActionHandler | false;
  };
  state?: StateAdapter;
  userName?: string;
  threadContext?: { maxMessages?: number; addSystemMessage?: boolean };
  chatOptions?: ChatOptions;
  resolveResourceId?: (input: ResolverInput & { defaultResourceId: string }) => MaybePromise<string>;
  resolveThreadId?: (input: ResolverInput & { resourceId: string; defaultThreadId: string }) => MaybePromise<string>;
  waitUntil?: WaitUntil;
  resolveWaitUntil?: (c: HonoContext) => WaitUntil | undefined;
}

export interface MediaOptions {
  /** Default: 50 MB. */
  maxFileBytes?: number;
  /** Turns images into text with this vision model. Default: `OCR_MODEL`, or off. */
  ocr?: LanguageModel | false;
  /** Transcribes voice notes. Default: `TRANSCRIPTION_MODEL`, or off. */
  transcription?: TranscriptionModel | false;
  /** Default: `per_file`. */
  mergeStrategy?: "merge_all" | "per_file" | "per_line";
}

export interface MemoryOptions {
  /** The built-in tools for facts, search and reading. Default: `MEMORY_TOOLS`, or true. */
  tools?: boolean;
  /** Default: true, with the first agent's model. */
  summaries?: boolean | { model: LanguageModel };
  /** Whether prompts hold what tools returned to the same person in earlier turns. Default: true. */
  toolResults?: boolean;
  /** History searches in one answer. Default: 5. */
  maxSearches?: number;
}

export interface BotOptions<A = AdapterFactory, G = AgentOptions>
  extends PolicyOptions,
    AlertOptions,
    ScheduleOptions,
    TriggerOptions,
    RetentionOptions {
  /** Keeps this bot's data apart from that of others in the same stores. Default: `threadline`. */
  id?: string;
  agents?: Record<string, G>;
  /** More models that a caller of an adapter's API may pick, by name. */
  models?: Record<string, LanguageModel>;
  /** By name, which is put before each of its tools' names. `MCP_URL` adds one called `mcp`. */
  mcpServers?: Record<string, McpServer>;
  media?: MediaOptions;
  memory?: MemoryOptions;
  /** Markdown documents by path, which agents can search and cite. */
  knowledge?: Record<string, string>;
  /** Where people can open the document with this path, unless its front matter has a `url`. */
  knowledgeUrl?: (path: string) => string | undefined;
  channels: ChannelOptions<A>;
}
