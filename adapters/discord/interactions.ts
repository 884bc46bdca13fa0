import type { APIChatInputApplicationCommandInteraction, APIMessageComponentInteraction } from "discord-api-types/v10";
import * as z from "zod";
import { WebhookError } from "../../lib/contract/errors.ts";
import { type Message, withoutText } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import {
  authorOf,
  discordFile,
  discordUser,
  guildMember,
  isSnowflake,
  snowflake,
  timeOf,
  toAttachment,
} from "./content.ts";
import { bareTextOf } from "./normalise.ts";
import { isOwnCustomId, readCustomId } from "./panel.ts";
import type { DiscordPlace } from "./place.ts";
import { CHANNEL, NO_GUILD, THREAD_TYPES } from "./protocol.ts";

const SERVER_INSTALL = 0;
/** Administrator and Manage Server. */
const MANAGES = (1n << 3n) | (1n << 5n);

const interaction = z.object({
  id: snowflake,
  token: z.string().regex(/^[\w.:=-]{1,1000}$/),
  guild_id: snowflake.nullish(),
  /** Discord has deprecated it for `channel`. */
  channel_id: snowflake.optional(),
  channel: loose(z.object({ id: loose(snowflake), type: z.number() })),
  authorizing_integration_owners: loose(z.object({ [SERVER_INSTALL]: z.unknown().optional() })),
  user: discordUser.optional(),
  member: guildMember.extend({ user: discordUser, permissions: loose(z.string().regex(/^\d{1,100}$/)) }).optional(),
});

export const command = interaction.extend({
  data: z.object({
    options: looseList(z.object({ value: z.string() })),
    resolved: loose(z.object({ attachments: z.record(z.string(), discordFile) })),
  }),
});
command satisfies Reads<typeof command, APIChatInputApplicationCommandInteraction>;

const customId = z.object({ custom_id: z.string() });
const rows = z.object({ components: looseList(z.object({ components: looseList(customId) })) });
const anyComponent = z.object({ data: customId, message: loose(rows) });
anyComponent satisfies Reads<typeof anyComponent, APIMessageComponentInteraction>;

export const click = interaction.extend({ data: customId, message: z.object({ id: snowflake }) });
click satisfies Reads<typeof click, APIMessageComponentInteraction>;

/** What a command and a click share. The conversation is the one that a command would join there. */
function common({ id, guild_id: guild, member, ...rest }: z.infer<typeof interaction>) {
  const user = member?.user ?? rest.user;
  const channel = rest.channel_id ?? rest.channel?.id;
  if (!user || !channel) throw new WebhookError(400, `Malformed webhook: check ${user ? "channel" : "user"}.`);
  const type = rest.channel?.type ?? 0;
  const isDM = !guild && type !== CHANNEL.GroupDM;
  const inThread = THREAD_TYPES.includes(type);
  return {
    ...withoutText(id, id, timeOf(id), authorOf(user, member)),
    workspaceId: guild ?? NO_GUILD,
    channelId: channel,
    threadId: isDM || inThread ? channel : `${channel}:commands:${user.id}`,
    isDM,
    inThread,
  };
}

function placeOf(event: z.infer<typeof interaction>, channel: string, sender: string): DiscordPlace {
  const { token: secret, authorizing_integration_owners: owners } = event;
  return { channel, sender, secret, ...(owners && !(SERVER_INSTALL in owners) && { isUserInstall: true }) };
}

export function normaliseCommand(event: z.infer<typeof command>, botId: string): Message<DiscordPlace> {
  const message = common(event);
  const files = event.data.resolved?.attachments ?? {};
  // The value of a file's option is its id.
  const text = event.data.options.flatMap(({ value }) => (Object.hasOwn(files, value) ? [] : value)).join("\n");
  return {
    ...message,
    text,
    attachments: Object.values(files).map(toAttachment),
    bareText: bareTextOf(text, [botId]),
    kind: message.isDM ? "dm" : "mention",
    place: { ...placeOf(event, message.channelId, message.author.userId), interaction: event.id },
  };
}

/** A panel holds no buttons but its own, so whatever comes from one is ours, however garbled. */
export function isOwnComponent(payload: unknown): boolean {
  const { data, message } = anyComponent.safeParse(payload).data ?? {};
  const buttons = message?.components.flatMap((row) => row.components) ?? [];
  return [data, ...buttons].some((button) => isOwnCustomId(button?.custom_id));
}

export function normaliseClick(event: z.infer<typeof click>): Message<DiscordPlace> {
  const message = common(event);
  const { channelId: channel, isDM, inThread } = message;
  // The turn answers where the click was, so a forged button must not reach a conversation that is held elsewhere.
  // A mention that got no thread is held in its channel, under the mention's id.
  const isHeldHere = (threadId: string) =>
    threadId.split(":")[0] === channel || (!isDM && !inThread && isSnowflake(threadId));
  const target = readCustomId(event.data.custom_id);
  const { requestId, choice, threadId } =
    target && isHeldHere(target.threadId) ? target : { requestId: "", choice: "", threadId: message.threadId };
  const isShared = threadId !== channel;
  const replyTo = isShared ? event.message.id : undefined;
  return {
    ...message,
    author: { ...message.author, isManager: (BigInt(event.member?.permissions ?? 0) & MANAGES) !== 0n },
    kind: "click",
    click: { requestId, choice },
    threadId,
    inThread: inThread && !isShared,
    place: { ...placeOf(event, channel, message.author.userId), replyTo, click: event.id },
  };
}
