import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModel } from "ai";
import { LRUCache } from "lru-cache";
import { withCurrentNames } from "../config/agent-settings.ts";
import { type Agent, type Agents, fixedModelOf } from "../config/agents.ts";
import { agentEntries } from "../config/entries.ts";
import type { Environment } from "../config/environment.ts";
import { knowledgeOf } from "../config/knowledge.ts";
import type { AgentOptions, BotOptions } from "../config/options.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";
import { loadModel, modelLoader } from "../model/load.ts";
import type { ModelWatch } from "../model/watch.ts";
import type { Policy } from "../policy/index.ts";
import { lazily, upTo } from "../support/cache.ts";
import { listIn } from "../support/parse.ts";

const DEFAULT_INSTRUCTIONS =
  "You are a helpful assistant in a team's chat. Be accurate and brief, and say when you do not know.";
const DEFAULT_STEPS = 20;
/** Where `stopWhen` decides, this only ends a run that it never would. */
const MOST_STEPS = 1000;

export interface ModelSource {
  environment: Environment;
  fetch: Fetch;
  modelWatch: ModelWatch;
}

/** Fills in an agent's defaults, and loads its model unless a function picks that. */
async function loadAgent(
  bot: BotOptions,
  key: string,
  given: AgentOptions,
  servers: string[],
  source: ModelSource,
): Promise<Agent> {
  const { environment, fetch, modelWatch: watch } = source;
  const { model, ...options } = withCurrentNames(given);
  const missing = options.mcpServers?.find((name) => !servers.includes(name));
  if (missing) throw new ConfigError(`agents.${key}.mcpServers: there is no server called "${missing}".`);
  const setting = model === undefined ? "MODEL" : `agents.${key}.model`;
  const fallbackModels = options.fallbackModels ?? listIn(environment.env, "FALLBACK_MODELS") ?? [];
  const fallbackSetting = options.fallbackModels ? `agents.${key}.fallbackModels` : "FALLBACK_MODELS";
  return {
    ...options,
    key,
    name: options.name ?? key,
    model:
      typeof model === "function"
        ? model
        : await loadModel(model ?? environment.MODEL, environment, fetch, setting, watch),
    fallbackModels,
    fallbacks: fallbackModels.map((each) => lazily(modelLoader(fallbackSetting, each, environment, fetch, watch))),
    instructions: options.instructions ?? environment.INSTRUCTIONS ?? DEFAULT_INSTRUCTIONS,
    mcpServers: options.mcpServers ?? servers,
    knowledge: typeof options.knowledge === "function" ? options.knowledge : knowledgeOf(bot, key),
    maxSteps: options.maxSteps ?? (options.stopWhen ? MOST_STEPS : DEFAULT_STEPS),
    maxPromptTokens: options.maxPromptTokens ?? (options.contextWindow ?? 100_000) * 0.6,
    timeoutMs: environment.MODEL_TIMEOUT_MS,
  };
}

export async function loadAgents(options: BotOptions, servers: string[], source: ModelSource): Promise<Agents> {
  const agents: Agents = new Map();
  for (const [key, agent] of agentEntries(options))
    agents.set(key, await loadAgent(options, key, agent, servers, source));
  return agents;
}

export type Models = Awaited<ReturnType<typeof loadModels>>;

/** The models beside the agents' own. Each one that the configuration names, or that code picks, passes `check`. */
export async function loadModels(
  options: BotOptions,
  agents: Agents,
  source: ModelSource,
  check: Policy["assertPriced"],
) {
  const { environment, fetch, modelWatch } = source;
  const load = (model: LanguageModel, setting: string) => loadModel(model, environment, fetch, setting, modelWatch);
  const all = [...agents.values()];
  const byName = new Map(all.flatMap((agent) => fixedModelOf(agent) ?? []).map((model) => [model.modelId, model]));
  for (const [name, model] of Object.entries(options.models ?? {}))
    byName.set(name, await load(model, `models.${name}`));
  const { summaries } = options.memory ?? {};
  const summary = typeof summaries === "object" ? await load(summaries.model, "memory.summaries.model") : undefined;
  const named = [
    ...all.flatMap((agent) => [fixedModelOf(agent), ...agent.fallbackModels]),
    ...byName.values(),
    summary,
    options.media?.ocr ?? environment.env.OCR_MODEL,
    options.media?.transcription ?? environment.env.TRANSCRIPTION_MODEL,
  ];
  check(named);

  const loaded = new LRUCache<LanguageModel, LanguageModelV4>(upTo(100));
  return {
    /** Those that a message may name: `models`, and the agents' by their ids. */
    byName,
    /** All that the configuration names, for any purpose. */
    named,
    /** Missing where the agents' models write the summaries. */
    summary,
    /** For a model that an agent's own code picks as it runs. Each is loaded once. */
    async load(model: LanguageModel, setting: string): Promise<LanguageModelV4> {
      if (typeof model !== "string" && typeof model?.doStream !== "function")
        throw new ConfigError(`${setting} must give a string or an AI SDK model.`);
      const known = loaded.get(model) ?? (await load(model, setting));
      check([known]);
      loaded.set(model, known);
      return known;
    },
  };
}
