import type { Adapter, AdapterFactory, AdapterServices } from "../../lib/contract/adapter.ts";
import { troubleOf } from "../../lib/contract/errors.ts";
import { parseConfig } from "../../lib/support/parse.ts";
import { createReact, whisper } from "./actions.ts";
import { createDiscordApi, type DiscordApi } from "./api.ts";
import { firstIdAt } from "./content.ts";
import { createAccessLookups, createDirectory } from "./directory.ts";
import { createDownloads } from "./download.ts";
import { createReactionNormaliser } from "./events.ts";
import { listen } from "./gateway/listen.ts";
import { channels, people } from "./guild.ts";
import { earlier, find, later } from "./history.ts";
import { address, LINK, locate } from "./locate.ts";
import { createNaming } from "./naming.ts";
import { createNormaliser } from "./normalise.ts";
import { type DiscordOptions, type DiscordSettings, discordOptions, discordSettings } from "./options.ts";
import { type DiscordPlace, fillsOriginal, needsWebhook } from "./place.ts";
import { NO_GUILD } from "./protocol.ts";
import { read } from "./read.ts";
import { createReceiver } from "./receive.ts";
import { dismiss, open, reachable, remove, show, upload } from "./show.ts";
import { styleFor } from "./style.ts";

export type { DiscordOptions };

async function checkCredentials(api: DiscordApi, botId: string): Promise<string | undefined> {
  try {
    const { id } = await api("GET /users/@me", {});
    if (id !== botId) return `DISCORD_APPLICATION_ID should be ${id}, the bot that DISCORD_BOT_TOKEN belongs to.`;
  } catch (error) {
    if (troubleOf(error).kind === "forbidden") return "Discord refuses DISCORD_BOT_TOKEN.";
  }
}

function createAdapter(
  settings: DiscordSettings,
  { fetch, log, admits, rateLimits }: AdapterServices,
): Adapter<DiscordPlace> {
  const api = createDiscordApi(settings, fetch, rateLimits);
  // A bot's user id is its application's id.
  const botId = settings.applicationId;
  const directory = createDirectory(api, botId);
  const normalise = createNormaliser(directory, botId, admits);
  const normaliseReaction = admits.reactions ? createReactionNormaliser(api, botId) : undefined;
  const services = { api, botId, botToken: settings.botToken, log, admits, directory, normalise, normaliseReaction };
  return {
    receive: createReceiver(settings, services),
    style: styleFor,
    show: async (place, ...args) => show(api, await reachable(directory, place), ...args),
    find: async (place, search) => find(api, botId, await reachable(directory, place), search),
    remove: async (place, { id }) => remove(api, await reachable(directory, place), id),
    // Anyone can join a server, so asking for a tool does not entitle a person to approve it.
    traits: { defaultApprovers: "managers", ids: { channel: /^\d+$/, person: /^\d+$/ } },
    naming: createNaming(api, directory),
    history: {
      earlier: (...args) => earlier(services, ...args),
      later: (message) => later(api, normalise, message),
      locate: (...args) => locate(directory, ...args),
      read: (...args) => read(services, ...args),
      inspect(link) {
        const [, workspaceId, channelId, messageId = ""] = LINK.exec(link) ?? [];
        if (!workspaceId || !channelId) return undefined;
        return import("./inspect.ts").then(({ inspect }) => inspect(services, { workspaceId, channelId, messageId }));
      },
      positionAt: (ms) => String(firstIdAt(ms)),
    },
    files: {
      upload: async (place, ...args) => upload(api, await reachable(directory, place), ...args),
      ...createDownloads(api, directory, fetch, settings.apiUrl),
    },
    directory: {
      ...createAccessLookups(api, directory, botId),
      isInternal: async ({ workspaceId, place }) => workspaceId !== NO_GUILD && !place.isUserInstall,
      channels: (question) => channels(services, question),
      people: (...args) => people(services, ...args),
      address: (target) => address(services, target),
    },
    ...(settings.usesGateway && { socket: { listen: (listening) => listen(services, listening) } }),
    lifecycle: {
      open: (place, question) => open(api, place, question),
      typing: {
        everyMs: 8000,
        async start(place) {
          // A command shows its own "thinking" sign.
          if (!fillsOriginal(place) && !needsWebhook(place))
            await api("POST /channels/:channel/typing", { channel: place.channel });
        },
      },
      reservesFirst: fillsOriginal,
      dismiss: (place) => dismiss(api, place),
    },
    actions: { react: createReact(api, directory), whisper: (to, text) => whisper(api, to, text) },
    account: { checkCredentials: () => checkCredentials(api, botId) },
  };
}

/** The Discord adapter. It is on when its credentials are present. */
export function discord(options: DiscordOptions = {}): AdapterFactory & { options: DiscordOptions } {
  parseConfig(discordOptions, options, "discord()");
  return {
    platform: "Discord",
    credentials: "DISCORD_BOT_TOKEN, DISCORD_PUBLIC_KEY and DISCORD_APPLICATION_ID",
    options,
    create(services) {
      const settings = discordSettings(options, services.env);
      return settings && createAdapter(settings, services);
    },
  };
}
