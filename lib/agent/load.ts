import type { LanguageModelV4 } from "@ai-sdk/provider";
import { getToolTimeoutMs, type LanguageModel } from "ai";
import { LRUCache } from "lru-cache";
import { withCurrentNames } from "../config/agent-settings.ts";
import type { Agent, Services } from "../config/bot.ts";
import type { AgentOptions } from "../config/options.ts";
import { ConfigError } from "../contract/errors.ts";
import { upTo } from "../support/cache.ts";
import { loadModel } from "../model/load.ts";
import type { ModelWatch } from "../model/watch.ts";

const DEFAULT_INSTRUCTIONS =
  "You are a helpful assistant in a team's chat. Be accurate and brief, and say when you do not know.";
const DEFAULT_STEPS = 20;
/** Where `stopWhen` decides, this only ends a run that it never would. */
const MOST_STEPS = 1000;

/** Fills in an agent's defaults, and loads its model unless a function picks that. */
export async function loadAgent(
  key: string,
  given: AgentOptions,
  servers: string[],
  { environment, fetch }: Services,
  watch: ModelWatch,
): Promise<Agent> {
  const { model, ...options } = withCurrentNames(given);
  const missing = options.mcpServers?.find((name) => !servers.includes(name));
  if (missing) throw new ConfigError(`agents.${key}.mcpServers: there is no server called "${missing}".`);
  const setting = model === undefined ? "MODEL" : `agents.${key}.model`;
  return {
    ...options,
    key,
    name: options.name ?? key,
    model:
      typeof model === "function"
        ? model
        : await loadModel(model ?? environment.MODEL, environment, fetch, setting, watch),
    instructions: options.instructions ?? environment.INSTRUCTIONS ?? DEFAULT_INSTRUCTIONS,
    mcpServers: options.mcpServers ?? servers,
    maxSteps: options.maxSteps ?? (options.stopWhen ? MOST_STEPS : DEFAULT_STEPS),
    maxPromptTokens: options.maxPromptTokens ?? (options.contextWindow ?? 100_000) * 0.6,
    timeoutMs: environment.MODEL_TIMEOUT_MS,
  };
}

/** The agent's model, unless a function picks one for each turn. */
export const fixedModelOf = ({ model }: Agent): LanguageModelV4 | undefined =>
  typeof model === "function" ? undefined : model;

export const toolTimeoutMs = (agent: Agent, toolName: string): number =>
  getToolTimeoutMs(agent.timeout, toolName) ?? agent.timeoutMs;

/** For the models that an agent's own code picks as it runs. Each is loaded once. */
export function pickedModels(
  { environment, fetch }: Services,
  watch: ModelWatch,
  check: (model: LanguageModelV4) => void,
) {
  const loaded = new LRUCache<LanguageModel, LanguageModelV4>(upTo(100));
  return async (model: LanguageModel, setting: string): Promise<LanguageModelV4> => {
    if (typeof model !== "string" && typeof model?.doStream !== "function")
      throw new ConfigError(`${setting} must give a string or an AI SDK model.`);
    const known = loaded.get(model) ?? (await loadModel(model, environment, fetch, setting, watch));
    check(known);
    loaded.set(model, known);
    return known;
  };
}
