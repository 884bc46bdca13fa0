import type { Author, Forwarded } from "./message.ts";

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
}

/** What the access policy asks an adapter whose events leave it out. Each rejects rather than guess. */
export interface AccessLookups {
  /** The channel that holds a thread, where a thread is a channel of its own. */
  parentChannel?(channelId: string, inThread: boolean): Promise<string | undefined>;
  /** The `workspaceId` of DMs, where they belong to no workspace. */
  noWorkspace?: string;
  /** The workspaces that a person shares with the bot, and their roles in each. */
  memberships?(userId: string, search: MembershipSearch): Promise<Membership[]>;
  /** For an author whose message does not say whether they are external. */
  originOf?(userId: string, workspaceId: string): Promise<Pick<Author, "isBot" | "isExternal">>;
  /** Nothing, where the bot may not read the original. */
  authorOf?(message: Forwarded): Promise<Author | undefined>;
}
