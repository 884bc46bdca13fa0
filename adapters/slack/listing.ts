import * as z from "zod";
import { loose, looseList } from "../../lib/support/fields.ts";
import type { SlackApi } from "./api.ts";
import { slackMessage } from "./content.ts";
import type { SlackPlace } from "./place.ts";

const PAGE_SIZE = 200;

const listing = z.object({
  messages: looseList(slackMessage),
  has_more: loose(z.boolean()),
  response_metadata: loose(z.object({ next_cursor: loose(z.string()) })),
});

export type List = ReturnType<typeof createList>;

/** One page of a thread, oldest first, or of a channel, newest first. */
export function createList(api: SlackApi) {
  return async ({ channel, threadTs }: Pick<SlackPlace, "channel" | "threadTs">, args: Record<string, unknown>) => {
    const method = threadTs ? "conversations.replies" : "conversations.history";
    const page = listing.parse(await api.call(method, { channel, ts: threadTs, limit: PAGE_SIZE, ...args }));
    // Slack repeats a thread's first message on every page, whatever the bounds.
    const root = page.messages.find(({ ts }) => ts === threadTs);
    const replies = page.messages.filter((message) => message !== root);
    return { root, replies, hasMore: Boolean(page.has_more), cursor: page.response_metadata?.next_cursor };
  };
}
