import type { APIInteractionResponse, InteractionResponseType, InteractionType } from "discord-api-types/v10";
import * as z from "zod";
import { WebhookError } from "../../lib/contract/errors.ts";
import type { Received, Webhook } from "../../lib/contract/webhook.ts";
import { loose } from "../../lib/support/fields.ts";
import { parsePayload, readJson } from "../../lib/support/parse.ts";
import { isSameSecret } from "../../lib/support/secret.ts";
import { NO_PINGS } from "./body.ts";
import { DELETION_EVENTS, editedAtOf, gatewayDeletion, normaliseDeletion } from "./changes.ts";
import { timeOf } from "./content.ts";
import { click, command, isOwnComponent, normaliseClick, normaliseCommand } from "./interactions.ts";
import { gatewayMessage, type Normaliser } from "./normalise.ts";
import type { DiscordSettings } from "./options.ts";
import type { DiscordPlace } from "./place.ts";
import type { EventName, Some } from "./protocol.ts";
import { FLAG } from "./protocol.ts";
import { gatewayReaction, REACTION_EVENTS, type ReactionNormaliser } from "./reactions.ts";
import { createVerifier } from "./verify.ts";

const INTERACTION = {
  Ping: 1,
  ApplicationCommand: 2,
  MessageComponent: 3,
  ApplicationCommandAutocomplete: 4,
  ModalSubmit: 5,
} satisfies Some<typeof InteractionType>;
const RESPONSE = {
  Pong: 1,
  ChannelMessageWithSource: 4,
  DeferredChannelMessageWithSource: 5,
  DeferredMessageUpdate: 6,
  ApplicationCommandAutocompleteResult: 8,
} satisfies Some<typeof InteractionResponseType>;

const interaction = z.object({ type: z.number() });
const forwarded = z.object({ type: z.string(), timestamp: loose(z.number()), data: z.unknown().optional() });

export interface Normalisers {
  normalise: Normaliser;
  /** Missing when no handler wants reactions. */
  normaliseReaction: ReactionNormaliser | undefined;
}

const answerWith =
  (flags?: number) =>
  (content: string): APIInteractionResponse => ({
    type: RESPONSE.ChannelMessageWithSource,
    data: { content, allowed_mentions: NO_PINGS, flags },
  });

function receiveInteraction(
  payload: unknown,
  botId: string,
): Received<DiscordPlace> & { ack?: APIInteractionResponse } {
  switch (parsePayload(interaction, payload).type) {
    case INTERACTION.ApplicationCommand:
      return {
        message: normaliseCommand(parsePayload(command, payload), botId),
        ack: { type: RESPONSE.DeferredChannelMessageWithSource },
        isLastTry: true,
        // Not ephemeral: if the command was stored after all, its answer takes this message's place.
        decline: answerWith(),
      };
    case INTERACTION.MessageComponent:
      return {
        ack: { type: RESPONSE.DeferredMessageUpdate },
        ...(isOwnComponent(payload) && {
          message: normaliseClick(parsePayload(click, payload)),
          isLastTry: true,
          decline: answerWith(FLAG.Ephemeral),
        }),
      };
    case INTERACTION.ModalSubmit:
      return { ack: { type: RESPONSE.DeferredMessageUpdate } };
    case INTERACTION.ApplicationCommandAutocomplete:
      return { ack: { type: RESPONSE.ApplicationCommandAutocompleteResult, data: { choices: [] } } };
    case INTERACTION.Ping:
      return { ack: { type: RESPONSE.Pong } };
    default:
      return {};
  }
}

async function readForwarded(payload: unknown, normalisers: Normalisers): Promise<Received<DiscordPlace>> {
  const { normalise, normaliseReaction } = normalisers;
  const { type, timestamp, data } = parsePayload(forwarded, payload);
  const name = type.replace(/^GATEWAY_/, "") as EventName;
  if (name === "MESSAGE_CREATE") return { message: await normalise(parsePayload(gatewayMessage, data)) };
  const editedAt = name === "MESSAGE_UPDATE" && editedAtOf(data);
  if (editedAt) return { message: await normalise({ ...parsePayload(gatewayMessage, data), editedAt }) };
  if (DELETION_EVENTS.includes(name)) {
    const [message, ...more] = normaliseDeletion(parsePayload(gatewayDeletion, data));
    return { message, more };
  }
  const added = REACTION_EVENTS.get(name);
  if (added === undefined || !normaliseReaction) return {};
  // The forwarder's timestamp is all that tells a second reaction from a second delivery.
  const at = timestamp && timestamp > timeOf("0") ? Math.min(timestamp, Date.now()) : Date.now();
  const occurrence = { added, key: String(timestamp ?? ""), at };
  return { message: await normaliseReaction(parsePayload(gatewayReaction, data), occurrence) };
}

export function createReceiver(settings: DiscordSettings, normalisers: Normalisers) {
  const verify = createVerifier(settings.publicKey);

  return async (webhook: Webhook): Promise<Received<DiscordPlace>> => {
    const token = webhook.headers.get("x-discord-gateway-token");
    if (token === null) {
      await verify(webhook);
      return receiveInteraction(readJson(webhook.body), settings.applicationId);
    }
    if (!isSameSecret(token, settings.botToken)) throw new WebhookError(401, "The gateway token is wrong.");
    return readForwarded(readJson(webhook.body), normalisers);
  };
}
