import type { Adapter as ChatSdkAdapter, Author as ChatSdkAuthor, Message as ChatSdkMessage } from "chat";
import type { Message, TextMessage } from "../../lib/contract/message.ts";
import type { Admits } from "../../lib/contract/webhook.ts";
import type { Handed } from "./capture.ts";
import { repliedTo, timePosition, toAuthor, toWritten } from "./content.ts";
import type { BridgePlace, Link } from "./link.ts";
import { readButton } from "./panel.ts";

type Normalised = Message<BridgePlace> | undefined;

/** The core puts the adapter's name in front again. */
const short = ({ name }: ChatSdkAdapter, id: string) => (id.startsWith(`${name}:`) ? id.slice(name.length + 1) : id);

function locate(sdk: ChatSdkAdapter, threadId: string, isChannel = false) {
  const isDM = (!isChannel && sdk.isDM?.(threadId)) || false;
  return {
    workspaceId: sdk.name,
    channelId: short(sdk, isChannel ? threadId : sdk.channelIdFromThreadId(threadId)),
    threadId: short(sdk, threadId),
    isDM,
    inThread: false,
    place: { threadId, isDM, ...(isChannel && { isChannel }) },
  };
}

function withoutMentions({ userName, botUserId }: ChatSdkAdapter, text: string): string {
  const names = [userName, botUserId].flatMap((name) => name?.replace(/[^\w]/g, "\\$&") || []);
  return names.length ? text.replace(new RegExp(`(?<!\\w)@(?:${names.join("|")})(?![\\w-])`, "gi"), "") : text;
}

const isPerson = ({ isBot, isMe, isSystem }: ChatSdkAuthor) => isBot !== true && !isMe && !isSystem;

function fromMessage(
  link: Link,
  admits: Admits,
  message: ChatSdkMessage,
  index: number,
): TextMessage<BridgePlace> | undefined {
  const { sdk, platform } = link;
  const { author, text } = message;
  if (author.isMe || author.isSystem || !(text.trim() || message.attachments.length)) return undefined;
  const where = locate(sdk, platform.threadOf?.(message) ?? message.threadId);
  const quoted = repliedTo(message);
  // A new post has no thread, or one that is named after it.
  const isNewPost = !quoted && (where.threadId === where.channelId || where.threadId.endsWith(`:${message.id}`));
  const isWatched = isNewPost && admits.autoRespond.some((id) => short(sdk, id) === where.channelId);
  if (!isPerson(author) && !isWatched && !admits.bots.includes(author.userId)) return undefined;

  const unmentioned = withoutMentions(sdk, text);
  const isMention = message.isMention ?? unmentioned !== text;
  const kind = where.isDM ? "dm" : isMention || isWatched ? "mention" : "subscribed";
  const isForOthers = !where.isDM && !isMention && (/^\s*@\w/.test(text) || quoted?.author.isMe === false);
  const { editedAt } = message.metadata;
  return {
    ...toWritten(platform, message, index),
    // An edit of a stored message is a duplicate. One that adds a mention must not count as too old to answer.
    ...(editedAt && kind === "mention" && { isEdit: true, sentAt: editedAt.getTime() }),
    ...where,
    kind,
    inThread: !where.isDM && !isNewPost,
    bareText: unmentioned.trim() === text ? undefined : unmentioned.trim(),
    isAutomatic: (kind === "mention" && !isMention) || undefined,
    isForOthers: isForOthers || undefined,
    underBot: quoted?.author.isMe || undefined,
  };
}

/** `digest` and `index` tell this event from all others, and are the same when it is delivered again. */
export function normalise(link: Link, admits: Admits, event: Handed, digest: string, index: number): Normalised {
  if ("message" in event) return fromMessage(link, admits, event.message, index);
  const { sdk, platform } = link;
  const sentAt = Date.now();
  const wordless = (user: ChatSdkAuthor, number?: string) => ({
    id: `${digest}-${index}`,
    position: number ? `${number}.${sentAt}` : timePosition(sentAt, index),
    sentAt,
    author: toAuthor(user),
    text: "",
    attachments: [],
    quotes: [],
  });

  if ("command" in event) {
    const { command, text, user, channelId, raw } = event.command;
    if (!isPerson(user)) return undefined;
    const message = platform.commandsAreMessages
      ? fromMessage(link, admits, sdk.parseMessage(raw), index)
      : { ...wordless(user), ...locate(sdk, channelId, true) };
    return (
      message && {
        ...message,
        kind: message.isDM ? "dm" : "mention",
        text: `${command} ${text}`.trim(),
        // So that `/help` and `/bot help` both count as the bare word.
        bareText: text.trim() || command.replace(/^\//, ""),
        isAutomatic: undefined,
        isForOthers: undefined,
      }
    );
  }

  const { user, threadId, messageId } = "action" in event ? event.action : event.reaction;
  if (!isPerson(user)) return undefined;
  const number = platform.numberOf?.(messageId);
  const base = { ...wordless(user, number), ...locate(sdk, threadId) };
  if ("reaction" in event) {
    const { rawEmoji: emoji, added } = event.reaction;
    const reaction = { emoji, added, messageId: number ?? messageId };
    return admits.reactions ? { ...base, kind: "reaction", reaction } : undefined;
  }
  const button = readButton(event.action);
  if (!button) return undefined;
  const { click, isForChannel } = button;
  if (!isForChannel || base.threadId === base.channelId) return { ...base, kind: "click", click };
  // The card has started a thread of its own, but its conversation is the channel's.
  const channel = locate(sdk, sdk.channelIdFromThreadId(threadId), !platform.commandsAreMessages);
  return { ...base, ...channel, kind: "click", click };
}
