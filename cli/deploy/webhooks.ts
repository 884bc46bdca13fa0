import { createDiscordApi } from "../../adapters/discord/api.ts";
import { type DiscordOptions, discordSettings } from "../../adapters/discord/options.ts";
import { type SlackOptions, slackSettings } from "../../adapters/slack/options.ts";
import { adapterEntries } from "../../lib/config/entries.ts";
import type { BotOptions } from "../../lib/config/options.ts";
import type { Env } from "../../lib/contract/host.ts";
import { adaptersOf } from "../adapters.ts";
import { webhookUrl } from "../address.ts";
import { rootCause } from "../failure.ts";

export interface Webhook {
  adapter: string;
  url: string;
  /** What a person still has to do. Without it, the platform has this address. */
  toDo?: string;
}

export interface Reaching {
  env: Env;
  address: string | undefined;
  /** Discord takes only an address that answers its test. */
  isUp: boolean;
}

const UNKNOWN = "https://YOUR-HOST";
const BY_HAND = "Set it as Interactions Endpoint URL, under General Information in the Discord Developer Portal.";

function slackWebhook(adapter: string, options: SlackOptions, { env, address = UNKNOWN }: Reaching): Webhook[] {
  const settings = slackSettings(options, env);
  if (!settings || settings.appToken) return [];
  // A bot's token can neither read nor change its app's settings.
  const manifest = `npx threadline manifest --url ${address}${adapter === "slack" ? "" : ` --adapter ${adapter}`}`;
  const toDo = `The first time, paste what \`${manifest}\` prints under App Manifest at https://api.slack.com/apps. That sets this address, and ends Socket Mode. Under Event Subscriptions, switch on Delayed Events.`;
  return [{ adapter, url: webhookUrl(address, adapter), toDo }];
}

async function discordWebhook(adapter: string, options: DiscordOptions, reaching: Reaching): Promise<Webhook[]> {
  const { env, address, isUp } = reaching;
  const settings = discordSettings(options, env);
  if (!settings || (!address && settings.usesGateway)) return [];
  const webhook = { adapter, url: webhookUrl(address ?? UNKNOWN, adapter) };
  const api = createDiscordApi(settings, fetch);
  try {
    const { interactions_endpoint_url: present } = await api("GET /applications/@me", {});
    if (present === webhook.url) return [webhook];
    // It may be another deployment's, which would lose its commands and clicks.
    if (present) return [{ ...webhook, toDo: `Discord has ${present}, which was left alone. ${BY_HAND}` }];
    if (!isUp) return [{ ...webhook, toDo: BY_HAND }];
    await api("PATCH /applications/@me", {}, { interactions_endpoint_url: webhook.url });
    return [webhook];
  } catch (error) {
    return [{ ...webhook, toDo: `It could not be set (${rootCause(error)}). ${BY_HAND}` }];
  }
}

/** Sets the addresses that can be set from here, and lists the others. */
export async function connectWebhooks(bot: BotOptions, reaching: Reaching): Promise<Webhook[]> {
  const discords = adaptersOf<DiscordOptions>(bot, "Discord");
  const slacks = adaptersOf<SlackOptions>(bot, "Slack");
  const ofDiscord = await Promise.all(discords.map(({ name, options }) => discordWebhook(name, options, reaching)));
  const own = [...slacks, ...discords].map(({ name }) => name);
  const others = adapterEntries(bot).filter(
    ([name, { adapter }]) => !own.includes(name) && adapter.platform !== "Web chat",
  );
  return [
    ...slacks.flatMap(({ name, options }) => slackWebhook(name, options, reaching)),
    ...ofDiscord.flat(),
    ...others.map(([adapter]) => ({
      adapter,
      url: webhookUrl(reaching.address ?? UNKNOWN, adapter),
      toDo: "The first time, give the platform this address.",
    })),
  ];
}
