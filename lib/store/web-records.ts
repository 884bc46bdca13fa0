import type { Json } from "../contract/message.ts";

/** How one JSON value becomes another. */
export type Patch = { set: Json } | { add: string } | { fields: Record<string, Patch> } | { items: Item[] };

/** Old items from `from` to `to`, both included, or one that is made from the old item at `from`. */
export type Item = { from: number; to: number } | ({ from: number } & Patch);

export type Role = "admin" | "member";

export interface Membership {
  id: string;
  name: string;
  role: Role;
  userName: string;
}

export interface ReachedChannel {
  key: string;
  id: string;
  name: string;
  type: "general" | "issue" | "agent" | "mini-apps";
  ref: string | null;
  isPrivate: boolean;
  isEmpty: boolean;
}

export interface Access {
  userId: string;
  workspaces: Membership[];
  workspace: Membership | null;
  channel: ReachedChannel | null;
}

/** The hash of a session's token, or what the app vouches for. */
export type Credentials = { hash: string } | { userId: string; workspaces: Membership[] };

export interface Wanted {
  /** Left out: the caller's first. */
  workspaceId?: string | undefined;
  channelId?: string | undefined;
  /** The caller's name for a conversation of their own, used where there is no such channel. */
  ownName?: string | undefined;
  /** That conversation is made if it is new. */
  opens?: boolean | undefined;
}

/** A session that is about to begin, and the one that the browser has, if any. */
export interface NewSession {
  hash: string;
  oldHash?: string | undefined;
  device: string;
  /** For someone who turns out to be new. */
  userId: string;
}

export interface Joining extends NewSession {
  invite: string;
  name?: string | undefined;
  /** Otherwise a name that is taken gets a number. */
  refusesNamesake?: boolean | undefined;
  attempt?: string | undefined;
  days: number;
  /** How long the provider's word lasts. Left out where there is no provider. */
  providerHours?: number | undefined;
}

/** With `isKept`, the browser goes on with its old session. */
export type Joined = { workspaceId: string; isKept: boolean } | "no_link" | "no_name" | "name_taken";

export interface Vouched extends NewSession {
  workspaceId: string;
  subject: string;
  name: string;
  email?: string | undefined;
  role: Role;
  hours: number;
}

/** Someone who was `removed` gets a session too. It reaches nothing, but an invite knows them by it. */
export type SignedIn = "signed_in" | "removed" | "taken";

export type RoleChange = { workspaceKey: string; userId: string; role: Role };

/** As much of an entry as SQL reads. */
export interface EntryBody {
  kind: string;
  text?: string;
  files?: { id: string; name?: string }[];
  author?: { name: string };
  agent?: string;
  isPrivate?: boolean | undefined;
}

/** What the store adds to an entry's body. */
export interface EntryStamp {
  id: string;
  position: number;
  revision: number;
  at: number;
}

/** The fence of a removal that no later write undoes. */
export const FOR_GOOD = 2 ** 31 - 1;

export interface EntryWrite {
  channelKey: string;
  id: string;
  userId: string;
  cause?: string | undefined;
  reference?: string | undefined;
  fence?: number;
  sequence?: number;
  /** Left out, the entry is removed. */
  body?: EntryBody | undefined;
}

export type EntryPatch = Omit<EntryWrite, "body"> & { base: number; patch: Patch };

export interface Viewer {
  channelKey: string;
  userId: string;
  /** Their session, which must still give them the workspace. */
  hash?: string | undefined;
  /** The role that the session must still have there. */
  role?: Role | undefined;
}

export type Selection = { limit: number; withDraft?: true } & (
  | { causes: string[] }
  | { revision: number }
  | { before?: number | undefined; after?: number | undefined }
);

export interface Channel extends Pick<ReachedChannel, "id" | "name" | "type"> {
  ref?: string;
  isPrivate?: true;
  pinnedAgent?: string;
  notifyOnComplete: boolean;
}

export interface ListedChannel extends Channel {
  isUnread: boolean;
  needsDecision: boolean;
}

export interface Search {
  words: string[];
  /** The `micros` of the last entry that the caller has. */
  before?: number | undefined;
  /** The keys of channels. */
  leftOut: string[];
  limit: number;
}

export interface FoundEntry extends Pick<EntryStamp, "id" | "position"> {
  channelKey: string;
  channel: Channel | null;
  /** When it was written, in microseconds since 1970. */
  micros: number;
  author: string | null;
  agent: string | null;
  excerpt: string;
}

export type Todo = { id: string; text: string; done: boolean };

export interface ChannelView<Entry, Draft = { text: string }> {
  revision: number;
  channel: Channel;
  entries: Entry[];
  hasMore: boolean;
  /** Where causes were asked about: the turn of one was refused. */
  isRefused: boolean | null;
  draft: Draft | null;
  /** The viewer's own, by reference. They come with the draft. */
  ratings: Record<string, "good" | "bad"> | null;
  todos: Todo[];
  /** The ids of the messages whose turns have not ended. */
  waiting: string[];
}
