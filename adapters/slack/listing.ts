import * as z from "zod";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import type { Args, Result, SlackApi } from "./api.ts";
import { type SlackMessage, slackMessage } from "./content.ts";
import type { SlackPlace } from "./place.ts";

const PAGE_SIZE = 200;

const listing = z.object({
  messages: looseList(slackMessage),
  has_more: loose(z.boolean()),
  response_metadata: loose(z.object({ next_cursor: loose(z.string()) })),
});
listing satisfies Reads<typeof listing, Result<"conversations.history"> | { messages: SlackMessage[] }>;

export type Range = Omit<Args<"conversations.history">, "channel">;
export type List = ReturnType<typeof createList>;

/** One page of a thread, oldest first, or of a channel, newest first. */
export function createList(api: SlackApi) {
  return async ({ channel, threadTs }: Pick<SlackPlace, "channel" | "threadTs">, range: Range) => {
    const args = { channel, limit: PAGE_SIZE, ...range };
    const page = listing.parse(
      await (threadTs
        ? api.call("conversations.replies", { ...args, ts: threadTs })
        : api.call("conversations.history", args)),
    );
    // Slack repeats a thread's first message on every page, whatever the bounds.
    const root = page.messages.find(({ ts }) => ts === threadTs);
    const replies = page.messages.filter((message) => message !== root);
    return { root, replies, hasMore: Boolean(page.has_more), cursor: page.response_metadata?.next_cursor };
  };
}
