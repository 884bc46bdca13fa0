import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  jsonb,
  numeric,
  pgSchema,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import { TURN_STATUSES } from "../timeline.ts";

export const threadline = pgSchema("threadline");

export const moment = (name: string) => timestamp(name, { withTimezone: true });
export const createdAt = () => moment("created_at").notNull().defaultNow();

/** What runs one turn at a time: a conversation, or with `lockScope: "channel"` all those of a channel. */
export const lanes = threadline.table(
  "lanes",
  {
    id: text("id").primaryKey(),
    bot: text("bot").notNull(),
    /** Rises with every change of owner. A write that carries a lower one is refused. */
    fence: integer("fence").notNull().default(0),
    /** Lets a caller whose response was lost ask for its claim again. */
    owner: text("owner"),
    turnId: bigint("turn_id", { mode: "number" }),
    /** The owner's last sign of life. Null when the turn was released on purpose. */
    stampedAt: moment("stamped_at"),
    wakeAt: moment("wake_at"),
    /** Whose message it is at work on, or waits with. People take turns when there is a backlog. */
    userId: text("user_id"),
    /** Turns that are put off, and have let a click pass. The oldest comes first. */
    passedTurns: bigint("passed_turns", { mode: "number" }).array(),
  },
  (table) => [index("lanes_due").on(table.bot, table.wakeAt).where(sql`wake_at is not null`)],
);

/** Whose database this is, so that a preview never touches production's. */
export const deployments = threadline.table("deployments", {
  name: text("name").primaryKey(),
  address: text("address").notNull(),
});

export const conversations = threadline.table("conversations", {
  id: text("id").primaryKey(),
  laneId: text("lane_id").notNull(),
  bot: text("bot").notNull(),
  adapter: text("adapter").notNull(),
  workspaceId: text("workspace_id").notNull(),
  channelId: text("channel_id").notNull(),
  /** The channel that holds it, where it began in a thread that is a channel of its own. */
  parentId: text("parent_id"),
  /** Who may read it: its bot, adapter, workspace and channel. */
  audience: text("audience").notNull(),
  isDM: boolean("is_dm").notNull(),
  subscribed: boolean("subscribed").notNull().default(false),
  /** The position of the mention that made the bot follow it. A replayed reply from before that is ignored. */
  followedFrom: numeric("followed_from"),
  muted: boolean("muted").notNull().default(false),
  isHandedOff: boolean("is_handed_off").notNull().default(false),
  /** How often in a row the agent has had nothing to say. */
  silences: integer("silences").notNull().default(0),
  pinnedAgent: text("pinned_agent"),
  /** Prompts leave out the turns up to this one. */
  forgottenUpTo: bigint("forgotten_up_to", { mode: "number" }),
  speaker: text("speaker"),
  isCrowded: boolean("is_crowded").notNull().default(false),
  botTurns: integer("bot_turns").notNull().default(0),
  /** Null, as is `resourceId`, until the configured resolvers have run. */
  memoryThreadId: text("memory_thread_id").unique(),
  resourceId: text("resource_id"),
  /** A resolver picked `resourceId`, so it owns the facts in place of each speaker. */
  hasOwner: boolean("has_owner").notNull().default(false),
  summary: text("summary"),
  /** The last turn that the summary covers. */
  summaryUpTo: bigint("summary_up_to", { mode: "number" }),
  /** Rises whenever the summary or what it is made from changes, which voids one that is being written. */
  summaryVersion: integer("summary_version").notNull().default(0),
  /** The position of the bot's latest message. Recovery looks for unrecorded ones after it. */
  shownUpTo: numeric("shown_up_to"),
  createdAt: createdAt(),
});

