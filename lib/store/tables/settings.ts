import { bigint, index, integer, jsonb, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt, threadline } from "./core.ts";

/** What operators have set. A row stays when it is emptied, so that its version never repeats. */
export const settings = threadline.table(
  "settings",
  {
    bot: text("bot").notNull(),
    /** `bot`, `channels/adapter:id` or `people/adapter:id`. */
    target: text("target").notNull(),
    value: jsonb("value").notNull(),
    version: integer("version").notNull(),
    /** A channel's, if its platform has told. The row is erased with that workspace. */
    workspaceId: text("workspace_id"),
  },
  (table) => [primaryKey({ columns: [table.bot, table.target] })],
);

export const settingChanges = threadline.table(
  "setting_changes",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    bot: text("bot").notNull(),
    target: text("target").notNull(),
    before: jsonb("before").notNull(),
    after: jsonb("after").notNull(),
    /** The change that this one took back. */
    undoes: bigint("undoes", { mode: "number" }),
    createdAt: createdAt(),
  },
  (table) => [
    index("setting_changes_of_bot").on(table.bot, table.id),
    index("setting_changes_of_target").on(table.bot, table.target, table.id),
  ],
);
