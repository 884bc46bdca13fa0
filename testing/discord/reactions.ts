import type { GatewayMessageReactionAddDispatchData } from "discord-api-types/v10";
import type { ObservedMessage, ReactOptions, Sent } from "../platform/types.ts";
import type { Part } from "../platform/values.ts";
import type { DiscordMessage, Guild } from "./guild.ts";
import { snowflake } from "./snowflake.ts";
import type { DiscordWebhooks } from "./webhooks.ts";

const CUSTOM = /^(\w+):(\d+)$/;

export const isEmoji = (text: string) => CUSTOM.test(text) || /^[^a-z]*\P{ASCII}$/iu.test(text);

/** Adds or removes a reaction, and returns the gateway's event for that. */
export function setReaction(guild: Guild, message: DiscordMessage, emoji: string, user: string, isAdded: boolean) {
  const [, name = emoji, id = null] = CUSTOM.exec(emoji) ?? [];
  const guildId = guild.channels.get(message.channel)?.guild_id;
  const data: Part<GatewayMessageReactionAddDispatchData> = {
    user_id: user,
    channel_id: message.channel,
    message_id: message.id,
    guild_id: guildId,
    emoji: { id, name },
    burst: false,
    type: 0,
    // A removal says nothing about the person but their id.
    message_author_id: isAdded ? message.user : undefined,
    member: isAdded && guildId ? { user: guild.rawUser(user), nick: null, roles: [] } : undefined,
  };
  const event = isAdded ? "MESSAGE_REACTION_ADD" : "MESSAGE_REACTION_REMOVE";
  if (guild.transcript.setReaction(message, emoji, user, isAdded)) guild.onEvent(event, data);
  return { event, data };
}

export function createReactor(guild: Guild, webhooks: DiscordWebhooks) {
  let lastAt = 0;

  return (to: Sent | ObservedMessage, emoji: string, { user = guild.userId, remove }: ReactOptions = {}): Sent => {
    const message = guild.messageOf(to);
    const { event, data } = setReaction(guild, message, emoji, user, !remove);
    // No person reacts twice in a millisecond, but a test does.
    const at = Math.max(Date.now(), lastAt + 1);
    lastAt = at;
    return {
      id: snowflake(),
      channel: message.channel,
      room: guild.roomOf(message),
      webhooks: async () => [webhooks.forwardEvent(event, data, at)],
      acknowledge: async () => {},
    };
  };
}
