import type * as D from "discord-api-types/v10";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { unlessRefused } from "../../lib/contract/errors.ts";
import { type Message, withoutText } from "../../lib/contract/message.ts";
import type { Admits } from "../../lib/contract/webhook.ts";
import { upTo } from "../../lib/support/cache.ts";
import { loose, type Reads } from "../../lib/support/fields.ts";
import { parsePayload } from "../../lib/support/parse.ts";
import type { DiscordApi } from "./api.ts";
import { authorOf, type DiscordUser, discordUser, firstIdAt, guildMember, snowflake } from "./content.ts";
import { gatewayMessage, type MessageEvent } from "./normalise.ts";
import type { DiscordPlace } from "./place.ts";
import { type EventName, NO_GUILD } from "./protocol.ts";

const where = z.object({ channel_id: snowflake, guild_id: snowflake.nullish() });

const gatewayDeletion = z.union([where.extend({ id: snowflake }), where.extend({ ids: z.array(snowflake) })]);
type Deleted = D.GatewayMessageDeleteDispatchData | D.GatewayMessageDeleteBulkDispatchData;
gatewayDeletion satisfies Reads<typeof gatewayDeletion, Deleted>;

export type DeletionEvent = z.infer<typeof gatewayDeletion>;

/** The event names neither an author nor a kind of channel, so every deletion is passed on as if in a thread. */
export function normaliseDeletion(event: DeletionEvent): Message<DiscordPlace>[] {
  const { channel_id: channel, guild_id: guild } = event;
  return ("id" in event ? [event.id] : event.ids).map((id) => ({
    ...withoutText(id, id, Date.now(), { userId: "" }),
    kind: "subscribed",
    isDeleted: true,
    workspaceId: guild ?? NO_GUILD,
    channelId: channel,
    threadId: channel,
    isDM: !guild,
    inThread: false,
    place: { channel },
  }));
}

const gatewayReaction = z.object({
  user_id: snowflake,
  channel_id: snowflake,
  message_id: snowflake,
  guild_id: snowflake.nullish(),
  message_author_id: loose(snowflake),
  member: loose(guildMember.extend({ user: discordUser })),
  /** Added by some forwarders. */
  user: loose(discordUser),
  emoji: z.object({ id: loose(snowflake), name: loose(z.string().max(64)) }),
});
gatewayReaction satisfies Reads<
  typeof gatewayReaction,
  D.GatewayMessageReactionAddDispatchData | { user: DiscordUser }
>;

export type ReactionEvent = z.infer<typeof gatewayReaction> & { added: boolean };

export const hearsReactions = ({ reactions, ratings = false }: Admits) => reactions || ratings;

type Event = { message?: MessageEvent; deletion?: DeletionEvent; reaction?: ReactionEvent };

/** Reads what people do, whether it came over the socket or from a forwarder. Throws if it is malformed. */
export function readEvent(name: EventName, data: unknown, withReactions: boolean): Event {
  if (name === "MESSAGE_CREATE") return { message: parsePayload(gatewayMessage, data) };
  // Discord also sends an update for an unfurl, a pin or a new thread. Those set no time, and may have no author.
  const editedAt = name === "MESSAGE_UPDATE" && Date.parse(Object(data).edited_timestamp);
  if (editedAt) return { message: { ...parsePayload(gatewayMessage, data), editedAt } };
  if (name === "MESSAGE_DELETE" || name === "MESSAGE_DELETE_BULK")
    return { deletion: parsePayload(gatewayDeletion, data) };
  const added = name === "MESSAGE_REACTION_ADD";
  const isReaction = withReactions && (added || name === "MESSAGE_REACTION_REMOVE");
  return isReaction ? { reaction: { ...parsePayload(gatewayReaction, data), added } } : {};
}

/** Discord gives a reaction neither an id nor a time, so these come from how it arrived. */
export interface Arrival {
  /** The same for a replay, and different when the person reacts again. */
  key: string;
  at: number;
  /** Orders those of one millisecond. */
  seq?: number;
}

export function createReactionNormaliser(api: DiscordApi, botId: string) {
  const users = new LRUCache<string, DiscordUser>({
    ...upTo(5000),
    fetchMethod: async (id) => discordUser.parse(await api("GET /users/:user", { user: id })),
  });

  async function userOf({ user_id: id, guild_id: guild, member, user = member?.user }: ReactionEvent) {
    if (user) users.set(id, user);
    // No other bot can be in the bot's DM. In a server, a removal does not say whether a bot made it.
    if (!guild) return users.get(id) ?? { id };
    return users.fetch(id).catch(unlessRefused);
  }

  return async (event: ReactionEvent, arrival: Arrival): Promise<Message<DiscordPlace> | undefined> => {
    const { channel_id: channel, message_id: messageId, guild_id: guild, emoji, added } = event;
    const { key, at, seq = 0 } = arrival;
    const name = emoji.name ?? emoji.id;
    if (!name || event.user_id === botId) return undefined;
    const user = await userOf(event);
    if (!user || user.bot) return undefined;
    const id = [messageId, user.id, emoji.id ?? name, added ? "added" : "removed", key].join(":");
    return {
      ...withoutText(id, String(firstIdAt(at) + BigInt(seq % 2 ** 22)), at, authorOf(user, event.member)),
      kind: "reaction",
      reaction: { emoji: name, added, messageId },
      workspaceId: guild ?? NO_GUILD,
      channelId: channel,
      threadId: `${channel}:reactions:${messageId}`,
      isDM: !guild,
      inThread: false,
      place: { channel, replyTo: messageId },
    };
  };
}

export type ReactionNormaliser = ReturnType<typeof createReactionNormaliser>;
