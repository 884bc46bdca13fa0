export interface NamedChannel {
  workspaceId: string;
  channelId: string;
  /** With no `#`. */
  name: string;
  /** Tells apart the channels of several workspaces. */
  workspaceName?: string | undefined;
}

/** What the console calls channels and people. No turn uses it. The operator does not always know the workspace. */
export interface Naming {
  /** For a thread that is a channel of its own, the channel that holds it. Nothing, for a DM or an unknown id. */
  channel(channelId: string, workspaceId?: string): Promise<NamedChannel | undefined>;
  /** Those in which the bot can be written to, without DMs. */
  channels(): Promise<NamedChannel[]>;
  person(userId: string, workspaceId?: string): Promise<string | undefined>;
}
