import type { Attachment } from "./attachment.ts";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export type MessageKind = "mention" | "dm" | "subscribed";

/**
 * Where a reply goes. Only the adapter that made it reads it. It is stored as JSON, and `secret`
 * (a short-lived reply token) is erased when the turn ends, unless a job needs it. One that `isMakeshift` is not where `open` would lead again,
 * so it is stored before anything is written there. One that `isPrivate` is in a channel, but only its sender sees what is
 * written there. Its conversation must be that person's own, and is kept from others as a DM is.
 */
export type Place = { secret?: string; isMakeshift?: boolean; isPrivate?: boolean };

export interface Author {
  userId: string;
  name?: string | undefined;
  isBot?: boolean | undefined;
  /** Written by this bot. */
  isMe?: boolean | undefined;
  /** Role ids, where the platform's events carry them. */
  roles?: string[] | undefined;
  /** Belongs to another organisation, and writes in a channel that is shared with it. */
  isExternal?: boolean | undefined;
  /** May manage the server. Known for clicks and private commands only. */
  isManager?: boolean | undefined;
  /** An IANA name, once it is known. */
  timeZone?: string | undefined;
}

/** A message that was forwarded without its author. */
export interface Forwarded {
  channelId: string;
  messageId: string;
  /** Those of its files, which the forwarding message carries as attachments. */
  fileIds: (string | undefined)[];
}

/** What someone brings to the bot is whole up to the length of the longest platform message. */
export const MAX_QUOTE_CHARS = 40_000;

/** Words that a message carries but its author did not write. */
export interface Quote {
  kind: "reply" | "forward" | "embed";
  author?: string | undefined;
  text: string;
  /** Whose words they are, for the access policy. It is not stored. */
  source?: Author | Forwarded | undefined;
  /** The message that it copies, whose edits and deletion it follows. */
  original?: Original | undefined;
}

export interface Original {
  id: string;
  /** Left out: those of the quoting message. */
  workspaceId?: string | undefined;
  channelId?: string | undefined;
  /** Those of its files that the quoting message carries as attachments. */
  fileIds?: (string | undefined)[] | undefined;
}

/** Anything written on a platform, whether or not it addresses the bot. */
export interface Written {
  /** Unique within its channel. */
  id: string;
  /** A decimal number that sorts messages in the platform's order. */
  position: string;
  /** Milliseconds since the epoch. */
  sentAt: number;
  author: Author;
  text: string;
  attachments: Attachment[];
  quotes: Quote[];
}

/** What the caller of an API gave along with a message. */
export interface Given {
  /** Keys in `agents` and `models`. */
  agent?: string | undefined;
  model?: string | undefined;
  /** Ids that reach `requestContext` and the prompt. */
  ids?: Record<string, string | undefined> | undefined;
  /** What was said before, oldest first. */
  earlier?: Written[] | undefined;
}

/** A press on a button of a panel. It comes from outside, so the request may not exist. */
export interface Click {
  requestId: string;
  choice: string;
  /** Typed in place of a choice. */
  answer?: string | undefined;
}

/** A press on a button, or a pick from a select, of a card that the bot's own code posted. */
export interface Action {
  /** The `id` of the button or the select. */
  actionId: string;
  /** The `value` of the button, or of the option that was picked. */
  value?: string | undefined;
  /** The message that shows the card. */
  messageId: string;
}

export interface Reaction {
  /** A name without colons, or the character itself, as the platform gives it. */
  emoji: string;
  added: boolean;
  messageId: string;
}

/** What every kind of message has. A click, a reaction and an expiry have no text, and a position of their own. */
interface Envelope<P extends Place> extends Written {
  workspaceId: string;
  channelId: string;
  /** Names the conversation within its workspace. */
  threadId: string;
  isDM: boolean;
  /** Its thread holds earlier messages. */
  inThread: boolean;
  place: P;
  /** Its `position` comes from this instance's clock, so the store puts it behind the messages that came before it. */
  isTimedHere?: boolean | undefined;
}

