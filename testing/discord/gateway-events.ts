import type { GatewayGuildCreateDispatchData, GatewayReadyDispatchData } from "discord-api-types/v10";
import { CHANNEL, INTENT } from "../../adapters/discord/protocol.ts";
import { type Fields, isFields, type Part } from "../platform/values.ts";
import type { Guild } from "./guild.ts";

const NO_CONTENT = { content: "", attachments: [], embeds: [], components: [] };

/** A message as an app without the message-content intent sees it in a server. */
export function withoutContent(guild: Guild, message: Fields): Fields {
  const isBot = (user: unknown) => isFields(user) && user.id === guild.botUserId;
  const isExempt = isBot(message.author) || (Array.isArray(message.mentions) && message.mentions.some(isBot));
  return isExempt ? message : { ...message, ...NO_CONTENT };
}

/** An event as a session with these intents receives it, if it does at all. */
export function visibleTo(intents: number, guild: Guild, name: string, data: Fields): Fields | undefined {
  if (!name.startsWith("MESSAGE_")) return intents & INTENT.Guilds ? data : undefined;
  if (name.startsWith("MESSAGE_REACTION_")) {
    return intents & (data.guild_id ? INTENT.GuildMessageReactions : INTENT.DirectMessageReactions) ? data : undefined;
  }
  if (!data.guild_id) return intents & INTENT.DirectMessages ? data : undefined;
  if (!(intents & INTENT.GuildMessages)) return undefined;
  return intents & INTENT.MessageContent || name.startsWith("MESSAGE_DELETE") ? data : withoutContent(guild, data);
}

export const readyEvent = (guild: Guild, sessionId: string, resumeUrl: string): Part<GatewayReadyDispatchData> => ({
  v: 10,
  user: guild.rawUser(guild.botUserId),
  guilds: [...guild.serverIds].map((id) => ({ id, unavailable: true })),
  session_id: sessionId,
  resume_gateway_url: resumeUrl,
  application: { id: guild.botUserId, flags: 0 },
});

export function guildCreateEvent(guild: Guild, id: string): Part<GatewayGuildCreateDispatchData> {
  const ofType = (type: number) =>
    [...guild.channels.values()]
      .filter((channel) => channel.type === type && channel.guild_id === id)
      .map((channel) => ({ ...channel, last_message_id: guild.history(channel.id).at(-1)?.id ?? null }));
  return {
    id,
    name: "Test server",
    unavailable: false,
    joined_at: new Date(guild.botJoinedAt).toISOString(),
    // Only the threads in this event name their server.
    channels: [...ofType(CHANNEL.GuildText), ...ofType(CHANNEL.GuildForum)].map(({ guild_id: _, ...rest }) => rest),
    threads: [...ofType(CHANNEL.PublicThread), ...ofType(CHANNEL.PrivateThread)],
  };
}
