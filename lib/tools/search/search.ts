import { type Entry, findMessages, listConversations, messagesAround } from "../../store/search.ts";
import { characterStart, clip, wellFormed } from "../../support/text.ts";
import type { Scope } from "../scope.ts";
import type { SearchInput } from "./input.ts";

const HOURS = { last_hour: 1, last_day: 24, last_week: 168, last_month: 720, all_time: undefined };
const MAX_QUERY_CHARS = 500;
/** Counting stops here, so that a common word costs no more than a rare one. */
const MAX_TOTAL = 100;
/** For all the snippets of one call together. */
const MAX_RESULT_CHARS = 20_000;

const clamp = (value: number, min: number, max: number) => Math.min(max, Math.max(min, Math.floor(value)));

const outcome = (summary: string, suggestion: string, results: object[] = [], total = 0) => ({
  found: total > 0,
  no_results_found: total === 0,
  total,
  results,
  summary,
  suggestion,
  call_limit_reached: false,
});

async function run(input: SearchInput, scope: Scope) {
  const { action, time_range } = input;
  const isContext = action === "get_message_context";
  const isList = action === "list_conversations";
  const query = wellFormed(input.query ?? "");
  if (action === "search_messages" && input.query && (!query || query.length > MAX_QUERY_CHARS)) {
    return outcome(`Not searched: query must have 1 to ${MAX_QUERY_CHARS} characters.`, "Try one distinctive word.");
  }
  const before = clamp(input.context_before, 0, 20);
  const after = clamp(input.context_after, 0, 20);
  const limit = isContext ? before + 1 + after : clamp(input.limit, 1, 50);
  const chars = clamp(input.snippet_max_chars, 1, Math.floor(MAX_RESULT_CHARS / limit));
  const reading = { audiences: await scope.reach().audiences(), chars };
  const { ttlMs = Number.POSITIVE_INFINITY } = scope;
  // JSON has no infinity, so all time arrives as null.
  const hours = Math.min(HOURS[time_range] ?? Number.POSITIVE_INFINITY, ttlMs / 3_600_000);
  const range = { ...reading, hours, limit, count: MAX_TOTAL + 1 };
  const found = await (isContext
    ? messagesAround(scope.db, { ...reading, id: input.message_id ?? "", before, after })
    : isList
      ? listConversations(scope.db, range)
      : findMessages(scope.db, { ...range, query, conversationId: input.target_conversation_id || undefined }));

  const entries = found.entries.filter(({ at }) => at > Date.now() - ttlMs);
  const total = isContext ? entries.length : found.total;
  const results = entries.map((entry: Entry) => ({
    message_id: entry.id,
    conversation_id: entry.conversationId,
    is_current_conversation: entry.conversationId === scope.conversationId,
    author: entry.author,
    time: new Date(entry.at).toISOString(),
    snippet: snippet(entry, chars),
  }));
  if (isContext) {
    return total
      ? outcome(`Messages: ${total}, oldest first.`, "Raise snippet_max_chars to read more of each.", results, total)
      : outcome("No such message.", "Pass a message_id from a search result.");
  }
  const what = `${isList ? "Conversations" : "Matching messages"} in ${time_range}`;
  if (!total) {
    return outcome(`${what}: none.`, HOURS[time_range] ? "Try time_range all_time." : "Try a shorter or other query.");
  }
  return outcome(
    `${what}: ${total > MAX_TOTAL ? `more than ${MAX_TOTAL}, where total stops` : total}. Showing the newest ${results.length}.`,
    isList ? "Search one with target_conversation_id." : "Read around one with get_message_context.",
    results,
    Math.min(total, MAX_TOTAL),
  );
}

export async function search(input: SearchInput, scope: Scope, idempotencyKey: string) {
  if (scope.callsBefore("search_history", idempotencyKey) < scope.maxSearches) return run(input, scope);
  return {
    ...outcome(`Not searched: the limit is ${scope.maxSearches} calls an answer.`, "Answer with what you have."),
    // Nothing was looked for, so the model must not conclude that nothing exists.
    no_results_found: false,
    call_limit_reached: true,
  };
}

/** At most `maxChars` of whole characters around the hit, with "…" where text was left out. */
export function snippet({ before, hit, after }: Entry, maxChars: number): string {
  const text = before + hit + after;
  const spare = Math.max(0, maxChars - hit.length - 2);
  // What one side does not need goes to the other.
  const lead = Math.max(spare >> 1, spare + 1 - after.length);
  if (text.length <= maxChars || before.length <= lead) return clip(text, maxChars);
  const wanted = before.length - Math.min(lead, spare + 1);
  // Without the line break, characterStart would split the text's first character.
  const startOf = (index: number) => characterStart(`\n${text}`, index + 1) - 1;
  // Cutting later rather than earlier keeps the hit in view.
  let start = startOf(wanted);
  for (let next = wanted; start < wanted && next < Math.min(before.length, wanted + 32); ) start = startOf(++next);
  return maxChars > 1 ? `…${clip(text.slice(start), maxChars - 1)}` : "…";
}
