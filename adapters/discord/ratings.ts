import type { Rating } from "../../lib/contract/rating.ts";
import { authorOf } from "./content.ts";
import type { ReactionEvent } from "./events.ts";
import { NO_GUILD } from "./protocol.ts";

/** A thumb of any skin tone on the bot's message. A removal does not say whose message it is, so each is passed on. */
export function ratingOf(event: ReactionEvent, botId: string): Rating | undefined {
  const { user_id: id, guild_id: guild, member, user = member?.user, emoji, message_author_id: writer = botId } = event;
  const isGood = emoji.name?.startsWith("👍") ?? false;
  if (!(isGood || emoji.name?.startsWith("👎")) || writer !== botId || id === botId || user?.bot) return undefined;
  return {
    ...{ workspaceId: guild ?? NO_GUILD, channelId: event.channel_id, isDM: !guild },
    author: authorOf(user ?? { id }, member),
    of: { messageId: event.message_id },
    isGood,
    isWithdrawn: !event.added,
  };
}
