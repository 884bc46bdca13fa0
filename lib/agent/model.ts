import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModel, TranscriptionModel } from "ai";
import * as z from "zod";
import type { Environment } from "../config/environment.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";
import { baseUrl } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";

interface Connection {
  apiKey?: string;
  baseURL?: string;
  fetch: typeof fetch;
}

/** What every version of a transcription model has in common. */
export interface Transcriber {
  doGenerate(call: { audio: Uint8Array; mediaType: string; abortSignal: AbortSignal }): PromiseLike<{ text: string }>;
}

interface Provider {
  /** Its variables are this with `_API_KEY` and `_BASE_URL`. */
  prefix: string;
  needs: "API_KEY" | "BASE_URL";
  load(name: string, connection: Connection): Promise<LanguageModelV4>;
  loadTranscriber?(name: string, connection: Connection): Promise<Transcriber>;
}

const loadAudioApi: Provider["loadTranscriber"] = async (name, connection) =>
  (await import("./providers/audio-api.ts")).createTranscriber(name, connection);

// Providers are reached through `providers/`, because a bundler keeps all of a package that is imported dynamically.
const GATEWAY: Provider = {
  prefix: "AI_GATEWAY",
  needs: "API_KEY",
  load: async (name, connection) => (await import("./providers/gateway.ts")).createGateway(connection)(name),
  loadTranscriber: async (name, connection) =>
    (await import("./providers/gateway.ts")).createGateway(connection).transcriptionModel(name),
};

const PROVIDERS: Record<string, Provider> = {
  gateway: GATEWAY,
  anthropic: {
    prefix: "ANTHROPIC",
    needs: "API_KEY",
    load: async (name, connection) => (await import("./providers/anthropic.ts")).createAnthropic(connection)(name),
  },
  openai: {
    prefix: "OPENAI",
    needs: "API_KEY",
    load: async (name, connection) => (await import("./providers/openai.ts")).createOpenAI(connection)(name),
    loadTranscriber: loadAudioApi,
  },
  google: {
    prefix: "GOOGLE_GENERATIVE_AI",
    needs: "API_KEY",
    load: async (name, connection) =>
      (await import("./providers/google.ts")).createGoogleGenerativeAI(connection)(name),
    loadTranscriber: async (name, connection) =>
      (await import("./providers/google.ts")).createGoogleGenerativeAI(connection).transcription(name),
  },
  "openai-compatible": {
    prefix: "OPENAI_COMPATIBLE",
    needs: "BASE_URL",
    async load(name, { baseURL = "", ...connection }) {
      const { createOpenAICompatible } = await import("./providers/openai-compatible.ts");
      return createOpenAICompatible({ ...connection, baseURL, name: "openaiCompatible", includeUsage: true })(name);
    },
    loadTranscriber: loadAudioApi,
  },
};

/** Checks a name, which came from `setting`, without loading its provider. */
function resolve(setting: string, model: string, { env }: Environment, fetch: Fetch) {
  const [, providerName = "", name] = /^([^/\s]+)\/(\S+)$/.exec(model) ?? [];
  if (!name) throw new ConfigError(`${setting} must have the form provider/name, but it is "${model}".`);
  const key = providerName.toLowerCase();
  const own = Object.hasOwn(PROVIDERS, key) ? PROVIDERS[key] : undefined;
  // On Vercel the gateway signs in with the deployment's own identity.
  const hasGateway = Boolean(env.AI_GATEWAY_API_KEY ?? env.VERCEL_OIDC_TOKEN ?? env.VERCEL);
  const isReady = (provider: Provider) =>
    provider === GATEWAY ? hasGateway : env[`${provider.prefix}_${provider.needs}`];
  const connect = ({ prefix }: Provider): Connection => {
    const variable = `${prefix}_BASE_URL`;
    const baseURL = parseConfig(z.optional(baseUrl), env[variable], variable);
    return { apiKey: env[`${prefix}_API_KEY`], baseURL, fetch };
  };

  if (own && isReady(own)) return { provider: own, name, connection: connect(own) };
  if (hasGateway && own?.needs !== "BASE_URL") return { provider: GATEWAY, name: model, connection: connect(GATEWAY) };
  if (own) throw new ConfigError(`${setting} is "${model}", which needs ${own.prefix}_${own.needs}.`);
  throw new ConfigError(
    `${setting} names the provider "${providerName}". Use ${Object.keys(PROVIDERS).join(", ")}, or set AI_GATEWAY_API_KEY.`,
  );
}

/** Throws at once for a bad name. The provider is loaded only by the function that it returns. */
export function modelLoader(
  setting: string,
  model: LanguageModel,
  environment: Environment,
  fetch: Fetch,
): () => Promise<LanguageModelV4> {
  if (typeof model === "string") {
    const { provider, name, connection } = resolve(setting, model, environment, fetch);
    return () => provider.load(name, connection);
  }
  if (model.specificationVersion === "v4") return async () => model;
  return async () => (await import("./providers/older.ts")).wrapLanguageModel({ model, middleware: [] });
}

export function transcriberLoader(
  setting: string,
  model: TranscriptionModel,
  environment: Environment,
  fetch: Fetch,
): () => Promise<Transcriber> {
  if (typeof model !== "string") return async () => model;
  const { provider, name, connection } = resolve(setting, model, environment, fetch);
  const load = provider.loadTranscriber;
  if (!load)
    throw new ConfigError(`${setting} is "${model}", whose provider does not transcribe. Try openai/whisper-1.`);
  return () => load(name, connection);
}

/** As `MODEL` would name it. A provider's own name goes on after a dot, such as `openai.responses`. */
export const nameOf = ({ provider = "unknown", modelId }: LanguageModelV4): string =>
  `${provider.replace(/\..*/, "").replace("openaiCompatible", "openai-compatible")}/${modelId}`;

/** Loads only the provider that is in use. */
export async function loadModel(
  model: LanguageModel | undefined,
  environment: Environment,
  fetch: Fetch,
  setting = "MODEL",
): Promise<LanguageModelV4> {
  if (model !== undefined) return modelLoader(setting, model, environment, fetch)();
  if (environment.isDevelopment) return (await import("./demo-model.ts")).demoModel;
  throw new ConfigError("Set MODEL, such as anthropic/claude-sonnet-4-5. The demo model is for development only.");
}
