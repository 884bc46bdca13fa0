import type { APIMessage, GatewayMessageCreateDispatchData } from "discord-api-types/v10";
import * as z from "zod";
import type { Attachment } from "../../lib/contract/attachment.ts";
import type { Author, Quote, Written } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { withoutMark } from "../../lib/support/mark.ts";
import { joinLines } from "../../lib/support/text.ts";
import { discordFile, filesOf } from "./attachments.ts";
import { MESSAGE, NO_GUILD } from "./protocol.ts";
import { embed, poll, reactions, textOfComponents, textOfEmbed, textOfPoll, textOfReactions, words } from "./rich.ts";

const EPOCH = 1_420_070_400_000;

export const WITH_WORDS: number[] = Object.values(MESSAGE);
/** Invisible. It ends a whisper in a DM, which may hold a sign-in link that no model should see. */
export const WHISPER_MARK = " \u2063";

export const snowflake = z.string().regex(/^\d{1,20}$/);
export const isSnowflake = (id: string) => snowflake.safeParse(id).success;
export const timeOf = (id: string): number => Number(BigInt(id) >> 22n) + EPOCH;
export const firstIdAt = (time: number): bigint => BigInt(Math.max(1, Math.floor(time) - EPOCH)) << 22n;

export const discordUser = z.object({ id: snowflake, username: words, global_name: words, bot: loose(z.boolean()) });
export const guildMember = z.object({ nick: words, roles: loose(z.array(snowflake)) });

/** All that a forward keeps of a message. */
const body = z.object({
  content: z.string().default(""),
  attachments: looseList(discordFile),
  embeds: looseList(embed),
  components: z.unknown().optional(),
  sticker_items: looseList(z.object({ name: z.string() })),
  mentions: looseList(discordUser),
  flags: loose(z.number()),
});

export const ownMessage = body.extend({
  id: snowflake,
  channel_id: snowflake,
  type: z.number().default(0),
  author: discordUser,
  webhook_id: words,
  mention_roles: looseList(snowflake),
  mention_channels: looseList(z.object({ id: snowflake, name: z.string() })),
  poll: loose(poll),
  reactions,
  activity: loose(z.object({ type: z.number() })),
  application: loose(z.object({ name: words })),
  shared_client_theme: z.unknown().optional(),
  message_snapshots: looseList(z.object({ message: body })),
  message_reference: loose(z.object({ message_id: words, channel_id: words, guild_id: words })),
  thread: loose(z.object({ message_count: z.number() })),
  interaction_metadata: loose(z.object({ id: z.string() })),
});

export const discordMessage = ownMessage.extend({
  member: loose(guildMember),
  mentions: looseList(discordUser.extend({ member: loose(guildMember) })),
  referenced_message: loose(ownMessage),
});
discordMessage satisfies Reads<typeof discordMessage, APIMessage | GatewayMessageCreateDispatchData>;

export type DiscordMessage = z.infer<typeof discordMessage>;
export type DiscordUser = z.infer<typeof discordUser>;
type Body = z.infer<typeof body> & Partial<z.infer<typeof ownMessage>>;

export const authorOf = (user: DiscordUser, member?: z.infer<typeof guildMember> | undefined): Author => ({
  userId: user.id,
  name: member?.nick ?? user.global_name ?? user.username,
  roles: member?.roles,
});

/** What its author wrote. */
const textOf = (message: Body) =>
  joinLines([
    withoutMark(message.content),
    textOfComponents(message.components),
    message.poll && textOfPoll(message.poll),
    ...message.sticker_items.map(({ name }) => `[sticker: ${name}]`),
    ...message.attachments.map(
      ({ filename, description }) => description && description !== filename && `[${filename} shows: ${description}]`,
    ),
    message.activity && `[invitation to ${message.application?.name ?? "an activity"}]`,
    Boolean(message.shared_client_theme) && "[a theme for Discord]",
  ]);

const embedsOf = ({ embeds, reactions = [] }: Body): Quote[] => [
  ...embeds.map((each): Quote => ({ kind: "embed", author: each.author?.name, text: textOfEmbed(each) })),
  { kind: "embed", text: textOfReactions(reactions) },
];

const quoted = (message: Body): string =>
  joinLines([
    textOf(message),
    ...embedsOf(message).flatMap(({ author, text }) => [author, text]),
    ...filesOf(message).map(({ name }) => `[file: ${name}]`),
    ...(message.message_snapshots ?? []).map((snapshot) => `[forwarded]\n${quoted(snapshot.message)}`),
  ]);

/** Nobody can edit a message down to nothing, so one that is edited and empty has had its content withheld. */
export const isEmpty = ({ content, attachments, embeds, components, poll }: Body): boolean =>
  !content && !attachments.length && !embeds.length && !textOfComponents(components) && !poll;

/** The message's own files, and then those of what it forwards. */
export const attachmentsOf = (message: DiscordMessage): Attachment[] =>
  [message, ...message.message_snapshots.map((snapshot) => snapshot.message)].flatMap(filesOf);

export const writerOf = (
  { author, member, webhook_id: webhook }: Pick<DiscordMessage, "author" | "member" | "webhook_id">,
  botId: string,
): Author => ({
  ...authorOf(author, member),
  isBot: Boolean(author.bot || webhook) || undefined,
  isMe: author.id === botId || undefined,
});

/** The files of a message that another one asks about. */
export const quotedFiles = (message: DiscordMessage | undefined): Attachment[] =>
  message ? attachmentsOf(message).map((file) => ({ ...file, messageId: message.id })) : [];

/** A message that is replied to, or asked about. */
export function quoteOf(message: DiscordMessage | undefined, botId: string): Quote {
  if (!message) return { kind: "reply", text: "[It was deleted, or Discord could not load it.]" };
  const writer = writerOf(message, botId);
  const isWhisper = writer.isMe && message.content.endsWith(WHISPER_MARK);
  const text = (!isWhisper && quoted(message)) || "[It has no content that the bot may read.]";
  const original = {
    id: message.id,
    channelId: message.channel_id,
    fileIds: attachmentsOf(message).map(({ id }) => id),
  };
  return { kind: "reply", author: writer.name, text, source: writer, original };
}

function forwardsOf({ message_snapshots: snapshots, message_reference: reference }: DiscordMessage): Quote[] {
  const { channel_id: channelId = "", message_id: messageId = "", guild_id: workspaceId = NO_GUILD } = reference ?? {};
  return snapshots.map(({ message }) => {
    const fileIds = filesOf(message).map(({ id }) => id);
    const original = messageId ? { id: messageId, workspaceId, channelId, fileIds } : undefined;
    return { kind: "forward", text: quoted(message), source: { channelId, messageId, fileIds }, original };
  });
}

export function toWritten(message: DiscordMessage, botId: string): Written {
  const { id, type, referenced_message: replied } = message;
  const quotes = [
    ...(replied || type === MESSAGE.Reply ? [quoteOf(replied, botId)] : []),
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
    quotes: quotes.filter(({ kind, author, text }) => text || (kind === "embed" && author)),
  };
}
