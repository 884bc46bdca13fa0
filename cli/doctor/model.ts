import type { LanguageModel } from "ai";
import { loadModel } from "../../lib/agent/model.ts";
import { agentEntries } from "../../lib/config/entries.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { clip } from "../../lib/support/text.ts";
import { rootCause } from "../failure.ts";
import { type Check, fail, needed, ok, type Setup } from "./check.ts";

/** The least that every provider accepts. */
const MAX_OUTPUT_TOKENS = 16;

const FIXES: Record<number, string> = {
  400: "Check the model's name, and that the account has credit.",
  401: "Check the provider's API key.",
  402: "Add credit to the provider's account.",
  403: "Check that the API key may use this model.",
  404: "Check the model's name, and any base URL.",
  429: "Raise the account's rate limit or quota, or try again later.",
};

async function askOnce(model: LanguageModel, setting: string, { environment }: Setup): Promise<void> {
  const loaded = await loadModel(model, environment, nodeFetch, setting);
  const { stream } = await loaded.doStream({
    prompt: [{ role: "user", content: [{ type: "text", text: "Reply with OK." }] }],
    maxOutputTokens: MAX_OUTPUT_TOKENS,
  });
  for await (const part of stream) if (part.type === "error") throw part.error;
}

function modelCheck(model: LanguageModel | undefined, setting: string, setup: Setup): Check {
  const name = typeof model === "object" ? `${model.provider}/${model.modelId}` : model;
  return {
    name: "Model",
    ifUnreachable: `Check that this machine can reach the provider of ${name}, and any base URL that you set.`,
    async *run() {
      if (!model)
        return yield needed(setup, "No model is set.", "Set MODEL and its key. Only development has a demo model.");
      try {
        await askOnce(model, setting, setup);
        yield ok(`${name} answers.`);
      } catch (error) {
        const status = (error as { statusCode?: number } | undefined)?.statusCode;
        if (!status) throw error;
        const fix = FIXES[status] ?? "See the provider's status page, and try again.";
        yield fail(`${name} gave HTTP ${status}: ${clip(rootCause(error), 300)}`, fix);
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
    settings.set(model ?? MODEL, model ? `agents.${key}.model` : "MODEL");
    for (const each of fallbackModels ?? fallbacks)
      if (!settings.has(each)) settings.set(each, fallbackModels ? `agents.${key}.fallbackModels` : "FALLBACK_MODELS");
  }
  return [...settings].map(([model, setting]) => modelCheck(model, setting, setup));
}
