import { ConfigError } from "../contract/errors.ts";
import { isText, type Message } from "../contract/message.ts";
import { userNameOf } from "./entries.ts";
import type { Environment } from "./environment.ts";
import { historyLimits, suitsSummaries } from "./history.ts";
import type { BotOptions, McpServer } from "./options.ts";
import { readRetention } from "./retention.ts";
import { readScheduleSettings } from "./schedules.ts";

/** Covers Slack's last retry, which comes after about six minutes. */
const DEFAULT_DEDUPE_TTL_MS = 600_000;
/** Upstash counts commands, and an idle instance should stay inside its free plan. */
const POLL_MS = { upstash: 15_000, other: 2000 };

/** For the bot's own code: resolvers, a handler before and after the agent's part, and a stream that is silent. */
export const OWN_CODE_MS = 300_000;

function mcpServersOf(
  { mcpServers }: BotOptions,
  { MCP_URL: url, MCP_TOKEN: token }: Environment,
): Record<string, McpServer> {
  if (token && !url) throw new ConfigError("MCP_TOKEN needs MCP_URL.");
  return {
    ...(url && { mcp: { url, ...(token && { headers: { authorization: `Bearer ${token}` } }) } }),
    ...mcpServers,
  };
}

export type Settings = ReturnType<typeof readSettings>;

/** The options and the variables as plain values, with the defaults filled in. */
export function readSettings(options: BotOptions, environment: Environment) {
  const { channels, memory = {}, knowledge = {} } = options;
  const { handlers = {}, chatOptions = {}, threadContext = {} } = channels;
  const history = historyLimits(chatOptions.threadHistory ?? chatOptions.messageHistory);
  const { summaries = true, toolResults = true, tools: hasMemoryTools = environment.MEMORY_TOOLS } = memory;
  return {
    id: options.id ?? "threadline",
    userName: userNameOf(options),
    /** The name that every agent goes by, in place of its own. */
    sharedName: channels.userName,
    handlers: { mention: handlers.onMention, dm: handlers.onDirectMessage, subscribed: handlers.onSubscribedMessage },
    onReaction: handlers.onReaction,
    onAction: handlers.onAction,
    resolveResourceId: channels.resolveResourceId,
    resolveThreadId: channels.resolveThreadId,
    threadReplies: channels.threadReplies ?? "auto",
    threadContext: {
      maxMessages: threadContext.maxMessages ?? 10,
      addSystemMessage: threadContext.addSystemMessage ?? true,
    },
    maxBotTurns: channels.maxBotTurns ?? 5,
    requestTtlMs: channels.requestTtlMs ?? 24 * 3_600_000,
    /** How long a turn waits for a provider or a budget, before it gives a reason. */
    maxWaitMs: environment.MAX_WAIT_MS,
    lockScope: chatOptions.lockScope ?? "thread",
    placeholder: chatOptions.fallbackStreamingPlaceholderText ?? undefined,
    dedupeTtlMs: chatOptions.dedupeTtlMs ?? DEFAULT_DEDUPE_TTL_MS,
    /** How often an idle instance may ask the coordinator anything. */
    pollMs: environment.POLL_MS ?? (environment.upstash ? POLL_MS.upstash : POLL_MS.other),
    history: { ...history, hasResults: toolResults },
    hasSummaries: Boolean(summaries) && suitsSummaries(history),
    hasMemoryTools,
    maxSearches: memory.maxSearches ?? 5,
    knowledge,
    knowledgeUrl: options.knowledgeUrl,
    mergeStrategy: options.media?.mergeStrategy,
    mcpServers: mcpServersOf(options, environment),
    schedules: readScheduleSettings(options, environment.env, hasMemoryTools),
    triggers: new Map(Object.entries(options.triggers ?? {})),
    retention: readRetention(options, environment.env),
  };
}

/** The custom handler for a written message. `false` switches such messages off. */
export const handlerFor = ({ handlers }: Pick<Settings, "handlers">, message: Message) =>
  isText(message) ? handlers[message.kind] : undefined;
