import type * as D from "discord-api-types/v10";
import * as z from "zod";
import type { Message } from "../../lib/contract/message.ts";
import { type Admits, respondsIn } from "../../lib/contract/webhook.ts";
import type { Reads } from "../../lib/support/fields.ts";
import { joinLines } from "../../lib/support/text.ts";
import { type DiscordMessage, discordMessage, isEmpty, quotedFiles, snowflake, toWritten } from "./content.ts";
import type { Directory } from "./directory.ts";
import { headingOf, namesIn, withNames } from "./names.ts";
import type { DiscordPlace } from "./place.ts";
import { CHANNEL, MESSAGE, NO_GUILD, THREAD_TYPES } from "./protocol.ts";

/** The text without its mentions of these users and roles, or nothing where that changes nothing. */
export function bareTextOf(text: string, ownIds: string[]): string | undefined {
  const bare = text.replace(/<@[!&]?(\d+)> */g, (mention, id: string) => (ownIds.includes(id) ? "" : mention)).trim();
  return bare === text ? undefined : bare;
}

/** For a message that does not mention the bot. A reply to one's own message goes on with it, and is for nobody new. */
export function isForOthers({ content, author, referenced_message: replied }: DiscordMessage, botId: string): boolean {
  const addressees = [/^\s*<@[!&]?(\d+)>/.exec(content)?.[1], replied?.author.id];
  return addressees.some((id) => id !== undefined && id !== botId && id !== author.id);
}

export const DEFAULT_AND_REPLY: number[] = [MESSAGE.Default, MESSAGE.Reply];
/** A pin or an unfurl repeats the time of the last edit, and must not wake an old mention. */
const RECENT_EDIT_MS = 5 * 60_000;

export const gatewayMessage = discordMessage.extend({
  guild_id: snowflake.nullish(),
  channel_type: z.number().nullish(),
});
gatewayMessage satisfies Reads<typeof gatewayMessage, D.GatewayMessageCreateDispatchData | DiscordMessage>;

/** `editedAt` is set where the event is an edit. */
export type MessageEvent = z.infer<typeof gatewayMessage> & { editedAt?: number };
export type Normaliser = (event: MessageEvent) => Promise<Message<DiscordPlace> | undefined>;

export function createNormaliser(directory: Directory, botId: string, admits: Admits): Normaliser {
  const { autoRespond, autoRespondSettings, bots } = admits;

  /** The ids by which the message mentions the bot. */
  async function ownMentions({ guild_id: guild, mentions, mention_roles: roles }: MessageEvent): Promise<string[]> {
    if (mentions.some((user) => user.id === botId)) return [botId];
    if (!guild || roles.length === 0) return [];
    return (await directory.ownRoles(guild)).filter((role) => roles.includes(role));
  }

  const { visibleChannel } = directory;

  /** The thread that the message opens, if that is a post in a listed forum. Such a post shares its thread's id. */
  async function listedPost({ id, channel_id: channel }: MessageEvent) {
    if (id !== channel || (autoRespond.length === 0 && !autoRespondSettings)) return undefined;
    const post = await visibleChannel(id);
    return post?.parent_id && respondsIn(admits, post.parent_id) ? post : undefined;
  }

  return async (event) => {
    const { id, channel_id: channel, guild_id: guild, author, webhook_id: webhook, editedAt } = event;
    if (author.id === botId || webhook === botId) return undefined;
    if (editedAt ? isEmpty(event) : !DEFAULT_AND_REPLY.includes(event.type)) return undefined;
    const isHeard = !(author.bot || webhook) || (!editedAt && bots.includes(author.id));
    const ownIds = isHeard ? await ownMentions(event) : [];
    const isReply = id !== channel && THREAD_TYPES.includes(event.channel_type ?? CHANNEL.GuildText);
    // It matters for a new post without a mention, and for an edit with one.
    if (guild && !isReply && Boolean(editedAt) === ownIds.length > 0) await autoRespondSettings?.refresh();
    const post = await listedPost(event);
    const isListed = !isReply && respondsIn(admits, channel);
    // Any edit may be of a message that is stored.
    if (!editedAt && !isHeard && !post && !isListed) return undefined;

    const mayMention = !editedAt || Date.now() - editedAt < RECENT_EDIT_MS;
    const isMention = mayMention && ownIds.length > 0;
    const common = async () => {
      const own = [botId, ...ownIds];
      const raw = toWritten(event, botId);
      // Nobody follows a post yet when it opens without a word to the bot.
      const [heading, [written = raw]] = await Promise.all([
        (isMention || post || editedAt) && headingOf(directory, event),
        withNames(directory, [raw], { guild, known: namesIn([event]), ownIds: own }),
      ]);
      const text = joinLines([heading || undefined, written.text]);
      // A title must not hide a bare word, or the name of an agent.
      const bareText = (ownIds.length ? bareTextOf(written.text, own) : undefined) ?? bareTextOf(text, own);
      const attachments = [...written.attachments, ...quotedFiles(event.referenced_message)];
      const edit = editedAt ? { isEdit: true, sentAt: editedAt } : undefined;
      return {
        ...written,
        ...edit,
        text,
        bareText,
        attachments,
        workspaceId: guild ?? NO_GUILD,
        channelId: channel,
        isDM: !guild,
      };
    };
    if (!guild) return { ...(await common()), kind: "dm", threadId: channel, inThread: false, place: { channel } };

    // Otherwise an unknown channel can pass for a thread: its message is dropped unless it is followed.
    const needsType = isMention || (isListed && !editedAt);
    const type =
      event.channel_type ?? (needsType ? ((await visibleChannel(channel))?.type ?? 0) : CHANNEL.PublicThread);
    const isThread = THREAD_TYPES.includes(type);
    const isAutomatic = !editedAt && !isMention && (isThread ? post !== undefined : isListed);
    if (!editedAt && !isMention && !isAutomatic && !(isThread && isHeard)) return undefined;
    return {
      ...(await common()),
      kind: isMention || isAutomatic ? "mention" : "subscribed",
      isAutomatic: isAutomatic || undefined,
      isForOthers: (ownIds.length === 0 && isForOthers(event, botId)) || undefined,
      isReplyToBot: event.referenced_message?.author.id === botId || undefined,
      // A forum post has nothing before it. A thread that is about to be started will take the message's id.
      ...(isThread
        ? { threadId: channel, inThread: id !== channel, place: { channel } }
        : { threadId: id, inThread: false, place: { channel, starter: id } }),
    };
  };
}
