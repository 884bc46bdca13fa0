import type { Address, Target } from "../../lib/contract/directory.ts";
import { PlatformError } from "../../lib/contract/errors.ts";
import { snowflake } from "./content.ts";
import type { Directory } from "./directory.ts";
import type { DiscordPlace } from "./place.ts";
import { CHANNEL, FORUM_TYPES, NO_GUILD, THREAD_TYPES } from "./protocol.ts";

const WITHOUT_MESSAGES = [CHANNEL.GuildCategory, CHANNEL.GuildDirectory, ...FORUM_TYPES];

const closed = (why: string) => new PlatformError(why, { kind: "forbidden" });

export function createAddress(directory: Directory) {
  async function existing(id: string) {
    if (!snowflake.safeParse(id).success) throw closed("A Discord channel's or thread's id is a number.");
    const channel = await directory.readable(id);
    if (!channel) throw closed(`The bot cannot see a Discord channel or thread ${id}.`);
    return channel;
  }

  return async ({ workspaceId: wanted, channelId, threadId = channelId }: Target): Promise<Address<DiscordPlace>> => {
    // A thread is a channel of its own.
    const { id, type, guild_id: workspaceId = NO_GUILD, parent_id: parent } = await existing(threadId);
    const inThread = THREAD_TYPES.includes(type);
    if (id !== channelId && !(inThread && parent === channelId))
      throw closed(`${threadId} is not a thread of the channel ${channelId}.`);
    if (wanted && wanted !== workspaceId) throw closed(`The channel ${channelId} is not in the server ${wanted}.`);
    if (WITHOUT_MESSAGES.includes(type)) throw closed(`The channel ${id} holds no messages. Name a thread in it.`);
    return { workspaceId, channelId: id, threadId: id, isDM: type === CHANNEL.DM, inThread, place: { channel: id } };
  };
}
