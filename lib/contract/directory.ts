import type { Author, Forwarded, Message, Place } from "./message.ts";

/** The `workspaceId` of what belongs to no workspace, as Discord's DMs and group DMs do. All of it is private. */
export const NO_WORKSPACE = "@me";

export type ChannelRef = Pick<Message, "workspaceId" | "channelId">;

/** A channel or a thread, by the platform's own ids. The workspace may be left out where there can be only one. */
export interface Target {
  workspaceId?: string | undefined;
  channelId: string;
  /** May also be the `threadId` of one of the adapter's own messages. */
  threadId?: string | undefined;
  /** The person for whom an answer is streamed there, where a native stream needs one. */
  userId?: string | undefined;
}

export type Address<P extends Place = Place> = Pick<
  Message<P>,
  "workspaceId" | "channelId" | "threadId" | "isDM" | "inThread" | "place"
>;

/** Someone, in some place. Without a channel, the question is whether they may use the workspace at all. */
export interface Visit {
  workspaceId: string;
  channelId?: string | undefined;
  isDM: boolean;
  inThread?: boolean | undefined;
  author: Author;
}

export interface Membership {
  workspaceId: string;
  roles: string[];
}

export interface MembershipSearch {
  /** Left out: all of the bot's workspaces. */
  among?: string[] | undefined;
  /** Is looked at first, as not all may be. */
  likely?: string | undefined;
  /** Those that the person had, for an adapter that has no way to look theirs up. */
  earlierRoles?: string[] | undefined;
}

export interface Channel {
  id: string;
  name: string;
  /** Every full member of the workspace may read it. */
  isPublic: boolean;
}

/** What any member of a workspace can see of another. */
export interface Person {
  userId: string;
  name: string | undefined;
  fullName?: string | undefined;
  handle?: string | undefined;
  title?: string | undefined;
  status?: string | undefined;
  timeZone?: string | undefined;
  /** By name. */
  roles?: string[] | undefined;
  isBot?: boolean | undefined;
  isGuest?: boolean | undefined;
}

/** Looks up what events do not say about people and channels. Access rests on it, so each rejects rather than guess. */
export interface Directory<P extends Place = Place> {
  userName?(userId: string, workspaceId: string): Promise<string | undefined>;
  /** A person's IANA time zone. */
  timeZone?(userId: string, workspaceId: string): Promise<string | undefined>;
  /** Whether a person is in any of these groups, where events carry no roles. Other ids may be among them. */
  isInGroup?(author: Author, ids: string[], workspaceId: string): Promise<boolean>;
  /** The workspaces that a person shares with the bot, and their roles in each. */
  memberships?(userId: string, search: MembershipSearch): Promise<Membership[]>;
  /** The `workspaceId` of DMs, where they belong to no workspace and so go by a person's `memberships`. */
  noWorkspace?: string;
  /** For an author whose message does not say whether they are external. */
  originOf?(userId: string, workspaceId: string): Promise<Pick<Author, "isBot" | "isExternal">>;
  /** Nothing, where the bot may not read the original. */
  authorOf?(message: Forwarded): Promise<Author | undefined>;
  /** The channel that holds a thread, where a thread is a channel of its own. */
  parentChannel?(channelId: string, inThread: boolean): Promise<string | undefined>;
  /** Its author is no guest, and its channel is not shared with another organisation. Left out: false. */
  isInternal?(question: Message<P>): Promise<boolean>;
  /** The channels of the question's workspace that the bot is in, as they are now. It must not come from a cache. */
  channels?(question: Message<P>): Promise<Channel[]>;
  /** The people of the question's workspace with this id, or whose names begin like this. */
  people?(question: Message<P>, wanted: string, limit: number): Promise<Person[]>;
  /** Whether a channel is a DM or a group DM. It decides only what the operator sees. Left out: false. */
  isPrivate?(channel: ChannelRef): Promise<boolean>;
  /** Where a post goes that nobody asked for. It throws a `PlatformError` if the bot cannot write there. */
  address?(target: Target): Promise<Address<P>>;
}
