import { CHANNEL, PERMISSION } from "../../adapters/discord/protocol.ts";
import type { Answers } from "../platform/values.ts";
import type { Results, Routes } from "./channel-routes.ts";
import { ensure } from "./errors.ts";
import { type Guild, isThread } from "./guild.ts";

function channelsOf(guild: Guild, server: unknown) {
  ensure(guild.serverIds.has(String(server)), "unknownGuild");
  return [...guild.channels.values()].filter((channel) => channel.guild_id === server);
}

const threadsAmong = (guild: Guild, server: unknown, isArchived: boolean) =>
  channelsOf(guild, server)
    .filter((channel) => isThread(channel) && guild.archived.has(channel.id) === isArchived)
    .map(({ id, type, name, parent_id, owner_id }) => ({
      ...{ id, type: type as 11, name, parent_id, owner_id },
      last_message_id: guild.history(id).at(-1)?.id,
    }));

/** The routes that list what a server has. */
export const guildRoutes = {
  "GET /guilds/:guild/roles"(guild, args) {
    ensure(guild.serverIds.has(String(args.guild)), "unknownGuild");
    const reading = guild.everyoneMayView ? PERMISSION.ViewChannel | PERMISSION.ReadMessageHistory : 0n;
    return [
      { id: String(args.guild), name: "@everyone", managed: false, permissions: String(reading) },
      { id: guild.otherBotRoleId, name: "Other bot", managed: true, tags: { bot_id: guild.otherBotId } },
      { id: guild.botRoleId, name: "Threadline", managed: true, tags: { bot_id: guild.botUserId } },
      { id: guild.teamRoleId, name: "Team", managed: false },
    ];
  },

  "GET /guilds/:guild/channels": (guild, args) =>
    channelsOf(guild, args.guild)
      .filter((channel) => !isThread(channel))
      .map(({ id, type, name, permission_overwrites = [] }) => ({ id, type: type as 0, name, permission_overwrites })),

  "GET /guilds/:guild/threads/active": (guild, args) => ({
    threads: threadsAmong(guild, args.guild, false),
    members: [],
  }),

  "GET /channels/:channel/threads/archived/public"(guild, args) {
    const server = guild.channels.get(String(args.channel))?.guild_id;
    ensure(server, "unknownChannel");
    const threads = threadsAmong(guild, server, true).filter(
      ({ type, parent_id: parent }) => parent === args.channel && type === CHANNEL.PublicThread,
    );
    return { threads, members: [], has_more: false };
  },

  // It comes first, as the next one's pattern would take "search" for an id.
  "GET /guilds/:guild/members/search"(guild, { guild: server, query, limit = 1 }) {
    ensure(typeof query === "string" && query, "invalidForm");
    return [...guild.members]
      .filter(([key]) => key.startsWith(`${server}/`))
      .map(([key, roles]) => ({ user: guild.rawUser(key.split("/")[1] ?? ""), nick: null, roles }))
      .filter(({ user }) => String(user.username).startsWith(query.toLowerCase()))
      .slice(0, Number(limit));
  },

  "GET /guilds/:guild/members/:user"(guild, args) {
    ensure(guild.serverIds.has(String(args.guild)), "unknownGuild");
    const roles = guild.members.get(`${args.guild}/${args.user}`);
    ensure(roles, "unknownMember");
    return { user: guild.rawUser(String(args.user)), nick: null, roles };
  },
} satisfies Routes;
guildRoutes satisfies Answers<typeof guildRoutes, Results>;
