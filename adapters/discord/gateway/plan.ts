import type { GatewayGuildCreateDispatchData } from "discord-api-types/v10";
import * as z from "zod";
import type { Followed } from "../../../lib/contract/listener.ts";
import { loose, looseList, type Reads } from "../../../lib/support/fields.ts";
import { firstIdAt, isSnowflake, snowflake, timeOf } from "../content.ts";
import { discordChannel } from "../directory.ts";
import type { DiscordPlace } from "../place.ts";
import { CHANNEL, FORUM_TYPES } from "../protocol.ts";
import type { MissedChannel } from "./state.ts";

const MAX_AGE_MS = 24 * 3_600_000;
/** Nothing tells whether a DM or an archived thread has moved, so each costs a request. */
const MAX_DMS = 100;
const MAX_UNLISTED_THREADS = 50;

const listedChannel = discordChannel.extend({ last_message_id: loose(snowflake) });

export const guildCreate = z.object({
  id: snowflake,
  unavailable: loose(z.boolean()),
  joined_at: loose(z.string()),
  channels: looseList(listedChannel.omit({ applied_tags: true })),
  threads: looseList(listedChannel.omit({ available_tags: true })),
});
guildCreate satisfies Reads<typeof guildCreate, GatewayGuildCreateDispatchData>;

export type ListedGuild = z.infer<typeof guildCreate>;
type Conversation = Followed<DiscordPlace>;

export interface GapStart {
  since: number;
  /** The saved state was lost, so a conversation's own last message says more than `since` does. */
  isGuess: boolean;
}

/** The id just below those of everything written from this time on. */
const idBefore = (time: number) => String(firstIdAt(time) - 1n);
export const isAfter = (id: string, other: string): boolean => BigInt(id) > BigInt(other);
const latest = (id: string, other: string) => (isAfter(id, other) ? id : other);
export const clampToMaxAge = (id: string): string => latest(id, idBefore(Date.now() - MAX_AGE_MS));

/** Commands and clicks may arrive by webhook, and so say nothing about what the socket has heard. */
const cameBySocket = ({ place }: Conversation) => !place.interaction && !place.click;

/** When the socket is last known to have worked. Nothing, for a bot that has never listened. */
export function guessSince(followed: Conversation[]): number | undefined {
  const times = followed.filter(cameBySocket).map(({ position }) => timeOf(position));
  return times.length ? Math.max(...times) : undefined;
}

function readFrom({ since, isGuess }: GapStart, conversation: Conversation | undefined): string {
  if (!conversation || !cameBySocket(conversation)) return clampToMaxAge(idBefore(since));
  return clampToMaxAge(isGuess ? conversation.position : latest(conversation.position, idBefore(since)));
}

export function planDMs(start: GapStart, followed: Conversation[]): [string, MissedChannel][] {
  // Reactions in a DM have conversations of their own.
  const dms = followed.filter(({ isDM, threadId, channelId }) => isDM && threadId === channelId).slice(0, MAX_DMS);
  return dms.map((dm) => [dm.channelId, { after: readFrom(start, dm), isFollowed: true }]);
}

/** The server's channels and threads that have moved, and the followed threads that it does not list. */
export function planGuild(
  start: GapStart,
  followed: Conversation[],
  guild: ListedGuild,
  respondsIn: (channelId: string) => boolean,
): [string, MissedChannel][] {
  const threads = followed.filter(({ isDM, threadId }) => !isDM && isSnowflake(threadId));
  const conversations = new Map(threads.map((thread) => [thread.threadId, thread]));
  const joined = idBefore(Date.parse(guild.joined_at ?? "") || 0);
  const forums = guild.channels.filter(({ id, type }) => FORUM_TYPES.includes(type) && respondsIn(id));
  const entry = (id: string, type: number, parent?: string): [string, MissedChannel] => {
    const after = latest(readFrom(start, conversations.get(id)), joined);
    const isNewPost = isAfter(id, after) && forums.some((forum) => forum.id === parent);
    const isFollowed = conversations.has(id) || respondsIn(id) || isNewPost;
    return [id, { guild: guild.id, type, after, isFollowed }];
  };

  const listed = [...guild.channels, ...guild.threads];
  const moved = listed.flatMap(({ id, type, parent_id: parent, last_message_id: last }) => {
    const planned = entry(id, type, parent);
    return last && isAfter(last, planned[1].after) && !FORUM_TYPES.includes(type) ? [planned] : [];
  });
  const unlisted = threads
    .slice(0, MAX_UNLISTED_THREADS)
    .filter(({ workspaceId, threadId }) => workspaceId === guild.id && !listed.some(({ id }) => id === threadId));
  return [...moved, ...unlisted.map(({ threadId }) => entry(threadId, CHANNEL.PublicThread))];
}
