import { bigint, boolean, doublePrecision, index, integer, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, moment, threadline, turns } from "./core.ts";

const total = (name: string) => bigint(name, { mode: "number" }).notNull();

/** The figures of finished turns that `turn_hours` does not hold yet. Inserts here wait for nobody. */
export const uncountedTurns = threadline.table("uncounted_turns", {
  turnId: bigint("turn_id", { mode: "number" }).primaryKey(),
  bot: text("bot").notNull(),
  startedAt: moment("started_at").notNull(),
  status: text("status").notNull(),
  inputTokens: integer("input_tokens").notNull(),
  outputTokens: integer("output_tokens").notNull(),
  costUsd: doublePrecision("cost_usd"),
  firstTextMs: integer("first_text_ms"),
  totalMs: doublePrecision("total_ms").notNull(),
});

/** What the console charts: sums over the turns that began in one hour. Nothing here names a person or a place. */
export const turnHours = threadline.table(
  "turn_hours",
  {
    hour: moment("hour").notNull(),
    bot: text("bot").notNull(),
    turns: integer("turns").notNull(),
    answered: integer("answered").notNull(),
    failed: integer("failed").notNull(),
    /** Turns that used tokens of a model with no known price. */
    unpriced: integer("unpriced").notNull(),
    inputTokens: total("input_tokens"),
    outputTokens: total("output_tokens"),
    costUsd: doublePrecision("cost_usd").notNull(),
    /** How much of those tokens and that cost belongs to no turn, as that of a transcription does. */
    outsideTokens: total("outside_tokens").default(0),
    outsideUsd: doublePrecision("outside_usd").notNull().default(0),
    /** Histograms of the answered turns, with the bins of `lib/store/sql/tally.ts`. */
    firstTextBins: integer("first_text_bins").array().notNull(),
    totalBins: integer("total_bins").array().notNull(),
  },
  (table) => [primaryKey({ columns: [table.hour, table.bot] })],
);

/** Whether a channel that the bot does not treat as a DM is kept from the operator like one, as a group DM is. */
export const channelPrivacy = threadline.table("channel_privacy", {
  audience: text("audience").primaryKey(),
  /** Null for a channel that was in use before this table, whose events were therefore never noted. */
  isPrivate: boolean("is_private"),
  checkedAt: moment("checked_at").notNull().defaultNow(),
});

/** One person's verdict on one answer. It repeats the turn's agent, place and time, so that the charts need no join. */
export const ratings = threadline.table(
  "ratings",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    turnId: bigint("turn_id", { mode: "number" })
      .notNull()
      .references(() => turns.id, { onDelete: "cascade" }),
    userId: text("user_id").notNull(),
    bot: text("bot").notNull(),
    adapter: text("adapter").notNull(),
    workspaceId: text("workspace_id").notNull(),
    channelId: text("channel_id").notNull(),
    isDM: boolean("is_dm").notNull(),
    /** Null for a handler's own answer. */
    agent: text("agent"),
    isGood: boolean("is_good").notNull(),
    comment: text("comment"),
    answeredAt: moment("answered_at").notNull(),
    createdAt: createdAt(),
  },
  (table) => [
    uniqueIndex("ratings_of_turn").on(table.turnId, table.userId),
    index("ratings_latest").on(table.bot, table.createdAt),
    index("ratings_by_answer_time").on(table.bot, table.answeredAt),
    index("ratings_of_person").on(table.userId, table.channelId),
  ],
);