/** What a person wrote to the bot, or in a thread that it may be following. */
interface TextFields {
  kind: MessageKind;
  /** `text` without the mentions of the bot, trimmed. Left out where it is the same. */
  bareText?: string | undefined;
  /** It opens with a mention of someone else, or replies to someone else's message, and does not mention the bot. */
  isForOthers?: boolean | undefined;
  /** It is a reply to one of the bot's messages, by the platform's own means. */
  isReplyToBot?: boolean | undefined;
  /** It counts as a mention only because its channel is answered automatically. */
  isAutomatic?: boolean | undefined;
  /** Its thread hangs under one of the bot's own messages, so it is followed without a mention. */
  underBot?: boolean | undefined;
  /**
   * It is the new state of an earlier message, and `sentAt` is the time of the edit. It starts a turn only if it is
   * now a `mention` and was none before. Any other edit outside a DM is `subscribed`, in a thread or not.
   */
  isEdit?: boolean | undefined;
  /** The message with this id was deleted. It arrives as `subscribed`, and only its ids mean anything. */
  isDeleted?: boolean | undefined;
  /** It stands for a press of the platform's stop button, and its text is "stop". */
  isStopButton?: boolean | undefined;
  given?: Given | undefined;
  /** What its author has open beside this chat: a channel, and perhaps a message there. */
  viewing?: { channelId: string; link?: string | undefined } | undefined;
  /** Nobody wrote it now: a schedule, a trigger, the operator or an alert put it here. With `post`, that is shown and no agent runs. */
  proactive?: Unasked | undefined;
}

interface Unasked {
  scheduleId?: string | undefined;
  post?: string | undefined;
  /** Its words go on to a thread under its `post`, where an agent answers them. */
  opensThread?: boolean | undefined;
  /** That of the post above its thread. */
  title?: string | undefined;
}

interface ClickFields {
  kind: "click";
  click: Click;
}

interface ActionFields {
  kind: "click";
  action: Action;
}

interface ReactionFields {
  kind: "reaction";
  reaction: Reaction;
}

/** The bot's own note to itself, which no handler sees: a request's time is up, its job has ended, or an answer is to be sent again. */
interface ExpiryFields {
  kind: "expiry";
  click?: Pick<Click, "requestId"> | undefined;
  proactive?: TextFields["proactive"];
}

type Field = keyof TextFields | keyof ClickFields | keyof ActionFields | keyof ReactionFields;

/** Another kind's fields cannot be set, and read as `undefined`. */
type Kind<Fields, P extends Place> = Envelope<P> & Fields & { [Other in Exclude<Field, keyof Fields>]?: undefined };

export type TextMessage<P extends Place = Place> = Kind<TextFields, P>;
export type ClickMessage<P extends Place = Place> = Kind<ClickFields, P>;
export type ActionMessage<P extends Place = Place> = Kind<ActionFields, P>;
export type ReactionMessage<P extends Place = Place> = Kind<ReactionFields, P>;
export type ExpiryMessage<P extends Place = Place> = Kind<ExpiryFields, P>;

/** Whatever waits its turn in a conversation. */
export type Message<P extends Place = Place> =
  TextMessage<P> | ClickMessage<P> | ActionMessage<P> | ReactionMessage<P> | ExpiryMessage<P>;

/** Whether it is from a DM, or from a private exchange in a channel. */
export const isOneToOne = ({ isDM, place }: { isDM: boolean; place?: Place }): boolean =>
  isDM || Boolean(place?.isPrivate);

/** Whether it is plainly meant for the bot, unlike what the bot overhears in a channel or a thread. */
export const isAddressed = ({ kind, isAutomatic, isReplyToBot }: Message): boolean =>
  Boolean(isReplyToBot) || (kind !== "subscribed" && !isAutomatic);

/** What a click, a reaction or a deletion has in place of words. */
export function withoutText(id: string, position: string, sentAt: number, author: Author): Written {
  return { id, position, sentAt, author, text: "", attachments: [], quotes: [] };
}

export const isText = <M extends Message>(message: M): message is M & TextMessage<M["place"]> =>
  message.kind === "mention" || message.kind === "dm" || message.kind === "subscribed";
