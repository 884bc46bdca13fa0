import type { LanguageModel } from "ai";
import { agentEntries } from "../../lib/config/entries.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { ModelError } from "../../lib/model/error.ts";
import { loadModel, nameOf } from "../../lib/model/load.ts";
import { askOnce } from "../../lib/model/providers/probe.ts";
import { adviceOn } from "../../lib/model/watch.ts";
import { clip } from "../../lib/support/text.ts";
import { type Check, fail, needed, ok, type Setup } from "./check.ts";

const FIXES: Record<number, string> = {
  400: "Check the model's name, and that the account has credit.",
  429: "Raise the account's rate limit or quota, or try again later.",
};

export function modelCheck(model: LanguageModel | undefined, setting: string, setup: Setup): Check {
  const name = typeof model === "object" ? `${model.provider}/${model.modelId}` : model;
  return {
    name: "Model",
    ifUnreachable: `Check that this machine can reach the provider of ${name}, and any base URL that you set.`,
    async *run() {
      if (!model)
        return yield needed(setup, "No model is set.", "Set MODEL and its key. Only development has a demo model.");
      const loaded = await loadModel(model, setup.environment, nodeFetch, setting);
      const isByGateway = loaded.provider === "gateway";
      try {
        await askOnce(loaded);
        yield ok(`${name} answers${isByGateway ? ", through Vercel's AI Gateway" : ""}.`);
      } catch (error) {
        const { statusCode, refusal, message } = new ModelError(error);
        if (!statusCode && !refusal) throw error;
        const fix = refusal ? adviceOn(refusal, nameOf(loaded)).fix : FIXES[statusCode ?? 0];
        yield fail(
          `${name} gave ${statusCode ? `HTTP ${statusCode}` : "an error"}: ${clip(message, 300)}`,
          fix ?? "See the provider's status page, and try again.",
        );
      }
    },
  };
}

/** One short request to each model that an agent uses or falls back on. */
export function modelChecks(setup: Setup): Check[] {
  const { MODEL, env } = setup.environment;
  // Unlike the bot's own reader this never throws, as the check of the settings reports what is wrong with it.
  const fallbacks = env.FALLBACK_MODELS?.match(/[^\s,]+/g) ?? [];
  const settings = new Map<LanguageModel | undefined, string>();
  for (const [key, { model, fallbackModels }] of agentEntries(setup.bot)) {
    // A function needs a message in order to pick.
    if (typeof model !== "function") settings.set(model ?? MODEL, model ? `agents.${key}.model` : "MODEL");
    for (const each of fallbackModels ?? fallbacks)
      if (!settings.has(each)) settings.set(each, fallbackModels ? `agents.${key}.fallbackModels` : "FALLBACK_MODELS");
  }
  return [...settings].map(([model, setting]) => modelCheck(model, setting, setup));
}
