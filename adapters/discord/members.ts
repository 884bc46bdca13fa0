import { LRUCache } from "lru-cache";
import type { Directory as Lookups, Membership } from "../../lib/contract/directory.ts";
import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import { upTo } from "../../lib/support/cache.ts";
import type { DiscordApi } from "./api.ts";
import { snowflake, writerOf } from "./content.ts";
import type { Directory } from "./directory.ts";
import { fetchMessage } from "./messages.ts";
import { patiently } from "./patiently.ts";
import { CODES, NO_GUILD, THREAD_TYPES } from "./protocol.ts";

/** Someone who leaves a server or loses a role keeps their rights in DMs for this long. */
const RIGHTS_TTL_MS = 60_000;
/** Each costs a request, as Discord has no list of the servers that two users share. */
const MAX_SERVERS = 20;
const NOT_A_MEMBER: unknown[] = [CODES.UnknownMember, CODES.UnknownUser, CODES.UnknownGuild, CODES.MissingAccess];

const isId = (id: string) => snowflake.safeParse(id).success;

export function createAccessLookups(api: DiscordApi, directory: Directory, botId: string): Lookups {
  /** Keeps each answer for a short while. For someone who is no member it is empty. */
  function cached<Item>(ask: (key: string) => Promise<Item[]>) {
    const fetchMethod = (key: string) =>
      patiently(() => ask(key)).catch((error: unknown) =>
        NOT_A_MEMBER.includes(codeOf(error)) ? [] : Promise.reject(error),
      );
    return new LRUCache<string, Item[]>({ ...upTo(20_000), ttl: RIGHTS_TTL_MS, fetchMethod });
  }
  const servers = cached(async () =>
    (await api("GET /users/@me/guilds", {}, { limit: MAX_SERVERS })).map(({ id }) => id),
  );
  const members = cached<Membership>(async (key) => {
    const [guild = "", user = ""] = key.split(" ");
    const { roles } = await api("GET /guilds/:guild/members/:user", { guild, user });
    return [{ workspaceId: guild, roles: snowflake.array().parse(roles) }];
  });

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
      const all = among ?? (await servers.forceFetch("all"));
      const first = likely && (!among || among.includes(likely)) ? [likely] : [];
      const chosen = [...new Set([...first, ...all])].filter(isId).slice(0, MAX_SERVERS);
      // Sorted, so that a person's DMs always count against the same server.
      return (await Promise.all(chosen.sort().map((id) => members.forceFetch(`${id} ${userId}`)))).flat();
    },
  };
}
