import type { LanguageModelV4 } from "@ai-sdk/provider";
import { fixedModelOf } from "../agent/load.ts";
import { modelLoader } from "../model/load.ts";
import type { Agent, BotParts } from "../config/bot.ts";
import { ConfigError } from "../contract/errors.ts";
import { lazily } from "../support/lazily.ts";
import type { Limit } from "./limits.ts";
import { type PriceOf, withoutProvider } from "./prices.ts";
import { listIn } from "./variables.ts";

export type Fallback = () => Promise<LanguageModelV4>;

const fallbacksOf = (agent: Agent, { environment }: BotParts) =>
  agent.fallbackModels ?? listIn(environment.env, "FALLBACK_MODELS") ?? [];

/** By agent. Names are checked now, and a provider is loaded when it is first needed. */
export function readFallbacks(parts: BotParts): Map<string, Fallback[]> {
  const loaders = (agent: Agent) => {
    const setting = agent.fallbackModels ? `agents.${agent.key}.fallbackModels` : "FALLBACK_MODELS";
    return fallbacksOf(agent, parts).map((model) =>
      lazily(modelLoader(setting, model, parts.environment, parts.fetch, parts.modelWatch)),
    );
  };
  return new Map([...parts.agents].map(([key, agent]) => [key, loaders(agent)]));
}

/** Returns a check that throws for models without a price, which a budget in money would take to be free. */
export function priceCheck(limits: Limit[], priceOf: PriceOf) {
  const inMoney = limits.find(({ unit }) => unit === "usd");
  return (models: (string | { provider: string; modelId: string } | false | undefined)[]): void => {
    if (!inMoney) return;
    const ids = models.flatMap((model) => {
      if (typeof model === "string") return withoutProvider(model);
      // The demo model and that of the testing kit cost nothing.
      return model && model.provider !== "threadline" ? model.modelId : [];
    });
    const unpriced = [...new Set(ids)].filter((id) => !priceOf(id));
    if (!unpriced.length) return;
    throw new ConfigError(
      `${inMoney.setting} needs a price for ${unpriced.join(", ")}. Set it in prices, or as MODEL_PRICES=${unpriced[0]}=3/15 (dollars for a million input and output tokens).`,
    );
  };
}

/** Every model that the configuration names. */
export function configuredModels(parts: BotParts) {
  const { options, environment, agents } = parts;
  const { summaries } = options.memory ?? {};
  return [
    ...[...agents.values()].flatMap((agent) => [fixedModelOf(agent), ...fallbacksOf(agent, parts)]),
    ...parts.models.values(),
    typeof summaries === "object" && summaries.model,
    options.media?.ocr ?? environment.env.OCR_MODEL,
    options.media?.transcription ?? environment.env.TRANSCRIPTION_MODEL,
  ];
}
