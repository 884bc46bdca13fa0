import type { APIMessage, GatewayMessageCreateDispatchData } from "discord-api-types/v10";
import * as z from "zod";
import type { Attachment } from "../../lib/contract/attachment.ts";
import type { Author, Quote, Written } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { withoutMark } from "../../lib/support/mark.ts";
import { joinLines } from "../../lib/support/text.ts";
import { FLAG, MESSAGE } from "./protocol.ts";

const EPOCH = 1_420_070_400_000;
const MAX_COMPONENT_DEPTH = 8;

export const WITH_WORDS: number[] = Object.values(MESSAGE);

export const snowflake = z.string().regex(/^\d{1,20}$/);
export const isSnowflake = (id: string) => snowflake.safeParse(id).success;
export const timeOf = (id: string): number => Number(BigInt(id) >> 22n) + EPOCH;
export const firstIdAt = (time: number): bigint => BigInt(Math.max(1, Math.floor(time) - EPOCH)) << 22n;

const words = loose(z.string());

export const discordUser = z.object({ id: snowflake, username: words, global_name: words, bot: loose(z.boolean()) });
export const guildMember = z.object({ nick: words, roles: loose(z.array(snowflake)) });

export const discordFile = z.object({
  id: words,
  filename: z.string(),
  description: words,
  content_type: words,
  size: loose(z.number()),
  url: words,
});

const body = z.object({
  content: z.string().default(""),
  attachments: looseList(discordFile),
  embeds: looseList(
    z.object({
      title: words,
      description: words,
      author: loose(z.object({ name: words })),
      footer: loose(z.object({ text: words })),
      fields: looseList(z.object({ name: z.string(), value: z.string() })),
    }),
  ),
  components: z.unknown().optional(),
  flags: loose(z.number()),
});

const ownMessage = body.extend({
  id: snowflake,
  channel_id: snowflake,
  type: z.number().default(0),
  author: discordUser,
  webhook_id: words,
  mentions: looseList(discordUser),
  mention_roles: looseList(snowflake),
  message_snapshots: looseList(z.object({ message: body })),
  message_reference: loose(z.object({ message_id: words, channel_id: words })),
  thread: loose(z.object({ message_count: z.number() })),
  interaction_metadata: loose(z.object({ id: z.string() })),
});

export const discordMessage = ownMessage.extend({ member: loose(guildMember), referenced_message: loose(ownMessage) });
discordMessage satisfies Reads<typeof discordMessage, APIMessage | GatewayMessageCreateDispatchData>;

export type DiscordMessage = z.infer<typeof discordMessage>;
export type DiscordUser = z.infer<typeof discordUser>;
type Body = z.infer<typeof body>;

const nameOf = (user: DiscordUser) => user.global_name ?? user.username;

export const authorOf = (user: DiscordUser, member: z.infer<typeof guildMember> | undefined): Author => ({
  userId: user.id,
  name: member?.nick ?? nameOf(user),
  roles: member?.roles,
});

function textOfComponents(components: unknown, depth = 0): string {
  if (!Array.isArray(components) || depth > MAX_COMPONENT_DEPTH) return "";
  return joinLines(
    components.map((each) =>
      typeof each?.content === "string" ? each.content : textOfComponents(each?.components, depth + 1),
    ),
  );
}

const textOf = ({ content, components }: Body) => joinLines([withoutMark(content), textOfComponents(components)]);

const embedsOf = ({ embeds }: Body): Quote[] =>
  embeds.map(({ author, title, description, fields, footer }) => ({
    kind: "embed",
    author: author?.name,
    text: joinLines([title, description, ...fields.map(({ name, value }) => `${name}: ${value}`), footer?.text]),
  }));

const quoted = (message: Body) =>
  joinLines([
    textOf(message),
    ...embedsOf(message).map((embed) => embed.text),
    ...message.attachments.map(({ filename }) => `[file: ${filename}]`),
  ]);

/** Nobody can edit a message down to nothing, so one that is edited and empty has had its content withheld. */
export const isEmpty = (message: Body): boolean => !quoted(message);

export const toAttachment = ({ id, filename, content_type, size, url }: z.infer<typeof discordFile>): Attachment => ({
  id,
  name: filename,
  mimeType: content_type,
  size,
  url,
});

/** The message's own files, and then those of what it forwards. */
export const attachmentsOf = (message: DiscordMessage): Attachment[] =>
  [message, ...message.message_snapshots.map((snapshot) => snapshot.message)].flatMap(({ attachments, flags = 0 }) =>
    attachments.map((file) => ({ ...toAttachment(file), isVoice: (flags & FLAG.IsVoiceMessage) !== 0 || undefined })),
  );

export const writerOf = (
  { author, member, webhook_id: webhook }: Pick<DiscordMessage, "author" | "member" | "webhook_id">,
  botId: string,
): Author => ({
  ...authorOf(author, member),
  isBot: Boolean(author.bot || webhook) || undefined,
  isMe: author.id === botId || undefined,
});

function forwardsOf({ message_snapshots: snapshots, message_reference: original }: DiscordMessage): Quote[] {
  const { channel_id: channelId = "", message_id: messageId = "" } = original ?? {};
  return snapshots.map(({ message }) => ({
    kind: "forward",
    text: quoted(message),
    source: { channelId, messageId, fileIds: message.attachments.map(({ id }) => id) },
  }));
}

export function toWritten(message: DiscordMessage, botId: string): Written {
  const { id, referenced_message: replied } = message;
  const source = replied && writerOf(replied, botId);
  const quotes: Quote[] = [
    ...(replied ? [{ kind: "reply" as const, author: nameOf(replied.author), text: quoted(replied), source }] : []),
    ...forwardsOf(message),
    ...embedsOf(message),
  ];
  return {
    id,
    position: id,
    sentAt: timeOf(id),
    author: writerOf(message, botId),
    text: textOf(message),
    attachments: attachmentsOf(message),
    quotes: quotes.filter((quote) => quote.text),
  };
}
