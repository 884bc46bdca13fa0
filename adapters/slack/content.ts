import { unescapeSlackText } from "@chat-adapter/slack/format";
import type { AppMentionEvent, ConversationsHistoryResponse, MessageEvent, MessageMetadata } from "@slack/web-api";
import * as z from "zod";
import type { Attachment } from "../../lib/contract/attachment.ts";
import { type Quote, type Written, withoutText } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { withoutMark } from "../../lib/support/mark.ts";
import { joinLines } from "../../lib/support/text.ts";

const MAX_BLOCK_DEPTH = 12;

export const slackId = z.string().regex(/^\w{1,64}$/);
export const timestamp = z.string().regex(/^\d{1,12}\.\d{1,9}$/);
const words = loose(z.string());

export const slackFile = z.object({
  id: words,
  name: words,
  title: words,
  mimetype: words,
  mode: words,
  subtype: words,
  size: loose(z.number()),
  url_private: words,
  is_external: loose(z.boolean()),
});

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
  attachments: looseList(
    z.object({
      is_share: loose(z.boolean()),
      is_msg_unfurl: loose(z.boolean()),
      from_url: words,
      app_unfurl_url: words,
      author_id: loose(slackId),
      author_name: words,
      pretext: words,
      title: words,
      text: words,
      footer: words,
      fallback: words,
      fields: looseList(z.object({ title: words, value: words })),
      blocks: z.unknown().optional(),
      message_blocks: z.unknown().optional(),
    }),
  ),
});
type Listed = NonNullable<ConversationsHistoryResponse["messages"]>[number];
/** Slack sends these too, though its types for messages leave them out. */
type Unlisted = { metadata: MessageMetadata; attachments: { is_share: boolean }[] };
slackMessage satisfies Reads<typeof slackMessage, AppMentionEvent | MessageEvent | Listed | Unlisted>;

export type SlackMessage = z.infer<typeof slackMessage>;

/**
 * Undoes Slack's encoding. Mentions stay as they are, so that the model can use them. The Chat SDK's
 * `slackMrkdwnToMarkdown` loses them, and doubles the asterisks in `2*3*4` and in inline code.
 */
export function decodeText(mrkdwn: string): string {
  const linked = mrkdwn.replace(
    /<((?:https?|mailto|tel):[^<>|]*)(?:\|([^<>]*))?>/g,
    (_, url: string, label?: string) =>
      !label || [url, url.replace(/^\w+:(\/\/)?/, "")].includes(label) ? label || url : `[${label}](${url})`,
  );
  return unescapeSlackText(linked);
}

function textOfBlocks(node: unknown, depth = 0): string {
  if (typeof node !== "object" || !node || depth > MAX_BLOCK_DEPTH) return "";
  const { type, text, url, user_id: user, elements } = node as Record<string, unknown>;
  if (typeof text === "string") return text;
  if (type === "link" && typeof url === "string") return url;
  if (type === "user" && typeof user === "string") return `<@${user}>`;
  if (type === "rich_text_section" && Array.isArray(elements)) {
    return elements.map((element) => textOfBlocks(element, depth + 1)).join("");
  }
  return joinLines(Object.values(node).map((child) => textOfBlocks(child, depth + 1)));
}

function quoteOf(attachment: SlackMessage["attachments"][number]): Quote {
  const { pretext, title, text, fields, footer, fallback, blocks, message_blocks: sharedBlocks } = attachment;
  const facts = fields.map((field) => [field.title, field.value].filter(Boolean).join(": "));
  const body = joinLines([pretext, title, text || textOfBlocks(sharedBlocks), ...facts, textOfBlocks(blocks), footer]);
  const kind = attachment.is_share || attachment.is_msg_unfurl ? "forward" : "embed";
  const source = attachment.author_id ? { userId: attachment.author_id } : undefined;
  return { kind, author: attachment.author_name, source, text: decodeText(body || fallback || "") };
}

export const positionAt = (ms: number) => (ms / 1000).toFixed(6);

/** Something that a person did, at Slack's time `at` or else now. */
export function userAction(id: string, at: string | undefined, userId: string): Written {
  const sentAt = at ? Math.floor(Number(at) * 1000) : Date.now();
  return withoutText(id, at ?? positionAt(sentAt), sentAt, { userId });
}

export const toAttachment = (file: z.infer<typeof slackFile>): Attachment => ({
  id: file.id,
  name: file.name ?? file.title ?? "file",
  mimeType: file.mimetype,
  size: file.size,
  url: file.url_private,
  isExternal: file.is_external,
  isVoice: file.subtype === "slack_audio" || undefined,
});

export function toWritten(message: SlackMessage, botUser: string | undefined): Written {
  const { ts, user, bot_id: botId, user_profile: profile, blocks } = message;
  const text = withoutMark(message.text ?? "");
  // A person's rich text repeats `text`. An app's blocks, and a pasted table, hold what `text` leaves out.
  const isRepeat = (block: unknown) => text && (block as { type?: string } | null)?.type === "rich_text";
  const inBlocks = Array.isArray(blocks) ? textOfBlocks(blocks.filter((block) => !isRepeat(block))) : "";
  return {
    id: ts,
    position: ts,
    sentAt: Math.floor(Number(ts) * 1000),
    author: {
      userId: user ?? botId ?? "unknown",
      name: profile?.display_name || profile?.real_name || message.username || message.bot_profile?.name,
      isBot: botId ? true : undefined,
      isMe: user && user === botUser ? true : undefined,
    },
    text: decodeText(inBlocks.includes(text) ? inBlocks : joinLines([text, inBlocks])),
    attachments: message.files.map(toAttachment),
    quotes: message.attachments.map(quoteOf).filter((quote) => quote.text),
  };
}
