import type { APIChannel } from "discord-api-types/v10";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { unlessRefused } from "../../lib/contract/errors.ts";
import { upTo } from "../../lib/support/cache.ts";
import type { Reads } from "../../lib/support/fields.ts";
import { loose } from "../../lib/support/fields.ts";
import type { DiscordApi } from "./api.ts";
import { snowflake } from "./content.ts";

export const discordChannel = z.object({
  id: snowflake,
  type: z.number(),
  guild_id: loose(snowflake),
  parent_id: loose(snowflake),
  name: loose(z.string()),
});
discordChannel satisfies Reads<typeof discordChannel, APIChannel>;

export type DiscordChannel = z.infer<typeof discordChannel>;

/** What events leave out, looked up once. */
export function createDirectory(api: DiscordApi, botId: string) {
  const ownRoles = new LRUCache<string, string[]>({
    ...upTo(5000),
    // A bot that is removed and added again gets a new role.
    ttl: 600_000,
    async fetchMethod(guild) {
      const roles = await api("GET /guilds/:guild/roles", { guild }).catch(unlessRefused);
      return (roles ?? []).filter((role) => role.tags?.bot_id === botId).map((role) => role.id);
    },
  });
  const channels = new LRUCache<string, DiscordChannel>({
    ...upTo(20_000),
    fetchMethod: async (id) => discordChannel.parse(await api("GET /channels/:channel", { channel: id })),
  });

  return {
    ownRoles: (guild: string) => ownRoles.forceFetch(guild),
    channel: (id: string) => channels.forceFetch(id),
    readable: (id: string) => channels.forceFetch(id).catch(unlessRefused),
    knownChannel: (id: string) => channels.get(id),
    /** Saves a look-up, for a channel that the socket has described. */
    learn({ id, type, guild_id, parent_id, name }: DiscordChannel): void {
      channels.set(id, { id, type, guild_id, parent_id, name });
    },
  };
}

export type Directory = ReturnType<typeof createDirectory>;
