import type { AppMentionEvent, ConversationsHistoryResponse, MessageEvent, MessageMetadata } from "@slack/web-api";
import * as z from "zod";
import { type Written, withoutText } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { withoutMark } from "../../lib/support/mark.ts";
import { joinLines } from "../../lib/support/text.ts";
import {
  forwardedFiles,
  isPastedTable,
  quoteOf,
  slackAttachment,
  slackFile,
  textOfCard,
  toAttachment,
} from "./attachments.ts";
import { slackImagesIn, textWithBlocks } from "./blocks.ts";

/** It posts reminders, and has no bot id. */
export const SLACKBOT = "USLACKBOT";

export const slackId = z.string().regex(/^\w{1,64}$/);
export const timestamp = z.string().regex(/^\d{1,12}\.\d{1,9}$/);
const words = loose(z.string());

export const slackMessage = z.object({
  ts: timestamp,
  thread_ts: timestamp.nullish(),
  subtype: z.string().nullish(),
  user: slackId.nullish(),
  bot_id: z.string().nullish(),
  text: z.string().nullish(),
  app_id: words,
  parent_user_id: words,
  streaming_state: words,
  latest_reply: loose(timestamp),
  reply_count: loose(z.number()),
  edited: loose(z.object({ ts: timestamp })),
  team: words,
  user_team: words,
  username: words,
  bot_profile: loose(z.object({ name: words })),
  user_profile: loose(z.object({ display_name: words, real_name: words })),
  blocks: z.unknown().optional(),
  metadata: loose(z.object({ event_type: z.string(), event_payload: loose(z.object({ reference: words })) })),
  files: looseList(slackFile),
  attachments: looseList(slackAttachment),
  app_context: loose(z.object({ entities: looseList(z.object({ type: z.string(), value: z.unknown() })) })),
});
type Listed = NonNullable<ConversationsHistoryResponse["messages"]>[number];
/** Slack sends these too, though its types for messages leave them out. */
type Unlisted = {
  metadata: MessageMetadata;
  attachments: { is_share: boolean; attachments: Listed["attachments"] }[];
  app_context: { entities: { type: string; value: unknown }[] };
};
slackMessage satisfies Reads<typeof slackMessage, AppMentionEvent | MessageEvent | Listed | Unlisted>;

export type SlackMessage = z.infer<typeof slackMessage>;

export const isByBot = ({ user, bot_id: botId }: SlackMessage) => Boolean(botId) || user === SLACKBOT;

export const positionAt = (ms: number) => (ms / 1000).toFixed(6);

/** Something that a person did, at Slack's time `at` or else now. */
export function userAction(id: string, at: string | undefined, userId: string): Written {
  const sentAt = at ? Math.floor(Number(at) * 1000) : Date.now();
  return withoutText(id, at ?? positionAt(sentAt), sentAt, { userId });
}

export function toWritten(message: SlackMessage, botUser: string | undefined): Written {
  const { ts, user, bot_id: botId, user_profile: profile, blocks, attachments } = message;
  const tables = botId ? [] : attachments.filter(isPastedTable);
  const images = slackImagesIn(blocks).map((image) => slackFile.parse(image));
  const files = [...message.files, ...attachments.flatMap(forwardedFiles), ...images];
  return {
    id: ts,
    position: ts,
    sentAt: Math.floor(Number(ts) * 1000),
    author: {
      userId: user ?? botId ?? "unknown",
      name: profile?.display_name || profile?.real_name || message.username || message.bot_profile?.name,
      isBot: isByBot(message) || undefined,
      isMe: user && user === botUser ? true : undefined,
    },
    text: joinLines([
      textWithBlocks(withoutMark(message.text ?? ""), blocks),
      ...tables.map((each) => textOfCard(each)),
    ]),
    attachments: files.map(toAttachment),
    quotes: attachments
      .filter((each) => !tables.includes(each))
      .map(quoteOf)
      .filter((quote) => quote.text),
  };
}
