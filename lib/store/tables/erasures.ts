import { bigint, integer, jsonb, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, moment, threadline } from "./core.ts";

/** Erasures that are under way or still to come. A row is deleted when its work is done. */
export const erasures = threadline.table(
  "erasures",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    bot: text("bot").notNull(),
    kind: text("kind", { enum: ["person", "workspace", "conversation"] }).notNull(),
    /** `adapter:userId`, `adapter:workspaceId`, or a conversation's id. */
    subject: text("subject").notNull(),
    /** How many of its phases are done, and where the next one goes on. */
    phase: integer("phase").notNull().default(0),
    cursor: jsonb("cursor"),
    /** By then the owner of each turn that it halted has noticed. */
    quietAt: moment("quiet_at"),
    /** Null for that of an uninstalled workspace, until its time has come. */
    steppedAt: moment("stepped_at"),
    createdAt: createdAt(),
  },
  (table) => [uniqueIndex("erasures_of_subject").on(table.bot, table.kind, table.subject)],
);

/** What an erasure has learnt from the rows that it deleted, by which it finds their copies. */
export const erasureMarks = threadline.table(
  "erasure_marks",
  {
    erasureId: bigint("erasure_id", { mode: "number" })
      .notNull()
      .references(() => erasures.id, { onDelete: "cascade" }),
    kind: text("kind").notNull(),
    value: text("value").notNull(),
  },
  (table) => [primaryKey({ columns: [table.erasureId, table.kind, table.value] })],
);