export const turns = threadline.table(
  "turns",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    /** Shown to people when a turn fails, and part of each of its log lines. */
    reference: text("reference").notNull().default(sql`left(replace(gen_random_uuid()::text, '-', ''), 12)`),
    conversationId: text("conversation_id").notNull(),
    status: text("status", { enum: TURN_STATUSES }).notNull().default("running"),
    /** Claims since the last progress. */
    attempts: integer("attempts").notNull().default(1),
    checkpoint: jsonb("checkpoint"),
    /** Set while it is put off for want of a model, a budget or room. Clicks may pass it then. */
    resumeAt: moment("resume_at"),
    isStopped: boolean("is_stopped").notNull().default(false),
    /** Its message was deleted, so nothing more of its run is stored. */
    isForgotten: boolean("is_forgotten").notNull().default(false),
    /** The parts of the reply, but for its closing text. */
    trace: jsonb("trace"),
    /** The `Recipe` of its prompt, if it began a run. */
    prompt: jsonb("prompt"),
    shownIds: jsonb("shown_ids"),
    /** Why it was refused, skipped or failed. */
    reason: text("reason"),
    /** Its attempts, model calls, tool calls and deliveries. */
    events: jsonb("events"),
    inputTokens: integer("input_tokens").notNull().default(0),
    outputTokens: integer("output_tokens").notNull().default(0),
    /** How many of the input tokens the provider read from its cache. */
    cachedTokens: integer("cached_tokens").notNull().default(0),
    /** Null when a model's price is not known. */
    costUsd: doublePrecision("cost_usd"),
    /** From its start until words were visible. */
    firstTextMs: integer("first_text_ms"),
    /** The reference of the turn that began its run, if it went on with one that had waited. */
    continues: text("continues"),
    /** The names of the tools with side effects that its run had begun. */
    sideEffects: jsonb("side_effects"),
    /** For one that left its question unanswered: the turn that made up for that, or `operator` if they dismissed it. */
    dealtWithBy: text("dealt_with_by"),
    /** The edits and deletions that arrived while it ran, by message id. */
    amendments: jsonb("amendments"),
    createdAt: createdAt(),
    finishedAt: moment("finished_at"),
  },
  (table) => [
    index("turns_of_conversation").on(table.conversationId, table.id),
    index("turns_by_reference").on(table.reference),
    // Bot, adapter and status.
    index("turns_by_status").on(
      sql`split_part(conversation_id, '/', 1)`,
      sql`split_part(conversation_id, '/', 2)`,
      table.status,
      table.id,
    ),
    index("turns_by_shown_id").using("gin", table.shownIds),
  ],
);

/** The items of the long lists in a running turn's checkpoint. */
export const checkpointParts = threadline.table(
  "checkpoint_parts",
  {
    turnId: bigint("turn_id", { mode: "number" }).notNull(),
    path: text("path").notNull(),
    value: jsonb("value").notNull(),
  },
  (table) => [primaryKey({ columns: [table.turnId, table.path] })],
);

export const messages = threadline.table(
  "messages",
  {
    /** Bot, adapter, workspace, channel and message id. Being unique, it is the last word on duplicates. */
    key: text("key").primaryKey(),
    conversationId: text("conversation_id").notNull(),
    laneId: text("lane_id").notNull(),
    /** That of its conversation. */
    audience: text("audience").notNull(),
    /** Null while the message waits. History is ordered by turn, then by position. */
    turnId: bigint("turn_id", { mode: "number" }),
    position: numeric("position").notNull(),
    role: text("role", { enum: ["user", "assistant", "context"] }).notNull(),
    author: jsonb("author"),
    text: text("text").notNull(),
    /** The rest of the normalised message. */
    details: jsonb("details").notNull().default({}),
    place: jsonb("place"),
    /** It gets a turn to itself, because a custom handler will see it. */
    alone: boolean("alone").notNull().default(false),
    /** It made the bot follow its thread. */
    opens: boolean("opens").notNull().default(false),
    /** It is not claimed before then. */
    notBefore: moment("not_before"),
    /** Kept out of prompts: a handler withheld it, or the model refused it. */
    hidden: boolean("hidden").notNull().default(false),
    createdAt: createdAt(),
  },
  (table) => [
    index("messages_waiting").on(table.laneId, table.position).where(sql`turn_id is null`),
    index("messages_history").on(table.conversationId, table.turnId, table.position).where(sql`turn_id is not null`),
    index("messages_with_files")
      .on(table.conversationId, table.turnId, table.position)
      .where(sql`details @? '$.attachments[*].name'`),
    index("messages_redone").on(sql`(details->'redo'->>'of')`).where(sql`details ? 'redo'`),
    index("messages_as_context").on(sql`(details->>'id')`).where(sql`role = 'context'`),
    index("messages_quoting")
      .using("gin", sql`jsonb_path_query_array(details, '$.quotes[*].original.id')`)
      .where(sql`details @? '$.quotes[*].original.id'`),
  ],
);

/** Events that may have overtaken a message: its deletion, its latest edit, or replies to it. */
export const earlyEvents = threadline.table("early_events", {
  /** That of the message, or for replies of their conversation. */
  key: text("key").primaryKey(),
  /** Of an edit to chatter, only its time. */
  message: jsonb("message"),
  createdAt: createdAt(),
});

export const vault = threadline.table(
  "vault",
  {
    bot: text("bot").notNull(),
    name: text("name").notNull(),
    value: text("value").notNull(),
    expiresAt: moment("expires_at"),
  },
  (table) => [primaryKey({ columns: [table.bot, table.name] })],
);

