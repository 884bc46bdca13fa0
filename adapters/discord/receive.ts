import * as z from "zod";
import { WebhookError } from "../../lib/contract/errors.ts";
import type { Received, Webhook } from "../../lib/contract/webhook.ts";
import { loose } from "../../lib/support/fields.ts";
import { parsePayload, readJson } from "../../lib/support/parse.ts";
import { isSameSecret } from "../../lib/support/secret.ts";
import { FLAG, NO_PINGS } from "./body.ts";
import { DELETION_EVENTS, editedAtOf, gatewayDeletion, normaliseDeletion } from "./changes.ts";
import { timeOf } from "./content.ts";
import { click, command, isOwnComponent, normaliseClick, normaliseCommand } from "./interactions.ts";
import { gatewayMessage, type Normaliser } from "./normalise.ts";
import type { DiscordSettings } from "./options.ts";
import type { DiscordPlace } from "./place.ts";
import { gatewayReaction, REACTION_EVENTS, type ReactionNormaliser } from "./reactions.ts";
import { createVerifier } from "./verify.ts";

const INTERACTION = { ping: 1, command: 2, component: 3, autocomplete: 4, modal: 5 };
const RESPONSE = { pong: 1, message: 4, deferredMessage: 5, deferredUpdate: 6, choices: 8 };

const interaction = z.object({ type: z.number() });
const forwarded = z.object({ type: z.string(), timestamp: loose(z.number()), data: z.unknown().optional() });

export interface Normalisers {
  normalise: Normaliser;
  /** Missing when no handler wants reactions. */
  normaliseReaction: ReactionNormaliser | undefined;
}

const answerWith = (fields: object) => (content: string) => ({
  type: RESPONSE.message,
  data: { content, allowed_mentions: NO_PINGS, ...fields },
});

function receiveInteraction(payload: unknown, botId: string): Received<DiscordPlace> {
  switch (parsePayload(interaction, payload).type) {
    case INTERACTION.command:
      return {
        message: normaliseCommand(parsePayload(command, payload), botId),
        ack: { type: RESPONSE.deferredMessage },
        isLastTry: true,
        // Not ephemeral: if the command was stored after all, its answer takes this message's place.
        decline: answerWith({}),
      };
    case INTERACTION.component:
      return {
        ack: { type: RESPONSE.deferredUpdate },
        ...(isOwnComponent(payload) && {
          message: normaliseClick(parsePayload(click, payload)),
          isLastTry: true,
          decline: answerWith({ flags: FLAG.ephemeral }),
        }),
      };
    case INTERACTION.modal:
      return { ack: { type: RESPONSE.deferredUpdate } };
    case INTERACTION.autocomplete:
      return { ack: { type: RESPONSE.choices, data: { choices: [] } } };
    case INTERACTION.ping:
      return { ack: { type: RESPONSE.pong } };
    default:
      return {};
  }
}

async function readForwarded(payload: unknown, normalisers: Normalisers): Promise<Received<DiscordPlace>> {
  const { normalise, normaliseReaction } = normalisers;
  const { type, timestamp, data } = parsePayload(forwarded, payload);
  const name = type.replace(/^GATEWAY_/, "");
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
