import * as z from "zod";

// Numbers out of range are clamped, not refused, which saves the model a step.
const count = (fallback: number) => z.number().default(fallback);

export const searchInput = z.object({
  action: z.enum(["list_conversations", "search_messages", "get_message_context"]).default("search_messages"),
  query: z.string().optional().describe("A literal substring, any case"),
  target_conversation_id: z.string().optional(),
  time_range: z.enum(["last_hour", "last_day", "last_week", "last_month", "all_time"]).default("last_week"),
  limit: count(10),
  snippet_max_chars: count(200),
  message_id: z.string().optional().describe("From a result, for get_message_context"),
  context_before: count(2),
  context_after: count(2),
});

export type SearchInput = z.infer<typeof searchInput>;
