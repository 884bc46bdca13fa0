import { unlessRefused } from "../../lib/contract/errors.ts";
import type { NamedChannel, Naming } from "../../lib/contract/naming.ts";
import { cached } from "../../lib/support/cache.ts";
import type { DiscordApi } from "./api.ts";
import { isSnowflake } from "./content.ts";
import { type Directory, type DiscordChannel, discordChannel } from "./directory.ts";
import { CHANNEL, THREAD_TYPES } from "./protocol.ts";

/** Each costs a request. The channels of further ones are named by id. */
const MAX_SERVERS = 20;
const LIST_TTL_MS = 60_000;

const named = (channel: DiscordChannel | undefined): NamedChannel | undefined =>
  channel?.guild_id && channel.name && channel.type !== CHANNEL.GuildCategory
    ? { workspaceId: channel.guild_id, channelId: channel.id, name: channel.name }
    : undefined;

export function createNaming(api: DiscordApi, directory: Directory): Naming {
  async function channelsOf({ id: guild, name: workspaceName }: { id: string; name: string }) {
    const listed = (await api("GET /guilds/:guild/channels", { guild }).catch(unlessRefused)) ?? [];
    return listed.flatMap((raw) => {
      const channel = named({ ...discordChannel.parse(raw), guild_id: guild });
      return channel ? { ...channel, workspaceName } : [];
    });
  }
  const all = cached(async () => {
    const servers = await api("GET /users/@me/guilds", {}, { limit: MAX_SERVERS });
    return (await Promise.all(servers.map(channelsOf))).flat();
  }, LIST_TTL_MS);

  return {
    async channel(channelId) {
      const channel = isSnowflake(channelId) ? await directory.visibleChannel(channelId) : undefined;
      const parent = channel && THREAD_TYPES.includes(channel.type) && channel.parent_id;
      return named(parent ? await directory.visibleChannel(parent) : channel);
    },
    channels: () => all("all"),
    person: async (userId) => (isSnowflake(userId) && (await directory.userName(userId))) || undefined,
  };
}
