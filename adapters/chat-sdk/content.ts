import type { Author as ChatSdkAuthor, Message as ChatSdkMessage } from "chat";
import type { Attachment } from "../../lib/contract/attachment.ts";
import type { Author, Written } from "../../lib/contract/message.ts";
import type { Platform } from "./platforms.ts";

export const toAuthor = ({ userId, fullName, userName, isBot, isMe }: ChatSdkAuthor): Author => ({
  userId,
  name: fullName || userName,
  isBot: isBot === true || undefined,
  isMe: isMe || undefined,
});

/** Clocks may be as coarse as a second, so the order within one webhook breaks ties. */
export const timePosition = (sentAt: number, index: number): string => `${sentAt}.${String(index).padStart(3, "0")}`;

/** In a Telegram topic, every message replies to the empty one that opened it. */
export const repliedTo = ({ replyTo }: ChatSdkMessage): ChatSdkMessage | undefined =>
  replyTo?.text || replyTo?.attachments.length ? replyTo : undefined;

const attachmentsOf = (message: ChatSdkMessage): Attachment[] =>
  message.attachments.map(({ name, type, mimeType, size, url, fetchMetadata }) => ({
    // All that the adapter needs to fetch the file from another process.
    id: fetchMetadata && JSON.stringify(fetchMetadata),
    isVoice: (type === "audio" && !name) || undefined,
    name: name ?? type,
    mimeType,
    size,
    url,
  }));

export function toWritten(platform: Platform, message: ChatSdkMessage, index = 0): Written {
  const sentAt = message.metadata.dateSent.getTime() || Date.now();
  const number = platform.numberOf?.(message.id);
  const quoted = repliedTo(message);
  const source = quoted && toAuthor(quoted.author);
  // The access policy withholds a quoted file by its id.
  const quotedFiles = (quoted ? attachmentsOf(quoted) : []).map((file) => ({
    ...file,
    id: file.id ?? JSON.stringify({ url: file.url }),
  }));
  const fileIds = quotedFiles.map(({ id }) => id);
  const original = quoted && {
    id: platform.numberOf?.(quoted.id) ?? quoted.id,
    ...(fileIds.length > 0 && { fileIds }),
  };
  return {
    id: number ?? message.id,
    position: number ?? timePosition(sentAt, index),
    sentAt,
    author: toAuthor(message.author),
    text: message.text,
    attachments: [...attachmentsOf(message), ...quotedFiles],
    quotes: quoted ? [{ kind: "reply", author: source?.name, text: quoted.text, source, original }] : [],
  };
}

/** The core takes a numeric id for a position, so an id that is none gets a mark in front. */
export const shownIdOf = (platform: Platform, messageId: string): string =>
  platform.numberOf?.(messageId) ?? `#${messageId}`;

export const messageIdOf = (shownId: string): string => shownId.replace(/^#/, "");
