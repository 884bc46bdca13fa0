import { bigint, index, integer, jsonb, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, moment, threadline } from "./core.ts";

/** Each has its next occurrence waiting in its conversation's lane, as a message that is not claimed before its time. */
export const schedules = threadline.table(
  "schedules",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    bot: text("bot").notNull(),
    /** Makes its creation safe to repeat. */
    key: text("key").notNull(),
    /** `adapter:userId`, or `operator`. */
    owner: text("owner").notNull(),
    conversationId: text("conversation_id").notNull(),
    /** What it says or asks, as its maker gave it. */
    text: text("text").notNull(),
    /** Null when it fires only once. */
    cron: text("cron"),
    timeZone: text("time_zone").notNull(),
    /** What each occurrence's message is made from. */
    message: jsonb("message").notNull(),
    /** Null once it has ended. */
    nextAt: moment("next_at"),
    /** Occurrences in a row that came to nothing. */
    failures: integer("failures").notNull().default(0),
    /** Why it was ended before its time. */
    stoppedFor: text("stopped_for"),
    endedAt: moment("ended_at"),
    createdAt: createdAt(),
  },
  (table) => [
    uniqueIndex("schedules_by_key").on(table.bot, table.key),
    index("schedules_of_owner").on(table.bot, table.owner),
    index("schedules_of_conversation").on(table.conversationId),
  ],
);
