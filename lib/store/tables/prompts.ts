import { sql } from "drizzle-orm";
import { bigint, index, text } from "drizzle-orm/pg-core";
import { moment, threadline } from "./core.ts";

/** What past prompts held, and no message, fact or call does. `turns.prompt` says how each was put together. */
export const promptTexts = threadline.table(
  "prompt_texts",
  {
    /** It begins with the audience or the conversation, so no text is shared between a DM and a channel. */
    id: text("id").primaryKey(),
    /** Set for a text that may repeat the conversation's messages, up to those of `turnId`. */
    conversationId: text("conversation_id"),
    turnId: bigint("turn_id", { mode: "number" }),
    text: text("text").notNull(),
    /** To within a day. */
    usedAt: moment("used_at").notNull().defaultNow(),
  },
  (table) => [
    index("prompt_texts_of_conversation")
      .on(table.conversationId, table.turnId)
      .where(sql`conversation_id is not null`),
  ],
);
