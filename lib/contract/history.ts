import type { Message, Place, Written } from "./message.ts";

export interface EarlierMessages {
  /** The thread's first message and then its latest ones, oldest first. */
  messages: Written[];
  /** Messages after the first one were left out. */
  hasGap: boolean;
  mentionsBot?: boolean;
}

/** Something to read on the platform, in the question's workspace. */
export interface Readable {
  /** The channel whose members may read it. That of a public thread is its parent's. */
  audienceChannelId: string;
  channelId: string;
  /** Left out for a channel's own messages. */
  threadId?: string | undefined;
  /** The message that a link points at. The first page holds it. */
  messageId?: string | undefined;
  /** The range that is wanted, in milliseconds since the epoch. What a page has beyond it is left out later. */
  since?: number | undefined;
  until?: number | undefined;
}

export interface Listed extends Written {
  /** The `threadId` of a message that is written to the bot where this one is. */
  conversation?: string | undefined;
  /** In a channel's page: the thread that it begins, as a `Readable` names it, and a link to that. */
  threadId?: string | undefined;
  link?: string | undefined;
}

/** The question's thread or channel, what a link points at, or a channel by its id. */
export type Wanted = "thread" | "channel" | { link: string } | { channelId: string };

export interface ReadPage {
  /** Oldest first. A channel's pages also have the older messages whose threads were written in since `since`. */
  messages: Listed[];
  /** A thread is read from its start onwards, and a channel from its end backwards. There, any message's id is a cursor. */
  cursor?: string | undefined;
}

/** A message on the platform, as the operator asks about it. */
export interface Inspection {
  /** Empty if neither the link nor the platform says. */
  workspaceId: string;
  channelId: string;
  messageId: string;
  /** What its webhook or socket event gives, if it gives anything. */
  message?: Message | undefined;
  /** Otherwise why it gives nothing, or why it could not be read: a sentence for the operator, with the fix if any. */
  why?: string | undefined;
  /** The platform could not be asked, so `why` says nothing about the message itself. */
  isUnread?: boolean;
}

/** Reads what was written on the platform. */
export interface History<P extends Place = Place> {
  earlier?(message: Message<P>, limit: number): Promise<EarlierMessages>;
  /** What people wrote in the message's thread after it. */
  later?(message: Message<P>): Promise<Message<P>[]>;
  /** Nothing, for a link to anywhere but this platform. */
  locate?(question: Message<P>, what: Wanted): Promise<Readable | undefined>;
  /** The caller has checked the audience. The cursor comes from a model, and must never lead outside `target`. */
  read?(question: Message<P>, target: Readable, cursor: string | undefined): Promise<ReadPage>;
  /** Reads the message that a link points at. Nothing, for a link to anywhere but this platform. */
  inspect?(link: string): Promise<Inspection> | undefined;
  /** The position of a message that is written at this time. Left out: the milliseconds themselves. */
  positionAt?(ms: number): string;
}
