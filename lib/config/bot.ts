import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModel } from "ai";
import type { LRUCache } from "lru-cache";
import type { ModelWatch } from "../model/watch.ts";
import type { createFileFetcher } from "../agent/output/provider-files.ts";
import type { Adapter } from "../contract/adapter.ts";
import type { Fetch, Log } from "../contract/host.ts";
import type { MessageKind } from "../contract/message.ts";
import type { Duties } from "../operate/data/index.ts";
import type { Mcp } from "../tools/mcp/contract.ts";
import type { Media } from "../files/contract.ts";
import type { Observer } from "../operate/index.ts";
import type { Policy } from "../policy/index.ts";
import type { HistoryLimits } from "../prompt/history.ts";
import type { Schedules } from "../schedules/index.ts";
import type { Stores } from "../store/connect.ts";
import type { Coordinator } from "../store/coordinator.ts";
import type { Facts } from "../store/facts.ts";
import type { Records } from "../store/run-records.ts";
import type { Store } from "../store/store.ts";
import type { Summaries } from "../store/summaries.ts";
import type { Blank } from "../support/log.ts";
import type { Environment } from "./environment.ts";
import type {
  AdapterOptions,
  AgentOptions,
  BotOptions,
  ChannelOptions,
  ChatOptions,
  Handler,
  ModelPicker,
  RunningBot,
  TypingStatusFunction,
} from "./options.ts";

/** A configured adapter. */
export interface Channel {
  name: string;
  platform: string;
  adapter: Adapter;
  formatError: AdapterOptions["formatError"];
  cors: AdapterOptions["cors"];
  sharedChannels: AdapterOptions["sharedChannels"];
  approvers: AdapterOptions["approvers"];
  handOff: AdapterOptions["handOff"];
  toolDisplay: NonNullable<AdapterOptions["toolDisplay"]>;
  typingStatus: TypingStatusFunction | false;
  gateway: boolean;
  streaming: boolean;
  updateIntervalMs: number | undefined;
  plain: boolean;
}

export interface Agent extends Omit<AgentOptions, "model"> {
  instructions: NonNullable<AgentOptions["instructions"]>;
  key: string;
  name: string;
  mcpServers: string[];
  model: LanguageModelV4 | ModelPicker;
  maxSteps: number;
  maxPromptTokens: number;
  /** The longest silence that is waited out, from the model or a tool. */
  timeoutMs: number;
}

export interface Services {
  environment: Environment;
  fetch: Fetch;
  log: Log;
  stores: Stores;
}

/** What there is of a bot while its other parts are being made. */
export type BotParts = Services &
  Pick<Bot, "id" | "options" | "channels" | "agents" | "models" | "modelWatch" | "coordinator">;

/** A started bot: its configuration with all defaults filled in, and its connections. */
export interface Bot extends RunningBot, Pick<ChannelOptions, "resolveResourceId" | "resolveThreadId"> {
  options: BotOptions;
  channels: Map<string, Channel>;
  agents: Map<string, Agent>;
  /** Those that a message may name: `models`, and the agents' by their ids. */
  models: Map<string, LanguageModelV4>;
  modelWatch: ModelWatch;
  blankSecrets: Blank;
  defaultAgent: Agent;
  mcp: Mcp | undefined;
  maxBotTurns: number;
  requestTtlMs: number;
  records: Records;
  facts: Facts;
  summaries: Summaries;
  hasSummaries: boolean;
  /** Missing where the agents' models write them. */
  summaryModel: LanguageModelV4 | undefined;
  historyLimits: HistoryLimits;
  /** For a model that an agent's own code picks. */
  loadModel(model: LanguageModel, setting: string): Promise<LanguageModelV4>;
  fetchProviderFile: ReturnType<typeof createFileFetcher>;
  hasMemoryTools: boolean;
  media: Media;
  policy: Policy;
  observer: Observer;
  schedules: Schedules;
  duties: Duties;
  handlers: Record<MessageKind, Handler | false | undefined>;
  threadContext: { maxMessages: number; addSystemMessage: boolean };
  lockScope: NonNullable<ChatOptions["lockScope"]>;
  placeholder: string | undefined;
  store: Store;
  coordinator: Coordinator;
  /** How often an idle instance may ask the coordinator anything. */
  pollMs: number;
  /** Display names that were looked up lately. Empty where the look-up failed. */
  names: LRUCache<string, string>;
  /** The lanes, each with its fence, whose turns run in this process, and the way to stop each turn. */
  ownLanes: Map<string, () => void>;
}
