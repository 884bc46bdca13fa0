import { LRUCache } from "lru-cache";
import { fixedModelOf, loadAgent, pickedModels } from "./agent/load.ts";
import { loadModel } from "./model/load.ts";
import { createModelWatch } from "./model/watch.ts";
import { createFileFetcher } from "./agent/output/provider-files.ts";
import { reactionTools } from "./tools/reactions.ts";
import type { Bot, Services } from "./config/bot.ts";
import { createChannels } from "./config/platforms.ts";
import { adapterEntries, agentEntries, userNameOf } from "./config/entries.ts";
import type { Environment } from "./config/environment.ts";
import type { BotOptions, McpServer } from "./config/options.ts";
import { ConfigError } from "./contract/errors.ts";
import { createDuties } from "./operate/data/index.ts";
import { createMedia } from "./files/index.ts";
import { createObserver } from "./operate/index.ts";
import { createPolicy } from "./policy/index.ts";
import { historyLimits, suitsSummaries } from "./prompt/history.ts";
import { createSchedules } from "./schedules/index.ts";
import type { Stores } from "./store/connect.ts";
import { createFacts } from "./store/facts.ts";
import { createRedisCoordinator } from "./store/redis/coordinator.ts";
import { createRecords } from "./store/run-records.ts";
import { createStateCoordinator } from "./store/state-coordinator.ts";
import { createStore } from "./store/store.ts";
import { createSummaries } from "./store/summaries.ts";
import { createVault } from "./store/vault.ts";
import { upTo } from "./support/cache.ts";
import { secretsBlanker } from "./support/log.ts";
import { readTrace } from "./turn/trace.ts";

/** Covers Slack's last retry, which comes after about six minutes. */
const DEFAULT_DEDUPE_TTL_MS = 600_000;
/** Upstash counts commands, and an idle instance should stay inside its free plan. */
const POLL_MS = { upstash: 15_000, other: 2000 };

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

function coordinatorOf({ channels }: BotOptions, prefix: string, { redis }: Stores) {
  const { dedupeTtlMs = DEFAULT_DEDUPE_TTL_MS } = channels.chatOptions ?? {};
  if (channels.state) return createStateCoordinator(channels.state, prefix, dedupeTtlMs);
  if (redis) return createRedisCoordinator(redis, prefix, dedupeTtlMs);
  throw new ConfigError("Set UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN, or REDIS_URL.");
}

/** Joins a configuration with its environment. It makes no request. */
export async function startBot(options: BotOptions, services: Services): Promise<Bot> {
  const { environment, fetch, log, stores } = services;
  const { id = "threadline", channels: settings } = options;
  const { handlers = {}, chatOptions = {}, threadContext = {} } = settings;
  const servers = mcpServersOf(options, environment);
  const [[firstKey, first], ...others] = agentEntries(options);
  const userName = userNameOf(options);

  // A preview that shares Redis with production must not see its locks, its marks or its socket.
  const coordinator = coordinatorOf(options, `threadline:${environment.deployment}:${id}`, stores);
  const vault = createVault(stores.db, id);
  const { env, isDevelopment, PUBLIC_URL: publicUrl } = environment;
  const deployment = { name: environment.deployment, isDevelopment, publicUrl };
  const channels = await createChannels(options, { botId: id, userName, deployment, env, fetch, log, vault, stores });
  const modelWatch = createModelWatch(coordinator, log);
  const defaultAgent = await loadAgent(firstKey, first, Object.keys(servers), services, modelWatch);
  const agents = new Map([[firstKey, defaultAgent]]);
  for (const [key, agent] of others)
    agents.set(key, await loadAgent(key, agent, Object.keys(servers), services, modelWatch));
  const models = new Map(
    [...agents.values()].flatMap((agent) => fixedModelOf(agent) ?? []).map((model) => [model.modelId, model]),
  );
  for (const [name, model] of Object.entries(options.models ?? {}))
    models.set(name, await loadModel(model, environment, fetch, `models.${name}`, modelWatch));
  if ([...channels.values()].every(({ adapter }) => adapter.traits?.lacksCredentials) && !environment.isDevelopment) {
    const wanted = new Set(adapterEntries(options).flatMap(([, { adapter }]) => adapter.credentials ?? []));
    throw new ConfigError(`No adapter has credentials.${wanted.size ? ` Set ${[...wanted].join(", or ")}.` : ""}`);
  }
  const limits = historyLimits(chatOptions.threadHistory ?? chatOptions.messageHistory);
  const {
    summaries = true,
    toolResults: hasResults = true,
    tools: hasMemoryTools = environment.MEMORY_TOOLS,
  } = options.memory ?? {};
  const summaryModel =
    typeof summaries === "object"
      ? await loadModel(summaries.model, environment, fetch, "memory.summaries.model", modelWatch)
      : undefined;
  const { inlineMedia, inlineLinks } = settings;
  const records = createRecords(stores.db, id);
  const mcp = Object.keys(servers).length
    ? (await import("./tools/mcp/index.ts")).createMcp({
        servers,
        environment,
        fetch,
        log,
        coordinator,
        vault,
      })
    : undefined;

  const parts = { ...services, id, options, channels, agents, models, modelWatch, coordinator };
  const policy = await createPolicy(parts);
  return {
    policy,
    observer: await createObserver(parts),
    schedules: createSchedules(parts),
    duties: createDuties(parts),
    id,
    log,
    stores,
    options,
    userName,
    channels,
    agents,
    models,
    modelWatch,
    blankSecrets: secretsBlanker(env),
    defaultAgent,
    mcp,
    coordinator,
    records,
    hasMemoryTools,
    facts: createFacts(stores.db, id),
    summaries: createSummaries(stores.db),
    hasSummaries: Boolean(summaries) && suitsSummaries(limits),
    summaryModel,
    historyLimits: limits,
    loadModel: pickedModels(services, modelWatch, (model) => policy.assertPriced([model])),
    fetchProviderFile: createFileFetcher(env, fetch),
    media: await createMedia({
      options: options.media ?? {},
      inlineMedia,
      inlineLinks,
      environment,
      fetch,
      log,
      modelWatch,
    }),
    store: await createStore(stores.db, id, { ...limits, hasResults }),
    pollMs: environment.POLL_MS ?? (environment.upstash ? POLL_MS.upstash : POLL_MS.other),
    handlers: { mention: handlers.onMention, dm: handlers.onDirectMessage, subscribed: handlers.onSubscribedMessage },
    threadContext: {
      maxMessages: threadContext.maxMessages ?? 10,
      addSystemMessage: threadContext.addSystemMessage ?? true,
    },
    lockScope: chatOptions.lockScope ?? "thread",
    placeholder: chatOptions.fallbackStreamingPlaceholderText ?? undefined,
    maxBotTurns: settings.maxBotTurns ?? 5,
    requestTtlMs: settings.requestTtlMs ?? 24 * 3_600_000,
    resolveResourceId: settings.resolveResourceId,
    resolveThreadId: settings.resolveThreadId,
    getTools: () => reactionTools(settings),
    trace: (reference) => readTrace(records, reference),
    toolCall: records.toolCall,
    names: new LRUCache({ ...upTo(10_000), ttl: 3_600_000 }),
    ownLanes: new Map(),
  };
}
