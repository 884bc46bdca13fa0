import { SUGGESTED } from "../../lib/config/agents.ts";
import { agentEntries } from "../../lib/config/entries.ts";
import { modelCheck, modelChecks } from "../doctor/model.ts";
import type { Values } from "../env-file.ts";
import { type Guide, given, passes, save, setupWith } from "./guide.ts";
import { askSecret, askWord, choose, sendTo } from "./person.ts";

interface Provider {
  label: string;
  /** Of its variables, before `_API_KEY` and `_BASE_URL`. */
  prefix: string;
  suggested?: string;
  /** Where its keys are made. A server of one's own has no such page, and needs an address instead. */
  page?: string;
}

const PROVIDERS = {
  anthropic: {
    ...{ label: "Anthropic", prefix: "ANTHROPIC", suggested: SUGGESTED.model.replace("anthropic/", "") },
    page: "https://platform.claude.com/settings/keys",
  },
  openai: { label: "OpenAI", prefix: "OPENAI", suggested: "gpt-6-astra", page: "https://platform.openai.com/api-keys" },
  google: {
    ...{ label: "Google", prefix: "GOOGLE_GENERATIVE_AI", suggested: "gemini-flash-latest" },
    page: "https://aistudio.google.com/apikey",
  },
  gateway: {
    ...{ label: "Vercel's AI Gateway", prefix: "AI_GATEWAY", suggested: SUGGESTED.model },
    page: "https://vercel.com/d?to=%2F%5Bteam%5D%2F%7E%2Fai-gateway%2Fapi-keys",
  },
  "openai-compatible": { label: "An OpenAI-compatible server, such as Ollama", prefix: "OPENAI_COMPATIBLE" },
} satisfies Record<string, Provider>;

const providerOf = (model: string) =>
  Object.entries<Provider>(PROVIDERS).find(([name]) => model.toLowerCase().startsWith(`${name}/`));

/** The name, with the key and the address that the variables have for it. Without its own key, it takes the Gateway's. */
function valuesFor(model: string): Values {
  const of = ({ prefix }: Provider) => given(`${prefix}_API_KEY`, `${prefix}_BASE_URL`);
  const own = of(providerOf(model)?.[1] ?? PROVIDERS.gateway);
  return { MODEL: model, ...(Object.keys(own).length ? own : of(PROVIDERS.gateway)) };
}

/** Suggests what was `tried`, as only one part of it may be wrong. Gives nothing for the demo model. */
async function askModel(guide: Guide, tried: Values): Promise<Values | undefined> {
  const [last] = providerOf(tried.MODEL ?? "") ?? [];
  const labels = Object.fromEntries(Object.entries(PROVIDERS).map(([name, { label }]) => [name, label]));
  const name = await choose(
    "Which model provider?",
    { ...labels, none: "Not now: a demo model answers" } as Values,
    last,
  );
  const provider = providerOf(`${name}/`)?.[1];
  if (!provider) return undefined;
  const { label, prefix, page, suggested } = provider;
  const [key, address] = [`${prefix}_API_KEY`, `${prefix}_BASE_URL`];
  const isAgain = name === last;
  const values = { ...given(key, address), ...(isAgain && tried) };
  if (!page) values[address] = await askWord("Its address?", values[address] ?? "http://localhost:11434/v1");
  const model = await askWord("Which model?", isAgain ? tried.MODEL?.slice(name.length + 1) : suggested);
  if (page && !values[key]) await sendTo(guide, page, "Create an API key there, and copy it.");
  if (isAgain || !values[key]) {
    const ofServer = values[key] ? "Paste its key" : "Paste its key, or press Enter if it needs none";
    const message = page ? `Paste the key for ${label}` : ofServer;
    const secret = await askSecret(message, { orElse: values[key] ?? (page ? undefined : "") });
    if (secret) values[key] = secret;
  }
  return { ...values, MODEL: `${name}/${model}` };
}

/** Says whether a model answers. */
export async function connectModel(guide: Guide, wanted = process.env.MODEL?.trim()): Promise<boolean> {
  if (!wanted && agentEntries(guide.bot).every(([, { model }]) => model)) {
    const setup = setupWith(guide);
    return passes(guide, setup, modelChecks(setup));
  }
  let values = wanted ? valuesFor(wanted) : undefined;
  do {
    if (values) {
      const setup = setupWith(guide, values);
      if (await passes(guide, setup, [modelCheck(values.MODEL, "MODEL", setup)])) {
        await save(guide, values);
        return true;
      }
    }
    values = guide.asks ? await askModel(guide, values ?? {}) : undefined;
  } while (values);
  return false;
}
