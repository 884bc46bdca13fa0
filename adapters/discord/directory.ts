import type { APIChannel } from "discord-api-types/v10";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Directory as Lookups, Membership } from "../../lib/contract/directory.ts";
import { isLasting, unlessCode, unlessRefused } from "../../lib/contract/errors.ts";
import { cached, upTo } from "../../lib/support/cache.ts";
import { loose, type Reads } from "../../lib/support/fields.ts";
import { type DiscordApi, retryBriefly } from "./api.ts";
import { authorOf, discordMessage, discordUser, isSnowflake, snowflake, writerOf } from "./content.ts";
import { CODES, NO_GUILD, THREAD_TYPES } from "./protocol.ts";

export const discordChannel = z.object({
  id: snowflake,
  type: z.number(),
  guild_id: loose(snowflake),
  parent_id: loose(snowflake),
  name: loose(z.string()),
  applied_tags: loose(z.array(snowflake)),
  available_tags: loose(z.array(z.object({ id: snowflake, name: z.string() }))),
});
discordChannel satisfies Reads<typeof discordChannel, APIChannel>;

export type DiscordChannel = z.infer<typeof discordChannel>;

/** Nothing, for one that is deleted, elsewhere or closed to the bot. */
export const fetchMessage = async (api: DiscordApi, channel: string, id: string) =>
  discordMessage.safeParse(
    await api("GET /channels/:channel/messages/:message", { channel, message: id }).catch(unlessRefused),
  ).data;

/** A bot that is removed and added again gets a new role. */
const ROLES_TTL_MS = 600_000;
const USERS_TTL_MS = 3_600_000;

/** What events leave out, looked up once. */
export function createDirectory(api: DiscordApi, botId: string) {
  const roles = cached(async (guild) => {
    const all = await api("GET /guilds/:guild/roles", { guild }).catch(unlessRefused);
    return (all ?? []).map(({ id, name, tags }) => ({ id, name, isOwn: tags?.bot_id === botId }));
  }, ROLES_TTL_MS);
  const channels = new LRUCache<string, DiscordChannel>({
    ...upTo(20_000),
    fetchMethod: async (id) => discordChannel.parse(await api("GET /channels/:channel", { channel: id })),
  });

  return {
    roles,
    ownRoles: async (guild: string) => (await roles(guild)).filter(({ isOwn }) => isOwn).map(({ id }) => id),
    /** Empty for someone who does not exist. */
    userName: cached(async (id) => {
      const user = discordUser.safeParse(await api("GET /users/:user", { user: id }).catch(unlessRefused)).data;
      return (user && authorOf(user).name) ?? "";
    }, USERS_TTL_MS),
    /** The channel of the bot's DM with a person. */
    dmWith: cached(async (id) => (await api("POST /users/@me/channels", {}, { recipient_id: id })).id),
    channel: (id: string) => channels.forceFetch(id),
    visibleChannel: (id: string) => channels.forceFetch(id).catch(unlessRefused),
    knownChannel: (id: string) => channels.get(id),
    /** Saves a look-up, for a channel that the socket has described. */
    learn({ id, type, guild_id, parent_id, name, applied_tags, available_tags }: DiscordChannel): void {
      channels.set(id, { id, type, guild_id, parent_id, name, applied_tags, available_tags });
    },
  };
}

export type Directory = ReturnType<typeof createDirectory>;

/** Someone who leaves a server or loses a role keeps their rights in DMs for this long. */
const RIGHTS_TTL_MS = 60_000;
/** Each costs a request, as Discord has no list of the servers that two users share. */
const MAX_SERVERS = 20;
const NOT_A_MEMBER = [CODES.UnknownMember, CODES.UnknownUser, CODES.UnknownGuild, CODES.MissingAccess];

export function createAccessLookups(api: DiscordApi, directory: Directory, botId: string): Lookups {
  const ask = <T>(call: () => Promise<T>) => retryBriefly(call).catch(unlessCode(NOT_A_MEMBER));
  const servers = cached(async () => {
    const guilds = await ask(() => api("GET /users/@me/guilds", {}, { limit: MAX_SERVERS }));
    return (guilds ?? []).map(({ id }) => id);
  }, RIGHTS_TTL_MS);
  async function membership(key: string): Promise<Membership[]> {
    const [guild = "", user = ""] = key.split(" ");
    const member = await ask(() => api("GET /guilds/:guild/members/:user", { guild, user }));
    return member ? [{ workspaceId: guild, roles: snowflake.array().parse(member.roles) }] : [];
  }
  const members = cached(membership, RIGHTS_TTL_MS, 20_000);

  return {
    noWorkspace: NO_GUILD,

    async parentChannel(channelId, inThread) {
      // A command can come from a channel that the bot may not see, and says itself whether that is a thread.
      const channel = await directory
        .channel(channelId)
        .catch((error: unknown) => (isLasting(error) && !inThread ? undefined : Promise.reject(error)));
      return channel && THREAD_TYPES.includes(channel.type) ? channel.parent_id : undefined;
    },

    /** A message that was fetched, as after a gap in the socket, has no roles. */
    async isInGroup({ userId, roles }, ids, workspaceId) {
      if (roles || !isSnowflake(workspaceId) || !isSnowflake(userId)) return false;
      const [member] = await members(`${workspaceId} ${userId}`);
      return member?.roles.some((role) => ids.includes(role)) ?? false;
    },

    async authorOf({ channelId, messageId }) {
      if (!isSnowflake(channelId) || !isSnowflake(messageId)) return undefined;
      const original = await retryBriefly(() => fetchMessage(api, channelId, messageId));
      return original && writerOf(original, botId);
    },

    async memberships(userId, { among, likely }) {
      if (!isSnowflake(userId)) return [];
      const all = among ?? (await servers("all"));
      const first = likely && (!among || among.includes(likely)) ? [likely] : [];
      const chosen = [...new Set([...first, ...all])].filter(isSnowflake).slice(0, MAX_SERVERS);
      // Sorted, so that a person's DMs always count against the same server.
      return (await Promise.all(chosen.sort().map((id) => members(`${id} ${userId}`)))).flat();
    },
  };
}
