import type { AdapterFactory } from "../../lib/contract/adapter.ts";
import type { Call } from "./wire.ts";

/** From the notice that asks a person to send their message again. */
export const UNSTORED = "could not save your message";

/** One of the bot's messages, as people see it. */
export interface Seen {
  id: string;
  text: string;
  /** Still streaming. */
  isOpen: boolean;
  hasButtons: boolean;
  hadButtons: boolean;
  /** Where the platform puts it among the others. */
  order: number;
}

export interface Conversation {
  kind: "thread" | "dm" | "command" | "channel" | "event";
  acts: Act[];
}

/** What a person did. */
export interface Act {
  kind: "question" | "stop" | "click";
  conversation: Conversation;
  /** For a click, that of the question whose card it is on. */
  tag: string;
  /** The platform's id. */
  id?: string;
  isLong?: boolean;
  tool?: "refund" | "ship" | "build";
  approves?: boolean;
  /** A reply without a mention, which is the bot's to answer only in a thread that it follows. */
  isPlainReply?: boolean;
  writtenAt: number;
  acknowledgedAt?: number;
  /** The acknowledgement itself said that it was not stored. */
  isDeclined?: boolean;
  /** Of a question, in the order in which they were made. */
  changes?: Change[];
}

/** An edit or a deletion. Each version of a question holds a key of its own. */
export interface Change {
  kind: "edit" | "deletion";
  tag: string;
  /** It has reached Postgres, and did so before its question. */
  isStored?: boolean;
  isEarly?: boolean;
}

export const keyOf = (tag: string, version: number) => `key${tag.slice(1)}version${version}`;
export const KEY = /key\d+version\d+/g;
export const isDeleted = ({ changes = [] }: Act) => changes.some(({ kind }) => kind === "deletion");

/** The requests that announce an act, and when the platform tries them again. */
export interface Announcement {
  id: string;
  requests(retry: number): Promise<Request[]>;
  acknowledge?(response: Response): Promise<void>;
  retriesMs: number[];
  withinMs: number;
}

/** A platform, as the simulation uses it. */
export interface Stage {
  name: string;
  env: Record<string, string>;
  adapter(): AdapterFactory;
  kinds: Conversation["kind"][];
  pageChars: number;
  triggers?: object;
  prepare?(): Promise<void>;
  callOf?(path: string, init: RequestInit, request: () => Request): Call;
  onQuery?(name: string, parameters: unknown[], result: unknown): void;
  write(act: Act, text: string): Announcement;
  /** Without a text, deletes it. */
  change?(act: Act, text?: string): Announcement;
  /** Tells of each card with buttons, once. */
  onCard(listener: (text: string, click: (act: Act) => Announcement) => void): void;
  read(conversation: Conversation): Promise<Seen[]>;
  /** The bot's messages that nothing shows to be a turn's own. */
  unproven?(): string[];
  /** What became of the posts that others made with the bot's token. */
  judge?(): { problems: string[]; limits: string[] };
  /** What a write that came too late did to a message. */
  lateWrites: {
    why: string;
    conversation: Conversation;
    id: string;
    before: Seen | undefined;
    after: Seen | undefined;
  }[];
}
