import type { Adapter as ChatSdkAdapter, Author as ChatSdkAuthor, Message as ChatSdkMessage } from "chat";
import { WebhookError } from "../../lib/contract/errors.ts";
import { isText, type Message, type TextMessage, withoutText } from "../../lib/contract/message.ts";
import type { Admits, Received, Webhook } from "../../lib/contract/webhook.ts";
import { digest } from "../../lib/support/crypto.ts";
import { capture, type SdkEvent } from "./chat-instance.ts";
import type { BridgePlace, Client } from "./client.ts";
import { repliedTo, shownIdOf, timePosition, toAuthor, toWritten } from "./content.ts";
import { readButton } from "./format.ts";

type Normalised = Message<BridgePlace> | Message<BridgePlace>[] | undefined;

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
  client: Client,
  admits: Admits,
  message: ChatSdkMessage,
  index: number,
  isUpdate = false,
): TextMessage<BridgePlace> | undefined {
  const { sdk, platform } = client;
  const { author, text } = message;
  if (author.isMe || author.isSystem || !(text.trim() || message.attachments.length)) return undefined;
  const where = locate(sdk, platform.threadOf?.(message) ?? message.threadId);
  const quoted = repliedTo(message);
  // A new post has no thread, or one that is named after it.
  const isNewPost = !quoted && (where.threadId === where.channelId || where.threadId.endsWith(`:${message.id}`));
  const isWatched =
    isNewPost &&
    ((where.isDM ? undefined : admits.autoRespondSettings?.says(where.channelId)) ??
      admits.autoRespond.some((id) => short(sdk, id) === where.channelId));
  if (!isPerson(author) && !isWatched && !admits.bots.includes(author.userId)) return undefined;

  const unmentioned = withoutMentions(sdk, text);
  const isMention = message.isMention ?? unmentioned !== text;
  const { editedAt } = message.metadata;
  // Elsewhere a new message may carry the time of an edit, and must still be answered.
  const isEdit = isUpdate || Boolean(editedAt && (platform.editsAreMessages || (isMention && !where.isDM)));
  const kind = where.isDM ? "dm" : isMention || (isWatched && !isEdit) ? "mention" : "subscribed";
  const isForOthers = !where.isDM && !isMention && (/^\s*@\w/.test(text) || quoted?.author.isMe === false);
  return {
    ...toWritten(platform, message, index),
    ...(isEdit && { isEdit, sentAt: editedAt?.getTime() || Date.now() }),
    ...where,
    kind,
    inThread: !where.isDM && !isNewPost,
    bareText: unmentioned.trim() === text ? undefined : unmentioned.trim(),
    isAutomatic: (kind === "mention" && !isMention) || undefined,
    isForOthers: isForOthers || undefined,
    isReplyToBot: quoted?.author.isMe || undefined,
    underBot: quoted?.author.isMe || undefined,
  };
}

/** `digest` and `index` tell this event from all others, and are the same when it is delivered again. */
function normalise(client: Client, admits: Admits, event: SdkEvent, digest: string, index: number): Normalised {
  if ("message" in event) return fromMessage(client, admits, event.message, index, event.isUpdate);
  const { sdk, platform } = client;
  const sentAt = Date.now();
  if ("deletion" in event) {
    const { messageId, threadId } = event.deletion;
    // It need not say whose message it was, and the bot's own are known under another form of their ids.
    const ids = new Set([platform.numberOf?.(messageId) ?? messageId, shownIdOf(platform, messageId)]);
    return [...ids].map((id) => ({
      ...withoutText(id, timePosition(sentAt, index), sentAt, { userId: "" }),
      ...locate(sdk, threadId),
      kind: "subscribed",
      isDeleted: true,
    }));
  }
  const userAction = (user: ChatSdkAuthor, number?: string) =>
    withoutText(
      `${digest}-${index}`,
      number ? `${number}.${sentAt}` : timePosition(sentAt, index),
      sentAt,
      toAuthor(user),
    );

  if ("command" in event) {
    const { command, text, user, channelId, raw } = event.command;
    if (!isPerson(user)) return undefined;
    const message = platform.commandsAreMessages
      ? fromMessage(client, admits, sdk.parseMessage(raw), index)
      : { ...userAction(user), ...locate(sdk, channelId, true) };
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
  const base = { ...userAction(user, number), ...locate(sdk, threadId) };
  if ("reaction" in event) {
    const { rawEmoji: emoji, added } = event.reaction;
    const reaction = { emoji, added, messageId: number ?? messageId };
    return admits.reactions ? { ...base, kind: "reaction", reaction } : undefined;
  }
  const button = readButton(event.action);
  if (!button) {
    const { actionId, value } = event.action;
    return { ...base, kind: "click", action: { actionId, value, messageId: number ?? messageId } };
  }
  const { click, isForChannel } = button;
  if (!isForChannel || base.threadId === base.channelId) return { ...base, kind: "click", click };
  // The card has started a thread of its own, but its conversation is the channel's.
  const channel = locate(sdk, sdk.channelIdFromThreadId(threadId), !platform.commandsAreMessages);
  return { ...base, ...channel, kind: "click", click };
}

/** The Chat SDK gives clicks, reactions and commands no id. A redelivery has the same body, so that names them. */
const digestOf = async (body: string) => (await digest(body)).slice(0, 16);

const isUnaddressedPost = (message: Message) =>
  isText(message) && (message.isAutomatic || (message.kind === "subscribed" && !message.inThread));

export function createReceiver(client: Client, admits: Admits) {
  return async ({ url, method, headers, body }: Webhook): Promise<Received<BridgePlace>> => {
    await client.ready();
    const request = new Request(url, { method, headers, body: ["GET", "HEAD"].includes(method) ? null : body });
    const { response, events } = await capture(client.sdk, client.platform, request);
    if ([400, 401, 403].includes(response.status)) {
      const reason = (await response.text()).slice(0, 200);
      throw new WebhookError(response.status === 400 ? 400 : 401, reason || "The adapter refused the webhook.");
    }
    if (!response.ok) return { response };
    const id = events.every((event) => "message" in event) ? "" : await digestOf(body);
    const read = () => events.flatMap((event, index) => normalise(client, admits, event, id, index) ?? []);
    const first = read();
    const mayBeAutomatic = first.length < events.length || first.some(isUnaddressedPost);
    const [message, ...more] = (mayBeAutomatic && (await admits.autoRespondSettings?.refresh().then(read))) || first;
    return { message, more, response };
  };
}
