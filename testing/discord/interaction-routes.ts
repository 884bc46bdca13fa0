import type { Answers, Fields } from "../platform/values.ts";
import { deleteMessage, editMessage, type Results, type Routes } from "./channel-routes.ts";
import { readContent, show } from "./content.ts";
import { ensure } from "./errors.ts";
import { type DiscordMessage, type Guild, type Interaction, MessageFlag } from "./guild.ts";
import { timeOfSnowflake } from "./snowflake.ts";

const RESPOND_WITHIN_MS = 3000;

/** The routes that an interaction's token opens. `:message` may be "@original". */
export const interactionRoutes = {
  "POST /interactions/:interaction/:token/callback"(guild, args) {
    const interaction = guild.interactions.get(String(args.token));
    ensure(interaction && interaction.id === args.interaction, "unknownInteraction");
    ensure(interaction.respond, "acknowledged");
    ensure(Date.now() - timeOfSnowflake(interaction.id) <= RESPOND_WITHIN_MS, "unknownInteraction");
    interaction.respond(args);
    return undefined;
  },

  "POST /webhooks/:application/:token"(guild, args) {
    const interaction = liveInteraction(guild, args);
    const { original } = interaction;
    // Straight after a deferral, Discord takes a follow-up as the original response.
    if (original && !original.deleted && original.flags & MessageFlag.Loading) {
      return editMessage(guild, original, args, { viaWebhook: true });
    }
    return followUp(guild, interaction, args);
  },

  "GET /webhooks/:application/:token/messages/:message": (guild, args) => guild.toRaw(ownMessage(guild, args)),

  "PATCH /webhooks/:application/:token/messages/:message": (guild, args) =>
    editMessage(guild, ownMessage(guild, args), args, { viaWebhook: true }),

  "DELETE /webhooks/:application/:token/messages/:message": (guild, args) =>
    deleteMessage(guild, ownMessage(guild, args)),
} satisfies Routes;
interactionRoutes satisfies Answers<typeof interactionRoutes, Results>;

export function followUp(guild: Guild, interaction: Interaction, args: Fields): Fields {
  const content = readContent(args, { viaWebhook: true });
  const ephemeral = (content.flags & MessageFlag.Ephemeral) !== 0;
  const visibleTo = ephemeral ? interaction.user : undefined;
  const message = guild.add({ channel: interaction.channel, user: guild.botUserId, interaction, ephemeral, visibleTo });
  return show(guild, message, content);
}

function liveInteraction(guild: Guild, args: Fields): Interaction {
  const interaction = guild.interactions.get(String(args.token));
  ensure(interaction && args.application === guild.botUserId, "unknownWebhook");
  // Over a socket the fake sees each response as it is made, so it knows that there was none.
  ensure(guild.hasInteractionsEndpoint || !interaction.respond, "unknownWebhook");
  ensure(Date.now() < interaction.expiresAt, "expiredToken");
  return interaction;
}

function ownMessage(guild: Guild, args: Fields): DiscordMessage {
  const interaction = liveInteraction(guild, args);
  const message =
    args.message === "@original"
      ? interaction.original
      : guild.transcript.entries.find((entry) => entry.interaction === interaction && entry.id === args.message);
  ensure(message && !message.deleted, "unknownMessage");
  return message;
}
