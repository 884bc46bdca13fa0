import type { MessageEvent } from "@slack/web-api";
import * as z from "zod";
import type { Message } from "../../lib/contract/message.ts";
import type { Reads } from "../../lib/support/fields.ts";
import { loose } from "../../lib/support/fields.ts";
import { type SlackMessage, slackId, slackMessage, timestamp, toWritten, wordless } from "./content.ts";
import { conversationOf, mentions, normaliseMessage, type Setting } from "./normalise.ts";
import type { SlackPlace } from "./place.ts";

export const changeEvent = z.object({
  channel: slackId,
  ts: timestamp,
  deleted_ts: loose(timestamp),
  message: loose(slackMessage),
  previous_message: loose(slackMessage),
});
changeEvent satisfies Reads<typeof changeEvent, MessageEvent | Record<"message" | "previous_message", SlackMessage>>;

/** What its author put in it. Previews come and go by themselves, but an app's own attachments are its words. */
function substance(message: SlackMessage): string {
  const own = message.attachments.filter((it) => it.is_share || (message.bot_id && !it.from_url && !it.app_unfurl_url));
  const { text, attachments, quotes } = toWritten({ ...message, attachments: own }, undefined);
  return JSON.stringify([text, attachments, quotes]);
}

export function normaliseChange(
  { ts, deleted_ts: deletedTs, message, previous_message: before }: z.infer<typeof changeEvent>,
  setting: Setting,
): Message<SlackPlace> | undefined {
  // A deleted message that has replies is changed into a tombstone.
  const id = deletedTs ?? (message?.subtype === "tombstone" ? message.ts : undefined);
  if (id) {
    return {
      ...wordless(id, id, before?.user ?? "unknown"),
      ...conversationOf({ ts: id, thread_ts: before?.thread_ts }, setting),
      kind: "subscribed",
      isDeleted: true,
    };
  }
  if (!message || (before ? substance(before) === substance(message) : !message.edited)) return undefined;
  // Deleting a file, or an app's update, may leave `edited` as it was.
  const edited = message.edited && message.edited.ts !== before?.edited?.ts ? message.edited : { ts };
  return normaliseMessage({ ...message, edited }, setting, !before || mentions(before, setting.botUser));
}
