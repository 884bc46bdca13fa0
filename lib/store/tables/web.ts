import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt, moment, threadline } from "./core.ts";

// A scope is `bot/adapter`. A workspace's key is `scope/workspace`, and a channel's key is `scope/workspace/channel`,
// which is also the id of its conversation.

const role = () => text("role", { enum: ["admin", "member"] }).notNull();
const counter = (name: string) => bigint(name, { mode: "number" }).notNull();

/** Those that people join by invite. An app that signs people in itself needs no rows here. */
export const webWorkspaces = threadline.table("web_workspaces", {
  key: text("key").primaryKey(),
  scope: text("scope").notNull(),
  id: text("id").notNull(),
  name: text("name").notNull(),
});

export const webMembers = threadline.table(
  "web_members",
  {
    workspaceKey: text("workspace_key").notNull(),
    userId: text("user_id").notNull(),
    name: text("name").notNull(),
    role: role(),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.userId, table.workspaceKey] }),
    index("web_members_of").on(table.workspaceKey),
  ],
);

/** Sign-ins and API keys. Like invites, they are stored only as hashes. */
export const webSessions = threadline.table(
  "web_sessions",
  {
    hash: text("hash").primaryKey(),
    scope: text("scope").notNull(),
    userId: text("user_id").notNull(),
    /** Null for an API key. */
    expiresAt: moment("expires_at"),
    /** Such as "Firefox on Linux". */
    device: text("device"),
    way: text("way", { enum: ["invite", "device", "operator", "provider"] }),
    /** Names the request that made it, so that one whose response was lost can be repeated. */
    attempt: text("attempt"),
    /** To the hour. */
    seenAt: moment("seen_at"),
  },
  (table) => [index("web_sessions_of").on(table.userId), index("web_sessions_by_attempt").on(table.attempt)],
);

export const webInvites = threadline.table("web_invites", {
  hash: text("hash").primaryKey(),
  workspaceKey: text("workspace_key").notNull(),
  role: role(),
  usesLeft: integer("uses_left").notNull(),
  /** Who made it. Null for the operator. */
  userId: text("user_id"),
  expiresAt: moment("expires_at").notNull(),
  /**
   * Any other way than `invite` signs a browser in as `userId`, once. Its uses go from 0 to -1, so that a release which
   * does not know this column admits nobody by it.
   */
  way: text("way", { enum: ["invite", "device", "operator"] })
    .notNull()
    .default("invite"),
});

/** People's accounts at the OpenID Connect provider. One stays when its member is removed, which keeps them out. */
export const webAccounts = threadline.table(
  "web_accounts",
  {
    workspaceKey: text("workspace_key").notNull(),
    /** A digest of the issuer and its id for the person. */
    subject: text("subject").notNull(),
    userId: text("user_id").notNull(),
    email: text("email"),
    /** As the provider last had it. Only a change there overrides a role that an admin has given. */
    role: role(),
    /** No session that they begin, by any link, lasts longer. */
    vouchedUntil: moment("vouched_until").notNull(),
  },
  (table) => [primaryKey({ columns: [table.subject, table.workspaceKey] }), index("web_accounts_of").on(table.userId)],
);

export const webChannels = threadline.table(
  "web_channels",
  {
    key: text("key").primaryKey(),
    workspaceKey: text("workspace_key").notNull(),
    id: text("id").notNull(),
    /** Empty for a private chat that nobody has named. */
    name: text("name").notNull(),
    type: text("type", { enum: ["general", "issue", "agent", "mini-apps"] }).notNull(),
    ref: text("ref"),
    /** Set for a private chat, which only this person can reach. */
    owner: text("owner"),
    /** Rises by one with each change to an entry. */
    revision: counter("revision").default(0),
    activeAt: moment("active_at").notNull().defaultNow(),
    createdAt: createdAt(),
  },
  (table) => [
    index("web_channels_shared").on(table.workspaceKey).where(sql`owner is null`),
    index("web_channels_own").on(table.workspaceKey, table.owner).where(sql`owner is not null`),
  ],
);

export const webPreferences = threadline.table(
  "web_preferences",
  {
    channelKey: text("channel_key").notNull(),
    userId: text("user_id").notNull(),
    draft: jsonb("draft"),
    notifyOnComplete: boolean("notify_on_complete").notNull().default(false),
    /** The channel's revision when they last looked at its end. */
    readRevision: bigint("read_revision", { mode: "number" }),
  },
  (table) => [primaryKey({ columns: [table.channelKey, table.userId] })],
);

export const webTodos = threadline.table(
  "web_todos",
  {
    channelKey: text("channel_key").notNull(),
    id: text("id").notNull(),
    text: text("text").notNull(),
    done: boolean("done").notNull().default(false),
    /** Who wrote it, or had the agent write it. */
    userId: text("user_id").notNull(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.channelKey, table.id] })],
);

/** What a channel shows: people's messages, replies and notices. */
export const webEntries = threadline.table(
  "web_entries",
  {
    channelKey: text("channel_key").notNull(),
    id: text("id").notNull(),
    position: counter("position"),
    revision: counter("revision"),
    /** Who wrote it, or the message that it answers. */
    userId: text("user_id").notNull(),
    /** Only that person may see it. */
    isPrivate: boolean("is_private").notNull().default(false),
    /** The id of the message or click whose turn wrote it last. */
    cause: text("cause"),
    reference: text("reference"),
    /** The writer's fence, and then its count of writes. One that is behind is refused. */
    fence: integer("fence").notNull().default(0),
    sequence: counter("sequence").default(0),
    /** Null once it is removed. */
    body: jsonb("body"),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.id, table.channelKey] }),
    index("web_entries_in_order").on(table.channelKey, table.position),
    index("web_entries_changed").on(table.channelKey, table.revision),
    index("web_entries_by_cause").on(table.channelKey, table.cause),
  ],
);

/** Uploads. Their bytes are in the file store, in parts. */
export const webFiles = threadline.table(
  "web_files",
  {
    id: text("id").primaryKey(),
    channelKey: text("channel_key").notNull(),
    userId: text("user_id").notNull(),
    name: text("name").notNull(),
    mimeType: text("mime_type").notNull(),
    size: counter("size"),
    /** The numbers of the parts that have arrived. */
    parts: integer("parts").array().notNull().default(sql`'{}'`),
    /** It is part of a message. Until then only its owner can reach it. */
    isSent: boolean("is_sent").notNull().default(false),
    createdAt: createdAt(),
  },
  (table) => [
    index("web_files_of_person").on(table.userId, table.createdAt),
    index("web_files_of").on(table.channelKey),
  ],
);
