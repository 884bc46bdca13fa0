import { CHANNEL } from "../../adapters/discord/protocol.ts";
import type { MessageOptions, ObservedMessage, Sent } from "../platform/types.ts";
import { toAttached } from "./cdn.ts";
import { createChanges } from "./changes.ts";
import { type Channel, type Guild, MessageFlag } from "./guild.ts";
import { createInteractions } from "./interactions.ts";
import { createReactor } from "./reactions.ts";
import { snowflake } from "./snowflake.ts";
import type { DiscordWebhooks } from "./webhooks.ts";

export type ForumPostOptions = MessageOptions & { title?: string; tags?: ("bug" | "question")[] };

/** What people do on the server and in DMs. */
export function createDiscordPeople(guild: Guild, webhooks: DiscordWebhooks) {
  const authorOf = (options: MessageOptions) => options.user ?? (options.bot ? guild.otherBotId : guild.userId);

  function write(channel: Channel, words: string, options: MessageOptions, id = snowflake(options.sentAt)): Sent {
    const content = guild.contentOf(words, options);
    const user = authorOf(options);
    if (channel.guild_id) guild.join(channel.guild_id, user, options.roles);
    const member = options.roles && channel.guild_id && { member: { nick: null, roles: options.roles } };
    const extra = {
      ...(options.bot && { author: { ...guild.rawUser(user), bot: true } }),
      ...member,
      ...options.extra,
    };
    const { files = [] } = options;
    const flags = files.some(({ isVoice }) => isVoice) ? MessageFlag.IsVoiceMessage : 0;
    const message = guild.add({ id, channel: channel.id, user, content, extra, flags, files: files.map(toAttached) });
    guild.transcript.write(message, content);
    guild.announce("MESSAGE_CREATE", message);
    // Taken now, because a replay repeats the message as it was before it had a thread.
    const raw = guild.toRaw(message);
    return {
      id: message.id,
      channel: channel.id,
      room: guild.roomOf(message),
      webhooks: async () => [await webhooks.forward(channel.id, raw)],
      acknowledge: async () => {},
    };
  }

  function say(text: string, options: MessageOptions = {}): Sent {
    return write(guild.channelFor(options), text, options);
  }

  function dm(text: string, options: MessageOptions = {}): Sent {
    return write(guild.openDM(options.user ?? guild.userId, options.channel), text, options);
  }

  /** A post is a thread whose first message has the thread's own id. */
  function forumPost(text: string, { title = "New post", tags = [], ...options }: ForumPostOptions = {}): Sent {
    const id = snowflake(options.sentAt);
    const forum = options.channel ?? guild.forumChannelId;
    if (!guild.channels.has(forum))
      guild.channels.set(forum, { id: forum, type: CHANNEL.GuildForum, name: "forum", guild_id: guild.id });
    const applied = guild.channels.get(forum)?.available_tags?.filter(({ name }) => tags.some((tag) => tag === name));
    const thread = guild.addThread(id, forum, title, authorOf(options), {
      applied_tags: applied?.map((tag) => tag.id),
    });
    return write(thread, text, options, id);
  }

  function privateThread(text: string, options: MessageOptions = {}): Sent {
    const parent = guild.channelFor(options).id;
    const id = snowflake(options.sentAt);
    return write(
      guild.addThread(id, parent, "Private", authorOf(options), { type: CHANNEL.PrivateThread }),
      text,
      options,
    );
  }

  /** Returns the thread of a message, after starting it if there is none. DMs and threads cannot hold threads. */
  function threadOf(from: Sent | ObservedMessage): Channel {
    const channel = guild.channels.get(from.channel);
    if (channel && channel.type !== CHANNEL.GuildText) return channel;
    const starter = guild.messageOf(from);
    return guild.channels.get(starter.id) ?? guild.openThread(starter, "Thread", guild.userId);
  }

  return {
    say,
    dm,
    forumPost,
    privateThread,
    ...createChanges(guild, webhooks),
    ...createInteractions(guild, webhooks),
    react: createReactor(guild, webhooks),
    mention: (text: string, options: MessageOptions = {}) => say(text, { ...options, mention: true }),
    reply: (to: Sent | ObservedMessage, text: string, options: MessageOptions = {}) =>
      write(threadOf(to), text, options),
    createThread: (from: Sent | ObservedMessage) => threadOf(from).id,
  };
}
