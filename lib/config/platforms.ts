import type { Adapter, AdapterServices, Needs } from "../contract/adapter.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";
import type { AutoRespondSettings } from "../contract/webhook.ts";
import { rolesInRules } from "./access.ts";
import { adapterEntries } from "./entries.ts";
import type {
  AdapterOptions,
  AgentOptions,
  BotOptions,
  ToolDisplayFunction,
  TypingChunk,
  TypingStatusFunction,
} from "./options.ts";

/** An adapter that is on, with its options. */
export interface Platform {
  botId: string;
  /** Its key in `adapters`. */
  name: string;
  /** Such as "Slack". */
  label: string;
  adapter: Adapter;
  formatError: AdapterOptions["formatError"];
  cors: AdapterOptions["cors"];
  sharedChannels: AdapterOptions["sharedChannels"];
  approvers: AdapterOptions["approvers"];
  handOff: AdapterOptions["handOff"];
  toolDisplay: NonNullable<AdapterOptions["toolDisplay"]>;
  typingStatus: TypingStatusFunction | false;
  autoRespond: string[];
  autoRespondSettings: AutoRespondSettings | undefined;
  feedback: boolean;
  gateway: boolean;
  streaming: boolean;
  updateIntervalMs: number | undefined;
  plain: boolean;
}

/** By name. */
export type Platforms = Map<string, Platform>;

export const defaultTypingStatus = ({ type, payload }: TypingChunk, _ctx?: Parameters<TypingStatusFunction>[1]) => {
  if (type === "tool-call") return `is calling ${payload.toolName}…`;
  if (type === "tool-call-approval") return "is waiting for approval…";
  return type === "start" || type === "text-delta" ? "is typing…" : undefined;
};

const resultsOnly =
  (format: NonNullable<AdapterOptions["formatToolCall"]>): ToolDisplayFunction =>
  (event) => {
    if (event.kind !== "result" && event.kind !== "error") return undefined;
    const result = event.kind === "result" ? event.result : event.error;
    const args = event.args as Record<string, unknown>;
    const message = format({ toolName: event.toolName, args, result, isError: event.kind === "error" });
    return message ? { kind: "post", message } : undefined;
  };

function chosenDisplay({ toolDisplay, formatToolCall, cards }: AdapterOptions): AdapterOptions["toolDisplay"] {
  if (toolDisplay) return toolDisplay;
  if (formatToolCall) return resultsOnly(formatToolCall);
  return cards === undefined ? undefined : cards ? "cards" : "text";
}

/** Models that answer with pictures say so in their names. */
const mayDraw = (model: AgentOptions["model"]): boolean =>
  typeof model === "function" || /image|banana/i.test(typeof model === "object" ? model.modelId : (model ?? ""));

/** What a configuration asks of one of its adapters. A function's code cannot be read, so it may do anything. */
export function needsOf(options: BotOptions, adapterName: string, env: Env): Needs {
  const { handlers = {} } = options.channels;
  const { approvers = [], sharedChannels = [] } = new Map(adapterEntries(options)).get(adapterName) ?? {};
  const agents = Object.values(options.agents ?? {});
  const picksTools = agents.some(({ tools }) => typeof tools === "function");
  const toolNames = agents.flatMap(({ tools = {} }) => Object.keys(tools));
  const isReaction = (name: string) => name === "add_reaction" || name === "remove_reaction";
  const models = [
    ...agents.flatMap(({ model, fallbackModels = [] }) => [model, ...fallbackModels]),
    ...[...Object.values(options.models ?? {}), env.MODEL, env.FALLBACK_MODELS],
  ];
  const hasServers = Boolean(env.MCP_URL) || Object.keys(options.mcpServers ?? {}).length > 0;
  const inRules = agents
    .flatMap(({ toolRules = {} }) => Object.values(toolRules))
    .flatMap((rule) => (typeof rule === "object" ? [...(rule.roles ?? []), ...(rule.approvers ?? [])] : []));
  return {
    hearsReactions: Boolean(handlers.onReaction),
    reacts: picksTools || toolNames.some(isReaction) || Object.values(handlers).some(Boolean),
    uploads: picksTools || hasServers || !toolNames.every(isReaction) || models.some(mayDraw),
    sharedChannels: sharedChannels.length > 0,
    people: [...approvers, ...inRules, ...rolesInRules(options, adapterName, env)],
  };
}

/** The adapters that have credentials, with their options' defaults filled in. */
export async function createPlatforms(
  bot: BotOptions,
  services: Omit<AdapterServices, "name" | "admits" | "needs" | "onInstallation">,
  onInstallation: (name: string, workspaceId: string, isInstalled: boolean) => Promise<void>,
  autoRespondOf?: (name: string) => AutoRespondSettings,
): Promise<Platforms> {
  const { chatOptions, handlers } = bot.channels;
  const platforms: Platforms = new Map();
  for (const [name, options] of adapterEntries(bot)) {
    const { streaming = true, typingStatus = true, autoRespond = [], allowBots: bots = [], feedback = true } = options;
    const autoRespondSettings = autoRespondOf?.(name);
    const admits = {
      autoRespond,
      autoRespondSettings,
      bots,
      reactions: Boolean(handlers?.onReaction),
      ratings: feedback,
    };
    const adapter = await options.adapter.create({
      ...services,
      name,
      admits,
      rateLimits: services.rateLimits.of(name),
      onInstallation: (...change) => onInstallation(name, ...change),
      needs: needsOf(bot, name, services.env),
    });
    if (!adapter) continue;
    // One list may serve several adapters, so another platform's id is no fault.
    const named = autoRespond.find(
      (id) => /^[a-z][a-z_-]*$/.test(id) && adapter.traits?.ids?.channel?.test(id) === false,
    );
    if (named)
      throw new ConfigError(`channels.adapters.${name}.autoRespond: "${named}" is a name. Give the channel's id.`);

    const chosen = chosenDisplay(options);
    const wanted = chosen ?? adapter.traits?.defaultToolDisplay ?? "cards";
    const lacksStream = !streaming && (wanted === "timeline" || wanted === "grouped");
    if (lacksStream && chosen)
      services.log.warn(`toolDisplay "${wanted}" needs streaming, so cards are used`, { adapter: name });
    platforms.set(name, {
      botId: services.botId,
      name,
      adapter,
      label: options.adapter.platform,
      formatError: options.formatError,
      cors: options.cors,
      sharedChannels: options.sharedChannels,
      approvers: options.approvers,
      handOff: options.handOff,
      autoRespond,
      autoRespondSettings,
      feedback,
      gateway: options.gateway ?? true,
      streaming: streaming !== false,
      updateIntervalMs:
        (typeof streaming === "object" && streaming.updateIntervalMs) || chatOptions?.streamingUpdateIntervalMs,
      plain: options.textFormat === "plain",
      toolDisplay: lacksStream ? "cards" : wanted,
      typingStatus: typingStatus === true ? defaultTypingStatus : typingStatus,
    });
  }
  return platforms;
}

/** A deployment that nobody can reach is a mistake. */
export function assertReachable(bot: BotOptions, platforms: Platforms): void {
  const isClosed = [...platforms.values()].every(({ adapter }) => adapter.traits?.lacksCredentials);
  if (!isClosed) return;
  const wanted = new Set(adapterEntries(bot).flatMap(([, { adapter }]) => adapter.credentials ?? []));
  throw new ConfigError(`No adapter has credentials.${wanted.size ? ` Set ${[...wanted].join(", or ")}.` : ""}`);
}
