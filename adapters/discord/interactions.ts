// What a command and a click share.
import type { APIInteraction, InteractionContextType } from "discord-api-types/v10";
import * as z from "zod";
import { WebhookError } from "../../lib/contract/errors.ts";
import { withoutText } from "../../lib/contract/message.ts";
import { loose, type Reads } from "../../lib/support/fields.ts";
import { authorOf, discordUser, guildMember, snowflake, timeOf } from "./content.ts";
import type { DiscordPlace } from "./place.ts";
import { CHANNEL, NO_GUILD, THREAD_TYPES } from "./protocol.ts";

const SERVER_INSTALL = 0;
const DM_WITH_THE_BOT: InteractionContextType.BotDM = 1;
/** Administrator and Manage Server. */
const MANAGES = (1n << 3n) | (1n << 5n);

export const interaction = z.object({
  id: snowflake,
  token: z.string().regex(/^[\w.:=-]{1,1000}$/),
  guild_id: snowflake.nullish(),
  /** Discord has deprecated it for `channel`. */
  channel_id: snowflake.optional(),
  channel: loose(z.object({ id: loose(snowflake), type: z.number() })),
  context: loose(z.number()),
  authorizing_integration_owners: loose(z.object({ [SERVER_INSTALL]: z.unknown().optional() })),
  user: discordUser.optional(),
  member: guildMember.extend({ user: discordUser, permissions: loose(z.string().regex(/^\d{1,100}$/)) }).optional(),
});
interaction satisfies Reads<typeof interaction, APIInteraction>;

type Interaction = z.infer<typeof interaction>;

export const isManager = ({ member }: Interaction): boolean => (BigInt(member?.permissions ?? 0) & MANAGES) !== 0n;

/** The conversation is the one that a command would join there. In a DM with the bot, all is private already. */
export function envelopeOf(event: Interaction, wantsPrivacy: boolean) {
  const { id, guild_id: guild, member, context, token: secret, authorizing_integration_owners: owners } = event;
  const user = member?.user ?? event.user;
  const channel = event.channel_id ?? event.channel?.id;
  if (!user || !channel) throw new WebhookError(400, `Malformed webhook: check ${user ? "channel" : "user"}.`);
  const type = event.channel?.type ?? 0;
  // A DM between two people has the same type as one with the bot.
  const isDM = !guild && type !== CHANNEL.GroupDM && (context ?? DM_WITH_THE_BOT) === DM_WITH_THE_BOT;
  const isPrivate = wantsPrivacy && !isDM;
  const inThread = THREAD_TYPES.includes(type);
  const shared = isDM || inThread ? channel : `${channel}:commands:${user.id}`;
  const place: DiscordPlace = {
    ...{ channel, sender: user.id, secret },
    ...(owners && !(SERVER_INSTALL in owners) && { isUserInstall: true }),
    ...(isPrivate && { isPrivate }),
  };
  return {
    ...withoutText(id, id, timeOf(id), authorOf(user, member)),
    workspaceId: guild ?? NO_GUILD,
    channelId: channel,
    threadId: isPrivate ? `${channel}:private:${user.id}` : shared,
    isDM,
    inThread,
    place,
  };
}
