import type { ChannelRef } from "./directory.ts";
import type { Json, Message, Place } from "./message.ts";
import type { Site } from "./routes.ts";

/** A conversation that the bot follows, and how far it has been stored. */
export interface Followed<P extends Place = Place> {
  workspaceId: string;
  channelId: string;
  threadId: string;
  isDM: boolean;
  /** The position and the place of its latest stored message. */
  position: string;
  place: P;
}

export type MessageRef = Pick<Message, "channelId" | "id">;

/** What an adapter is given while it holds its platform's socket. Only one instance does so at a time. */
export interface Listening<P extends Place = Place> {
  /** Aborts when this instance must let go, leaving the session fit to be resumed by another. */
  signal: AbortSignal;
  /** What the last listener saved. It is kept in Redis, and so may be missing at any time. */
  saved: Json | undefined;
  /** Each call is a Redis command, which some plans count. */
  save(state: Json): Promise<void>;
  /** Resolves once the message is stored or needs no storing. After a rejection it must be delivered again. */
  deliver(message: Message<P>, mayRepeat: boolean): Promise<void>;
  /** Stores a message as a webhook's would be, for a platform that waits for an answer and retries by itself. */
  accept: Site["accept"];
  /** The most recently active first. It reads Postgres, so it is for catching up after a gap only. */
  followed(limit: number): Promise<Followed<P>[]>;
  /** What is stored of a channel, for a platform that reports its deletion but not that of its messages. */
  messagesIn(channel: ChannelRef): Promise<MessageRef[]>;
  /** Tells the operator what is wrong, in the log and in `/api/health`. Without a problem, it clears the last one. */
  report(problem?: string): void;
}

export interface Socket<P extends Place = Place> {
  /** Holds a socket for what the platform sends no other way. Resolves only after the signal aborts. */
  listen(listening: Listening<P>): Promise<void>;
}

/** Each report is a line in the log and a Redis command. The first always passes, to replace an earlier listener's. */
export function onlyChanges(report: Listening["report"]): Listening["report"] {
  let last: string | undefined | null = null;
  return (problem) => {
    if (problem !== last) report(problem);
    last = problem;
  };
}
