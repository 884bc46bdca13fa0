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
}

export interface ReadPage {
  /** Oldest first. */
  messages: (Written & { replyCount?: number | undefined; link?: string | undefined })[];
  /** A thread is read from its start onwards, and a channel from its end backwards. */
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
}

/** Reads what was written on the platform. */
export interface History<P extends Place = Place> {
  earlier?(message: Message<P>, limit: number): Promise<EarlierMessages>;
  /** What people wrote in the message's thread after it. */
  later?(message: Message<P>): Promise<Message<P>[]>;
  /** The question's thread or channel, or what a message link points at. Nothing, for a link to anywhere else. */
  locate?(question: Message<P>, what: "thread" | "channel" | { link: string }): Promise<Readable | undefined>;
  /** The caller has checked the audience. The cursor comes from a model, and must never lead outside `target`. */
  read?(question: Message<P>, target: Readable, cursor: string | undefined): Promise<ReadPage>;
  /** Reads the message that a link points at. Nothing, for a link to anywhere but this platform. */
  inspect?(link: string): Promise<Inspection> | undefined;
  /** The position of a message that is written at this time. Left out: the milliseconds themselves. */
  positionAt?(ms: number): string;
}
