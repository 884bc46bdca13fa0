import { boolean, index, text } from "drizzle-orm/pg-core";
import { moment, threadline } from "./core.ts";

/** The addresses of jobs. The wait itself is a row of `requests`, which is written only when the turn ends. */
export const jobs = threadline.table(
  "jobs",
  {
    /** A digest of its address. */
    id: text("id").primaryKey(),
    conversationId: text("conversation_id").notNull(),
    runId: text("run_id").notNull(),
    requestId: text("request_id").notNull(),
    /** Whether it still takes a result. */
    isOpen: boolean("is_open").notNull().default(true),
    /** Kept only until the run has it. */
    result: text("result"),
    expiresAt: moment("expires_at").notNull(),
  },
  (table) => [index("jobs_of_run").on(table.runId)],
);
