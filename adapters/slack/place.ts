import type { ChannelRef } from "../../lib/contract/directory.ts";

export interface SlackPlace {
  /** Whose token reaches it. */
  workspaceId: string;
  channel: string;
  threadTs?: string | undefined;
  botUser?: string | undefined;
  /** Whom a native stream in a channel is for. Missing where there can be none. */
  recipient?: { user: string; team: string } | undefined;
  /** The response URL of a slash command or a click. */
  secret?: string | undefined;
  /** The bot cannot post in the channel, so the answer goes through the response URL. */
  viaResponseUrl?: boolean;
  /** Nobody else has seen the question, so the answer is for the asker alone, in a conversation of their own. */
  isPrivate?: boolean;
  /** The request whose card the response URL belongs to. */
  clicked?: string | undefined;
  /** The thread belongs to another conversation. */
  isGuest?: boolean | undefined;
  /** `threadTs` may be a reply, whose thread has yet to be looked up. */
  needsRoot?: boolean | undefined;
}

export const isDirect = (channel: string) => channel.startsWith("D");

/** A command or a click says only what its channel is called. Slack names a group DM `mpdm-` and then its members. */
export const groupDMNamed = (name: string | undefined, { workspaceId, channelId }: ChannelRef) =>
  name?.startsWith("mpdm-") ? { workspaceId, channelId } : undefined;

/** Whether other turns may be writing there at the same time. */
export const isShared = ({ channel, threadTs, secret, isGuest }: SlackPlace): boolean =>
  Boolean(threadTs ? isGuest : secret || !isDirect(channel));

/** A plain DM is one conversation, side threads included. Everywhere else each thread is its own. */
export const threadIdOf = (channel: string, rootTs: string, agentView: boolean): string =>
  isDirect(channel) && !agentView ? channel : `${channel}:${rootTs}`;

export const privateThreadId = (channel: string, user: string) => `${channel}:private:${user}`;

export const reactionThreadId = (channel: string, ts: string) => `${channel}:reactions:${ts}`;

export const isReactionThread = (channel: string, threadId: string) =>
  threadId.startsWith(reactionThreadId(channel, ""));
