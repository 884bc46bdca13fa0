// What hangs on a message: files, and Slack's "attachments", which are alerts, previews, forwards and pasted tables.
import * as z from "zod";
import type { Attachment } from "../../lib/contract/attachment.ts";
import type { Quote } from "../../lib/contract/message.ts";
import { loose, looseList } from "../../lib/support/fields.ts";
import { joinLines } from "../../lib/support/text.ts";
import { decodeText, hasBlock, isoTime, link, textOfBlocks, textWithBlocks } from "./blocks.ts";

export const CANVAS = "application/vnd.slack-docs";
const LIST = "application/vnd.slack-list";

const words = loose(z.string());
const flag = loose(z.boolean());
const anything = z.unknown().optional();

export const slackFile = z.object({
  id: words,
  name: words,
  title: words,
  mimetype: words,
  mode: words,
  subtype: words,
  size: loose(z.number()),
  url_private: words,
  is_external: flag,
  list_csv_download_url: words,
  thumb_1024: words,
  thumb_960: words,
  thumb_800: words,
  thumb_720: words,
  thumb_480: words,
  thumb_360: words,
});

export type SlackFile = z.infer<typeof slackFile>;

export function toAttachment(file: SlackFile): Attachment {
  const { id, name, title, mimetype: mimeType } = file;
  if (mimeType === LIST)
    return { id, name: `${title ?? name ?? "list"}.csv`, mimeType: "text/csv", url: file.list_csv_download_url };
  return {
    id,
    name: (mimeType === CANVAS ? title : undefined) ?? name ?? title ?? "file",
    mimeType,
    size: file.size,
    url: file.url_private,
    previewUrl:
      file.thumb_1024 ?? file.thumb_960 ?? file.thumb_800 ?? file.thumb_720 ?? file.thumb_480 ?? file.thumb_360,
    isExternal: file.is_external,
    isVoice: file.subtype === "slack_audio" || undefined,
  };
}

/** An item of a list, as its link's preview shows it. */
const listRecord = z.object({
  record: z.object({ fields: looseList(z.object({ key: words, text: words, value: anything })) }),
  schema: looseList(
    z.object({
      key: words,
      name: words,
      options: loose(z.object({ choices: looseList(z.object({ value: words, label: words })) })),
    }),
  ),
});

const card = z.object({
  service_name: words,
  author_name: words,
  author_subname: words,
  author_link: words,
  pretext: words,
  title: words,
  title_link: words,
  text: words,
  fields: looseList(z.object({ title: words, value: anything })),
  blocks: anything,
  actions: anything,
  list_record: loose(listRecord),
  image_url: words,
  thumb_url: words,
  video_url: words,
  footer: words,
  fallback: words,
  from_url: words,
  app_unfurl_url: words,
  ts: anything,
});

export const slackAttachment = card.extend({
  is_share: flag,
  is_msg_unfurl: flag,
  author_id: words,
  channel_id: words,
  channel_name: words,
  files: looseList(slackFile),
  attachments: looseList(card),
  message_blocks: looseList(z.object({ message: z.object({ blocks: anything, attachments: looseList(card) }) })),
});

type Card = z.infer<typeof card>;
export type SlackAttachment = z.infer<typeof slackAttachment>;

const isForward = (attachment: SlackAttachment) => attachment.is_share || attachment.is_msg_unfurl;

export const isPreview = ({ from_url: url, app_unfurl_url: appUrl }: SlackAttachment) => Boolean(url || appUrl);

/** Slack sends a table that a person has pasted as an attachment, though it is their own words. */
export const isPastedTable = (attachment: SlackAttachment) =>
  !isForward(attachment) && !isPreview(attachment) && hasBlock(attachment.blocks, (type) => type === "table");

export const forwardedFiles = (attachment: SlackAttachment) => (isForward(attachment) ? attachment.files : []);

function cellsOf({ record, schema }: z.infer<typeof listRecord>): string[] {
  return record.fields.map(({ key, text, value }) => {
    const column = schema.find((each) => each.key === key);
    const shown = (each: string) => column?.options?.choices.find((choice) => choice.value === each)?.label ?? each;
    return `${column?.name ?? key}: ${text ?? textOfBlocks(value).split(",").map(shown).join(",")}`;
  });
}

export function textOfCard(given: Card, ownBlocks?: unknown): string {
  const { image_url: image, thumb_url: thumb, from_url: source } = given;
  const labelled = (label = "", url?: string) => link(decodeText(label), url);
  const body = joinLines([
    textOfBlocks([given.pretext, given.service_name]),
    labelled(given.title, given.title_link),
    textWithBlocks(given.text ?? "", ownBlocks),
    ...given.fields.map(({ title, value }) => [title, value].flatMap((each) => textOfBlocks(each) || []).join(": ")),
    textOfBlocks([given.blocks, given.actions]),
    ...(given.list_record ? cellsOf(given.list_record) : []),
  ]);
  const pictures = [image, thumb].map((url) => url && `![](${url})`);
  const words = joinLines([body || textOfBlocks(given.fallback), ...pictures, given.video_url]);
  const address = source && !words.includes(source) && source;
  return words && joinLines([words, textOfBlocks(given.footer), isoTime(given.ts), address]);
}

export function quoteOf(attachment: SlackAttachment): Quote {
  const { author_id: userId, author_link: profile, channel_id: channelId, channel_name: channel, ts } = attachment;
  const author = attachment.author_name ?? attachment.author_subname;
  const shared = attachment.message_blocks.map(({ message }) => message);
  const inner = attachment.attachments.length ? attachment.attachments : shared.flatMap((each) => each.attachments);
  const files = forwardedFiles(attachment);
  const fileIds = files.map(({ id }) => id);
  const text = joinLines([
    !isForward(attachment) && profile && link(author, profile),
    textOfCard(
      attachment,
      shared.flatMap(({ blocks }) => blocks ?? []),
    ),
    ...inner.map((each) => joinLines([each.author_name, textOfCard(each)])),
    ...files.map((file) => `[File: ${toAttachment(file).name}]`),
  ]);
  // With `fileIds`, its files are withheld along with its words.
  const source = userId ? { userId, fileIds } : undefined;
  if (!isForward(attachment)) return { kind: "embed", author, source, text: text || (author ?? "") };
  const original = typeof ts === "string" && channelId ? { id: ts, channelId, fileIds } : undefined;
  return { kind: "forward", author, source, original, text: joinLines([text, text && channel && `In #${channel}`]) };
}
