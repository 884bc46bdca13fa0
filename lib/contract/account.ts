/** Who loses a way in: a person everywhere, a person in one workspace, or all of a workspace. */
export type Losing = { userId: string; workspaceId?: string } | { userId?: undefined; workspaceId: string };

export interface Installed {
  id: string;
  name?: string | undefined;
  isOrganisation?: boolean | undefined;
  /** Milliseconds since 1970. */
  installedAt?: number | undefined;
  /** What keeps it from working in full, with the fix. */
  problem?: string | undefined;
}

export interface Installations {
  list(): Promise<Installed[]>;
  /** A link that lets one workspace install the bot. */
  invite(ttlMs: number): Promise<string>;
  /** Takes the bot out of a workspace. False if it is not installed there. */
  remove(workspaceId: string): Promise<boolean>;
}

/** The bot's own account on the platform, which the operator looks after. */
export interface Account {
  /** Asks the platform about the credentials. Returns what is wrong with them, in words that are safe to show. */
  checkCredentials?(): Promise<string | undefined>;
  /** Only where workspaces install the bot themselves. */
  installations?: Installations;
  /** For a platform that signs people in itself: runs a change that may lock some out, and ends what they have open. */
  withdrawing?<T>(who: Losing, change: () => Promise<T>): Promise<T>;
}
