import { bigint, boolean, doublePrecision, integer, primaryKey, text } from "drizzle-orm/pg-core";
import { moment, threadline } from "./core.ts";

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
