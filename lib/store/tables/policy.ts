import { doublePrecision, index, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt, moment, threadline } from "./core.ts";

/** What one person, channel or workspace has used of one limit, in its current window. */
export const budgets = threadline.table("budgets", {
  /** `bot/scope/unit/period/subject`. */
  key: text("key").primaryKey(),
  used: doublePrecision("used").notNull(),
  endsAt: moment("ends_at").notNull(),
  /** The people who have been told that it is spent, each with the turn that told them. */
  told: jsonb("told").notNull().default({}),
});

/** What turns and summaries have reserved of budgets and not yet spent. */
export const holds = threadline.table(
  "holds",
  {
    key: text("key").notNull(),
    holder: text("holder").notNull(),
    amount: doublePrecision("amount").notNull(),
    /** How much of the holder's spending has been added to `used`, so that a repeated report adds nothing. */
    charged: doublePrecision("charged").notNull(),
    /** After this its holder is taken for dead, and the amount for spent. */
    lapsesAt: moment("lapses_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.key, table.holder] }), index("holds_of_holder").on(table.holder)],
);

export const pauses = threadline.table(
  "pauses",
  {
    bot: text("bot").notNull(),
    /** `turns`, or `tool:` and a tool's name. */
    name: text("name").notNull(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.bot, table.name] })],
);