/** What operators did through the admin routes. */
export const adminActions = threadline.table(
  "admin_actions",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    bot: text("bot").notNull(),
    method: text("method").notNull(),
    path: text("path").notNull(),
    /** The response's HTTP status. */
    status: integer("status").notNull(),
    createdAt: createdAt(),
  },
  (table) => [index("admin_actions_of_bot").on(table.bot, table.createdAt)],
);

/** The rate limits of providers and platforms that an instance has met. Each claim brings those that still hold. */
export const rateLimits = threadline.table(
  "rate_limits",
  {
    bot: text("bot").notNull(),
    name: text("name").notNull(),
    endsAt: moment("ends_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.bot, table.name] })],
);

/** When each kind of alert was last sent. */
export const alerts = threadline.table(
  "alerts",
  {
    bot: text("bot").notNull(),
    kind: text("kind").notNull(),
    sentAt: moment("sent_at").notNull().defaultNow(),
    /** How many have been held back since. */
    held: integer("held").notNull().default(0),
    /** How many had been held back when it was sent. */
    reported: integer("reported").notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.bot, table.kind] })],
);

/** Runs that wait for a person or a job. */
export const runs = threadline.table("runs", {
  id: text("id").primaryKey(),
  conversationId: text("conversation_id").notNull(),
  state: jsonb("state").notNull(),
});

/** Approvals, questions and jobs. The rows stay, as the audit record. */
export const requests = threadline.table(
  "requests",
  {
    id: text("id").primaryKey(),
    runId: text("run_id").notNull(),
    conversationId: text("conversation_id").notNull(),
    kind: text("kind", { enum: ["approval", "question", "job"] }).notNull(),
    toolName: text("tool_name").notNull(),
    input: jsonb("input"),
    requester: text("requester").notNull(),
    status: text("status", { enum: ["open", "approved", "denied", "answered", "expired", "cancelled"] }).notNull(),
    decidedBy: text("decided_by"),
    /** As they were called then. */
    requesterName: text("requester_name"),
    decidedByName: text("decided_by_name"),
    /** What became of an approved call. Null while that is not known. */
    result: text("result", { enum: ["succeeded", "failed", "unknown", "not_run"] }),
    askedAt: moment("asked_at").notNull(),
    expiresAt: moment("expires_at").notNull(),
    decidedAt: moment("decided_at"),
  },
  (table) => [
    index("requests_of_run").on(table.runId),
    index("requests_decided")
      .on(sql`split_part(conversation_id, '/', 1)`, table.decidedAt)
      .where(sql`status <> 'open'`),
    index("requests_open").on(table.conversationId).where(sql`status = 'open'`),
  ],
);

export const toolCalls = threadline.table(
  "tool_calls",
  {
    id: text("id").primaryKey(),
    conversationId: text("conversation_id").notNull(),
    detail: jsonb("detail").notNull(),
    createdAt: createdAt(),
  },
  () => [
    index("tool_calls_citing")
      .using("gin", sql`threadline.cited_ids(detail)`)
      .where(sql`detail->>'toolName' in ('search_history', 'read_conversation')`),
  ],
);

export const artifacts = threadline.table("artifacts", {
  id: text("id").primaryKey(),
  conversationId: text("conversation_id").notNull(),
  name: text("name").notNull(),
  mimeType: text("mime_type").notNull(),
  /** Base64, which every driver carries alike. */
  data: text("data").notNull(),
  createdAt: createdAt(),
});

export const facts = threadline.table(
  "facts",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    bot: text("bot").notNull(),
    audience: text("audience").notNull(),
    owner: text("owner").notNull(),
    text: text("text").notNull(),
    createdAt: createdAt(),
  },
  (table) => [uniqueIndex("facts_of_owner").on(table.bot, table.audience, table.owner, sql`md5(text)`)],
);

/**
 * What searches read, kept by triggers on `messages` and `web_entries`. A table of its own, because each update of a
 * message's row would write all its index entries again.
 */
export const searchEntries = threadline.table(
  "search_entries",
  {
    id: text("id").primaryKey(),
    /** That of its message, or the id of its entry. */
    key: text("key").notNull(),
    audience: text("audience").notNull(),
    conversationId: text("conversation_id").notNull(),
    at: moment("at").notNull(),
    /** The message's text, quotes and files, without case. */
    folded: text("folded").notNull(),
  },
  (table) => [
    index("search_latest").on(table.audience, table.at),
    index("search_grams")
      .using("gin", sql`threadline.search_keys(audience, conversation_id, at, folded)`)
      // Every look-up reads the whole list of pending entries, and one unlucky write merges it.
      .with({ gin_pending_list_limit: 64 }),
  ],
);
