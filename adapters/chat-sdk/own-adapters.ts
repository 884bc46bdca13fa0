// The Chat SDK's Slack and Discord adapters cannot recognise a message whose response was lost, so only their
// settings are used. Those are protected fields, which a contract test pins.
import * as z from "zod";
import type { AdapterServices } from "../../lib/contract/adapter.ts";
import { ConfigError } from "../../lib/contract/errors.ts";
import type { Fetch } from "../../lib/contract/host.ts";

type Provider = () => string | Promise<string>;

const provider = z.custom<Provider>((value) => typeof value === "function");
const anything = z.unknown().optional();

const slackFields = z.object({
  defaultBotTokenProvider: provider.optional(),
  signingSecret: z.string().optional(),
  appToken: z.string().optional(),
  slackApiUrl: z.string().optional(),
  agentView: z.boolean(),
  mode: z.string(),
  nativeStreaming: z.boolean(),
  webhookVerifier: anything,
  clientId: anything,
  installationProvider: anything,
  feedbackButtons: anything,
  loadingMessages: anything,
  suggestedPrompts: anything,
  webClientOptions: anything,
});

const discordFields = z.object({
  botTokenProvider: provider,
  applicationIdProvider: provider,
  publicKey: z.string().optional(),
  apiBaseUrl: z.string(),
  respondToChannelIds: z.array(z.string()),
  mentionRoleIds: z.array(z.string()),
  respondToGlobalMentions: z.boolean(),
  contentFormat: z.string(),
  webhookVerifier: anything,
  interactionFlags: anything,
});

function read<T>(fields: z.ZodType<T>, sdk: object, maker: string): T {
  const { data } = fields.safeParse(sdk);
  if (!data) throw new ConfigError(`${maker}: this version's settings cannot be read. Use Threadline's own adapter.`);
  return data;
}

const namesOf = (settings: Record<string, unknown>) =>
  Object.keys(settings)
    .filter((name) => settings[name])
    .join(", ");

function refuse(maker: string, settings: Record<string, unknown>): void {
  const names = namesOf(settings);
  if (names) throw new ConfigError(`${maker}: Threadline does not support ${names}.`);
}

function warnUnused({ log, name }: AdapterServices, settings: Record<string, unknown>): void {
  const options = namesOf(settings);
  if (options) log.warn("Some options of a Chat SDK adapter have no effect", { adapter: name, options });
}

async function required(maker: string, option: string, provide: Provider | undefined): Promise<string> {
  const value = await provide?.();
  if (!value) throw new ConfigError(`${maker}: ${option} is missing.`);
  return value;
}

/** A token function is asked before each call, as the Chat SDK does, so that tokens can rotate. */
function withCurrentToken(fetch: Fetch, first: string, provide: Provider | undefined): Fetch {
  return async (input, init) => {
    const headers = new Headers(init?.headers);
    const [scheme, token] = headers.get("authorization")?.split(" ") ?? [];
    if (token !== first) return fetch(input, init);
    headers.set("authorization", `${scheme} ${await provide?.()}`);
    return fetch(input, { ...init, headers: Object.fromEntries(headers) });
  };
}

export async function ownSlack(sdk: object, services: AdapterServices) {
  const maker = "createSlackAdapter()";
  const fields = read(slackFields, sdk, maker);
  const { defaultBotTokenProvider: provide, signingSecret, slackApiUrl: apiUrl, agentView } = fields;
  refuse(maker, {
    // With a token, the Chat SDK serves one workspace even if SLACK_CLIENT_ID is set.
    "multi-workspace OAuth (clientId, installationProvider) through it. Use slack() from threadline/slack":
      fields.installationProvider || (fields.clientId && !provide),
    "a custom webhookVerifier": fields.webhookVerifier,
  });
  const { feedbackButtons, loadingMessages, suggestedPrompts, webClientOptions, nativeStreaming } = fields;
  warnUnused(services, {
    feedbackButtons,
    loadingMessages,
    suggestedPrompts,
    webClientOptions,
    nativeStreaming: !nativeStreaming,
  });
  const botToken = await required(maker, "botToken", provide);
  const { slack } = await import("../slack/index.ts");
  const fetch = withCurrentToken(services.fetch, botToken, provide);
  const appToken =
    fields.mode === "socket" ? await required(maker, "appToken", () => fields.appToken ?? "") : undefined;
  return slack({ botToken, signingSecret, appToken, apiUrl, agentView }).create({ ...services, fetch });
}

export async function ownDiscord(sdk: object, services: AdapterServices) {
  const maker = "createDiscordAdapter()";
  const fields = read(discordFields, sdk, maker);
  const { botTokenProvider: provide, publicKey, apiBaseUrl: apiUrl } = fields;
  refuse(maker, {
    "a custom webhookVerifier": fields.webhookVerifier,
    // Going on without these would publish private answers, or leave people who expect one unanswered.
    interactionFlags: fields.interactionFlags,
    mentionRoleIds: fields.mentionRoleIds.length,
    respondToGlobalMentions: fields.respondToGlobalMentions,
  });
  warnUnused(services, { contentFormat: fields.contentFormat !== "embeds" });
  const botToken = await required(maker, "botToken", provide);
  const applicationId = await required(maker, "applicationId", fields.applicationIdProvider);
  const { discord } = await import("../discord/index.ts");
  return discord({ botToken, publicKey, applicationId, apiUrl }).create({
    ...services,
    admits: { ...services.admits, autoRespond: [...services.admits.autoRespond, ...fields.respondToChannelIds] },
    fetch: withCurrentToken(services.fetch, botToken, provide),
  });
}
