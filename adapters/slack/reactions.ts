import type { ReactionAddedEvent } from "@slack/web-api";
import * as z from "zod";
import { codeOf } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import { nameOfEmoji } from "../../lib/support/emoji.ts";
import type { Reads } from "../../lib/support/fields.ts";
import { loose } from "../../lib/support/fields.ts";
import type { SlackApi } from "./api.ts";
import { slackId, timestamp, wordless } from "./content.ts";
import type { Installation } from "./normalise.ts";
import { isDirect, reactionThreadId, type SlackPlace } from "./place.ts";

export const reactionEvent = z.object({
  type: z.string(),
  user: slackId,
  reaction: z.string().min(1).max(200),
  event_ts: timestamp,
  // A reaction to a file has neither.
  item: z.object({ channel: loose(slackId), ts: loose(timestamp) }),
});
reactionEvent satisfies Reads<typeof reactionEvent, ReactionAddedEvent>;

export function normaliseReaction(
  { type, user, reaction: emoji, event_ts: at, item: { channel, ts } }: z.infer<typeof reactionEvent>,
  { workspaceId, botUser }: Installation,
): Message<SlackPlace> | undefined {
  if (!channel || !ts || user === botUser) return undefined;
  return {
    ...wordless(`${type}-${at}-${user}`, at, user),
    kind: "reaction",
    reaction: { emoji, added: type === "reaction_added", messageId: ts },
    workspaceId,
    channelId: channel,
    threadId: reactionThreadId(channel, ts),
    isDM: isDirect(channel),
    inThread: false,
    // No recipient: an open stream has no tag, so it could not be told from one of the thread's own conversation.
    place: { workspaceId, channel, threadTs: ts, botUser, isGuest: true, needsRoot: true },
  };
}

export function createReact(api: SlackApi) {
  return async ({ channelId }: Message<SlackPlace>, messageId: string, emoji: string, isAdded: boolean) => {
    const name = nameOfEmoji(emoji) ?? emoji.replace(/^:|:$/g, "");
    try {
      await api.call(isAdded ? "reactions.add" : "reactions.remove", {
        channel: channelId,
        timestamp: messageId,
        name,
      });
    } catch (error) {
      if (codeOf(error) !== (isAdded ? "already_reacted" : "no_reaction")) throw error;
    }
  };
}
