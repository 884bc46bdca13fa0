import type { Adapter, AdapterFactory, AdapterServices } from "../../lib/contract/adapter.ts";
import { troubleOf } from "../../lib/contract/errors.ts";
import { parseConfig } from "../../lib/support/parse.ts";
import { createAddress } from "./address.ts";
import { createDiscordApi } from "./api.ts";
import { firstIdAt } from "./content.ts";
import { createDirectory } from "./directory.ts";
import { createDownload } from "./download.ts";
import { listen } from "./gateway/listen.ts";
import { createHistory } from "./history.ts";
import { createLocate, LINK } from "./locate.ts";
import { createAccessLookups } from "./members.ts";
import { createNormaliser } from "./normalise.ts";
import { openThread } from "./open.ts";
import { type DiscordOptions, type DiscordSettings, discordOptions, discordSettings } from "./options.ts";
import { answersByWebhook, type DiscordPlace } from "./place.ts";
import { NO_GUILD } from "./protocol.ts";
import { createReact } from "./react.ts";
import { createReactionNormaliser } from "./reactions.ts";
import { createRead } from "./read.ts";
import { createReceiver } from "./receive.ts";
import { createWrites } from "./show.ts";
import { styleFor } from "./style.ts";
import { createWhisper } from "./whisper.ts";

export type { DiscordOptions };

function createAdapter(settings: DiscordSettings, { fetch, log, admits }: AdapterServices): Adapter<DiscordPlace> {
  const api = createDiscordApi(settings, fetch);
  // A bot's user id is its application's id.
  const botId = settings.applicationId;
  const directory = createDirectory(api, botId);
  const normalise = createNormaliser(directory, botId, admits);
  const normalisers = {
    normalise,
    normaliseReaction: admits.reactions ? createReactionNormaliser(api, botId) : undefined,
  };
  const { show, remove, upload, dismiss, reservesFirst } = createWrites(api, botId);
  const { find, earlier, later } = createHistory(api, botId, normalise);
  return {
    receive: createReceiver(settings, normalisers),
    style: styleFor,
    show,
    find,
    remove,
    // Anyone can join a server, so asking for a tool does not entitle a person to approve it.
    traits: { defaultApprovers: "managers" },
    history: {
      earlier,
      later,
      locate: createLocate(directory),
      read: createRead(api, botId),
      inspect(link) {
        const [, workspaceId, channelId, messageId] = LINK.exec(link) ?? [];
        if (!workspaceId || !channelId) return undefined;
        const services = { api, directory, normalise, botId, admits };
        return import("./inspect.ts").then(({ inspect }) =>
          inspect(services, { workspaceId, channelId, messageId: messageId ?? "" }),
        );
      },
      positionAt: (ms) => String(firstIdAt(ms)),
    },
    files: { upload, download: createDownload(api, directory, fetch, settings.apiUrl) },
    directory: {
      ...createAccessLookups(api, directory, botId),
      isInternal: async ({ workspaceId, place }) => workspaceId !== NO_GUILD && !place.isUserInstall,
      address: createAddress(directory),
    },
    ...(settings.usesGateway && {
      socket: {
        listen: (listening) =>
          listen({ api, botToken: settings.botToken, log, admits, directory, ...normalisers }, listening),
      },
    }),
    lifecycle: {
      open: (place, question) => openThread(api, place, question),
      typing: {
        everyMs: 8000,
        async start(place) {
          // A command shows its own "thinking" sign.
          if (!answersByWebhook(place)) await api("POST /channels/:channel/typing", { channel: place.channel });
        },
      },
      reservesFirst,
      dismiss,
    },
    actions: { react: createReact(api, directory), whisper: createWhisper(api, botId) },
    account: {
      checkCredentials: () =>
        api("GET /users/@me", {}).then(
          ({ id }) =>
            id === botId
              ? undefined
              : `DISCORD_APPLICATION_ID should be ${id}, the bot that DISCORD_BOT_TOKEN belongs to.`,
          (error: unknown) =>
            troubleOf(error).kind === "forbidden" ? "Discord refuses DISCORD_BOT_TOKEN." : undefined,
        ),
    },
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
