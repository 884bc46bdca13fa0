import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Directory as Lookups, Membership } from "../../lib/contract/directory.ts";
import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import { upTo } from "../../lib/support/cache.ts";
import { CODES, type DiscordApi } from "./api.ts";
import { NO_GUILD, THREAD_TYPES } from "./channels.ts";
import { snowflake, writerOf } from "./content.ts";
import type { Directory } from "./directory.ts";
import { fetchMessage } from "./messages.ts";
import { patiently } from "./patiently.ts";

/** Someone who leaves a server or loses a role keeps their rights in DMs for this long. */
const RIGHTS_TTL_MS = 60_000;
/** Each costs a request, as Discord has no list of the servers that two users share. */
const MAX_SERVERS = 20;
const NOT_A_MEMBER: unknown[] = [CODES.unknownMember, CODES.unknownUser, CODES.unknownGuild, CODES.missingAccess];

const isId = (id: string) => snowflake.safeParse(id).success;

const member = z.object({ roles: z.array(snowflake) });
const servers = z.array(z.object({ id: snowflake }));

export function createAccessLookups(api: DiscordApi, directory: Directory, botId: string): Lookups {
  const get = (path: string) => patiently(() => api("GET", path));
  const answers = new LRUCache<string, { value: unknown }>({
    ...upTo(20_000),
    ttl: RIGHTS_TTL_MS,
    fetchMethod: async (path) => ({
      value: await get(path).catch((error: unknown) =>
        NOT_A_MEMBER.includes(codeOf(error)) ? undefined : Promise.reject(error),
      ),
    }),
  });
  const ask = async (path: string) => (await answers.forceFetch(path)).value;

  async function membership(workspaceId: string, userId: string): Promise<Membership[]> {
    const found = await ask(`/guilds/${workspaceId}/members/${userId}`);
    return found ? [{ workspaceId, roles: member.parse(found).roles }] : [];
  }

  return {
    noWorkspace: NO_GUILD,

    async parentChannel(channelId, inThread) {
      // A command can come from a channel that the bot may not see, and says itself whether that is a thread.
      const channel = await directory
        .channel(channelId)
        .catch((error: unknown) => (isLasting(error) && !inThread ? undefined : Promise.reject(error)));
      return channel && THREAD_TYPES.includes(channel.type) ? channel.parent_id : undefined;
    },

    async authorOf({ channelId, messageId }) {
      if (!isId(channelId) || !isId(messageId)) return undefined;
      const original = await patiently(() => fetchMessage(api, channelId, messageId));
      return original && writerOf(original, botId);
    },

    async memberships(userId, { among, likely }) {
      if (!isId(userId)) return [];
      const all = among ?? servers.parse(await ask(`/users/@me/guilds?limit=${MAX_SERVERS}`)).map(({ id }) => id);
      const first = likely && (!among || among.includes(likely)) ? [likely] : [];
      const chosen = [...new Set([...first, ...all])].filter(isId).slice(0, MAX_SERVERS);
      // Sorted, so that a person's DMs always count against the same server.
      return (await Promise.all(chosen.sort().map((id) => membership(id, userId)))).flat();
    },
  };
}
