import type { Address, Target } from "../../lib/contract/directory.ts";
import { forbidden } from "../../lib/contract/errors.ts";
import type { Readable, Wanted } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import { isSnowflake } from "./content.ts";
import { type Directory, fetchMessage } from "./directory.ts";
import type { DiscordPlace } from "./place.ts";
import { CHANNEL, FORUM_TYPES, NO_GUILD, THREAD_TYPES } from "./protocol.ts";
import type { Reader } from "./read.ts";

export const LINK =
  /^https:\/\/(?:(?:www|ptb|canary)\.)?discord(?:app)?\.com\/channels\/(@me|\d+)\/(\d{1,20})(?:\/(\d{1,20}))?\/?(?:[?#]|$)/;

const whole = (channelId: string): Readable => ({ audienceChannelId: channelId, channelId });

async function find(directory: Directory, question: Message, id: string): Promise<Readable | undefined> {
  // All DMs share one workspace, so only the question's own counts.
  if (question.workspaceId === NO_GUILD) return question.isDM && id === question.channelId ? whole(id) : undefined;
  const channel = await directory.visibleChannel(id);
  // A link can claim any server for any channel.
  if (channel?.guild_id !== question.workspaceId) return undefined;
  const { type, parent_id: parent } = channel;
  if (!THREAD_TYPES.includes(type)) return whole(id);
  if (!parent) return undefined;
  return { audienceChannelId: type === CHANNEL.PrivateThread ? id : parent, channelId: parent, threadId: id };
}

async function follow(directory: Directory, question: Message, link: string): Promise<Readable | undefined> {
  const [, guild, channel = "", messageId] = LINK.exec(link) ?? [];
  const found = guild === question.workspaceId ? await find(directory, question, channel) : undefined;
  if (!found || !messageId) return found;
  // A link to a thread's starter stands for the thread, which has the same id.
  const under = found.threadId ? undefined : await find(directory, question, messageId);
  return { ...(under?.threadId && under.channelId === channel ? under : found), messageId };
}

export async function locate(directory: Directory, question: Message, what: Wanted) {
  if (typeof what === "object") {
    if ("link" in what) return follow(directory, question, what.link);
    return isSnowflake(what.channelId) ? find(directory, question, what.channelId) : undefined;
  }
  const here = await find(directory, question, question.channelId);
  if (!here) return undefined;
  if (what === "channel") return whole(here.channelId);
  // A mention in a channel names its thread before that exists. A command there has none.
  const isOwnThread = !here.threadId && !question.isDM && /^\d+$/.test(question.threadId);
  return isOwnThread ? { ...here, threadId: question.threadId } : here;
}

const WITHOUT_MESSAGES = [CHANNEL.GuildCategory, CHANNEL.GuildDirectory, ...FORUM_TYPES];

export async function address(
  { api, directory }: Omit<Reader, "botId">,
  target: Target,
): Promise<Address<DiscordPlace>> {
  const { workspaceId: wanted, channelId } = target;
  // A command's or a reaction's `threadId` is its channel, and then whose conversation it is.
  const [threadId = "", kind] = (target.threadId ?? channelId).split(":");
  if (kind === "private") throw forbidden("Only a reply to its command can be shown in a private exchange.");
  if (!isSnowflake(threadId)) throw forbidden("A Discord channel's or thread's id is a number.");
  // A thread is a channel of its own.
  const channel = await directory.visibleChannel(threadId);
  if (!channel && threadId !== channelId && isSnowflake(channelId) && (await fetchMessage(api, channelId, threadId))) {
    // The message has no thread yet, and gets one as a mention does.
    const parent = await address({ api, directory }, { workspaceId: wanted, channelId });
    if (!parent.isDM && !parent.inThread)
      return { ...parent, threadId, place: { channel: channelId, starter: threadId } };
  }
  if (!channel) throw forbidden(`The bot cannot see a Discord channel or thread ${threadId}.`);
  const { id, type, guild_id: workspaceId = NO_GUILD, parent_id: parent } = channel;
  const inThread = THREAD_TYPES.includes(type);
  if (id !== channelId && !(inThread && parent === channelId))
    throw forbidden(`${threadId} is not a thread of the channel ${channelId}.`);
  if (wanted && wanted !== workspaceId) throw forbidden(`The channel ${channelId} is not in the server ${wanted}.`);
  if (WITHOUT_MESSAGES.includes(type)) throw forbidden(`The channel ${id} holds no messages. Name a thread in it.`);
  return { workspaceId, channelId: id, threadId: id, isDM: type === CHANNEL.DM, inThread, place: { channel: id } };
}
