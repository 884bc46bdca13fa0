import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModel, TranscriptionModel } from "ai";
import * as z from "zod";
import { SUGGESTED } from "../config/agents.ts";
import type { Environment } from "../config/environment.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";
import { fileToSend } from "../support/bytes.ts";
import { baseUrl } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";
import { askOnce, type Transcriber, transcribeSilence } from "./providers/probe.ts";
import type { ModelWatch, WatchedModel } from "./watch.ts";

interface Connection {
  apiKey?: string;
  baseURL?: string;
  fetch: typeof fetch;
}

interface Provider {
  /** Its variables are this with `_API_KEY` and `_BASE_URL`. */
  prefix: string;
  needs: "API_KEY" | "BASE_URL";
  load(name: string, connection: Connection): Promise<LanguageModelV4>;
  loadTranscriber?(name: string, connection: Connection): Promise<Transcriber>;
}

/** Given no key or address, the package would take OpenAI's from the process, whatever server this is. */
const openAI = async ({ apiKey = "", baseURL = "https://api.openai.com/v1", fetch }: Connection) =>
  (await import("./providers/openai.ts")).createOpenAI({
    apiKey,
    baseURL,
    fetch,
    headers: apiKey ? {} : { Authorization: undefined as never },
  });

/** Many servers copy OpenAI's endpoint, which the compatible provider lacks. They all have its plainest format. */
async function openAITranscriber(name: string, connection: Connection): Promise<Transcriber> {
  const model = (await openAI({ ...connection, fetch: freeingFile(connection.fetch) })).transcription(name);
  return {
    doGenerate: (call) => model.doGenerate({ ...call, providerOptions: { openai: { responseFormat: "json" } } }),
  };
}

/** Node would never free the plain `File` that the package puts in its form. */
const freeingFile =
  (fetch: Fetch): Fetch =>
  async (url, init) => {
    const form = init?.body instanceof FormData ? init.body : undefined;
    const file = form?.get("file");
    if (file instanceof File) form?.set("file", fileToSend(await file.bytes(), file.name, file.type));
    return fetch(url, init);
  };

/** Anthropic writes a version as `5-5`, and the Gateway as `5.5`. */
const gatewayId = (name: string) => name.replace(/^(anthropic\/claude-[a-z]+-\d+)-(\d)$/, "$1.$2");

// Providers are reached through `providers/`, because a bundler keeps all of a package that is imported dynamically.
const GATEWAY: Provider = {
  prefix: "AI_GATEWAY",
  needs: "API_KEY",
  load: async (name, connection) => (await import("./providers/gateway.ts")).createGateway(connection)(gatewayId(name)),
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
    load: async (name, connection) => (await openAI(connection))(name),
    loadTranscriber: openAITranscriber,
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
    loadTranscriber: openAITranscriber,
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

type ModelObject = Exclude<LanguageModel, string>;

/** As `MODEL` would name it. A provider's own name goes on after a dot, such as `openai.responses`. */
export const nameOf = ({ provider = "unknown", modelId }: Pick<ModelObject, "provider" | "modelId">): string =>
  `${provider.replace(/\..*/, "").replace("openaiCompatible", "openai-compatible")}/${modelId}`;

/** The name under which health speaks of a model, which shows when it is reached through the Gateway. */
const routeOf = ({ provider, name }: ReturnType<typeof resolve>, model: string) =>
  provider === GATEWAY ? `gateway/${name}` : model;

/** Throws at once for a bad name. The provider is loaded only by the function that it returns. */
export function modelLoader(
  setting: string,
  model: LanguageModel,
  environment: Environment,
  fetch: Fetch,
  watch?: ModelWatch,
): () => Promise<LanguageModelV4> {
  function loader(name: string, open: () => Promise<ModelObject>, modelId?: string, isDoubtful = false) {
    const load = async (watched?: WatchedModel) =>
      (await import("./providers/middleware.ts")).withMiddleware(await open(), modelId, watched);
    const watched = watch?.add(name, async (signal) => askOnce(await load(), signal), isDoubtful);
    return () => load(watched);
  }
  if (typeof model !== "string") return loader(nameOf(model), async () => model);
  const route = resolve(setting, model, environment, fetch);
  const { provider, name, connection } = route;
  // On Vercel a model with no key starts all the same, though nobody may have set the Gateway up.
  const isDoubtful = provider === GATEWAY && !connection.apiKey;
  // Prices go by the name as it was written.
  return loader(routeOf(route, model), () => provider.load(name, connection), name, isDoubtful);
}

export function transcriberLoader(
  setting: string,
  model: TranscriptionModel,
  environment: Environment,
  fetch: Fetch,
  watch?: ModelWatch,
): () => Promise<Transcriber> {
  function loader(name: string, open: () => Promise<Transcriber>) {
    const watched = watch?.add(name, async (signal) => transcribeSilence(await open(), signal));
    return async (): Promise<Transcriber> => {
      const transcriber = await open();
      return watched ? { doGenerate: (call) => watched.during(transcriber.doGenerate(call)) } : transcriber;
    };
  }
  if (typeof model !== "string") return loader(nameOf(model), async () => model);
  const route = resolve(setting, model, environment, fetch);
  const load = route.provider.loadTranscriber;
  if (load) return loader(routeOf(route, model), () => load(route.name, route.connection));
  throw new ConfigError(
    `${setting} is "${model}", whose provider does not transcribe. Try ${SUGGESTED.transcription}.`,
  );
}

/** Loads only the provider that is in use. With `watch`, health tells when the model keeps being refused. */
export async function loadModel(
  model: LanguageModel | undefined,
  environment: Environment,
  fetch: Fetch,
  setting = "MODEL",
  watch?: ModelWatch,
): Promise<LanguageModelV4> {
  if (model !== undefined) return modelLoader(setting, model, environment, fetch, watch)();
  if (environment.isDevelopment) return (await import("./demo.ts")).demoModel;
  throw new ConfigError(`Set MODEL, such as ${SUGGESTED.model}. The demo model is for development only.`);
}
