import type { InteractionResponseType as Ack, APIInteractionResponse, InteractionType } from "discord-api-types/v10";
import * as z from "zod";
import { WebhookError } from "../../lib/contract/errors.ts";
import type { Admits, Received, Webhook } from "../../lib/contract/webhook.ts";
import { isSameSecret } from "../../lib/support/crypto.ts";
import { loose } from "../../lib/support/fields.ts";
import { parsePayload, readJson } from "../../lib/support/parse.ts";
import { NO_PINGS } from "./body.ts";
import { click, normaliseClick } from "./clicks.ts";
import { command, normaliseCommand } from "./commands.ts";
import { timeOf } from "./content.ts";
import type { Directory } from "./directory.ts";
import { hearsReactions, normaliseDeletion, type ReactionNormaliser, readEvent } from "./events.ts";
import type { Normaliser } from "./normalise.ts";
import type { DiscordSettings } from "./options.ts";
import type { DiscordPlace } from "./place.ts";
import { type EventName, FLAG } from "./protocol.ts";
import { ratingOf } from "./ratings.ts";

const REPLAY_WINDOW_SECONDS = 300;

const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** The Chat SDK's check accepts a signature of any age, and is behind the entry point that loads discord.js. */
function createVerifier(publicKey: string) {
  const encoder = new TextEncoder();
  let key: CryptoKey | undefined;

  return async ({ headers, body }: Webhook): Promise<void> => {
    const signature = headers.get("x-signature-ed25519") ?? "";
    const timestamp = headers.get("x-signature-timestamp") ?? "";
    if (!/^[\da-f]{128}$/i.test(signature)) throw new WebhookError(401, "The Discord signature is missing.");
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= REPLAY_WINDOW_SECONDS)) {
      throw new WebhookError(401, "The Discord timestamp is too old.");
    }
    key ??= await crypto.subtle.importKey("raw", fromHex(publicKey), "Ed25519", false, ["verify"]);
    const isValid = await crypto.subtle.verify("Ed25519", key, fromHex(signature), encoder.encode(timestamp + body));
    if (!isValid) throw new WebhookError(401, "The Discord signature is invalid.");
  };
}

const interaction = z.object({ type: z.number() });
const forwarded = z.object({ type: z.string(), timestamp: loose(z.number()), data: z.unknown().optional() });

export interface Normalisers {
  directory: Directory;
  botId: string;
  admits: Admits;
  normalise: Normaliser;
  /** Missing when no handler wants reactions. */
  normaliseReaction: ReactionNormaliser | undefined;
}

function answer(content: string, flags?: number): APIInteractionResponse {
  return { type: 4 satisfies Ack.ChannelMessageWithSource, data: { content, allowed_mentions: NO_PINGS, flags } };
}

export async function readInteraction(
  payload: unknown,
  { directory, botId }: Normalisers,
): Promise<Received<DiscordPlace> & { ack?: APIInteractionResponse }> {
  switch (parsePayload(interaction, payload).type) {
    case 2 satisfies InteractionType.ApplicationCommand: {
      const message = await normaliseCommand(directory, botId, parsePayload(command, payload));
      // No later edit can change who sees the response.
      const flags = message.place.isPrivate ? FLAG.Ephemeral : undefined;
      return {
        message,
        ack: { type: 5 satisfies Ack.DeferredChannelMessageWithSource, ...(flags && { data: { flags } }) },
        isLastTry: true,
        // If the command was stored after all, its turn takes this message over.
        decline: (sentence) => answer(sentence, flags),
      };
    }
    case 3 satisfies InteractionType.MessageComponent:
      return {
        message: normaliseClick(parsePayload(click, payload)),
        ack: { type: 6 satisfies Ack.DeferredMessageUpdate },
        isLastTry: true,
        decline: (sentence) => answer(sentence, FLAG.Ephemeral),
      };
    case 5 satisfies InteractionType.ModalSubmit:
      return { ack: { type: 6 satisfies Ack.DeferredMessageUpdate } };
    case 4 satisfies InteractionType.ApplicationCommandAutocomplete:
      return { ack: { type: 8 satisfies Ack.ApplicationCommandAutocompleteResult, data: { choices: [] } } };
    case 1 satisfies InteractionType.Ping:
      return { ack: { type: 1 satisfies Ack.Pong } };
    default:
      return {};
  }
}

async function readForwarded(payload: unknown, normalisers: Normalisers): Promise<Received<DiscordPlace>> {
  const { normalise, normaliseReaction, admits, botId } = normalisers;
  const { type, timestamp, data } = parsePayload(forwarded, payload);
  const name = type.replace(/^GATEWAY_/, "") as EventName;
  const { message, deletion, reaction } = readEvent(name, data, hearsReactions(admits));
  if (message) return { message: await normalise(message) };
  if (deletion) {
    const [first, ...more] = normaliseDeletion(deletion);
    return { message: first, more };
  }
  // The forwarder's timestamp is all that tells a second reaction from a second delivery.
  const at = timestamp && timestamp > timeOf("0") ? Math.min(timestamp, Date.now()) : Date.now();
  if (!reaction) return {};
  const rating = admits.ratings ? ratingOf(reaction, botId) : undefined;
  return { rating, message: await normaliseReaction?.(reaction, { key: String(timestamp ?? ""), at }) };
}

export function createReceiver(settings: DiscordSettings, normalisers: Normalisers) {
  const verify = createVerifier(settings.publicKey);

  return async (webhook: Webhook): Promise<Received<DiscordPlace>> => {
    const token = webhook.headers.get("x-discord-gateway-token");
    if (token === null) {
      await verify(webhook);
      return readInteraction(readJson(webhook.body), normalisers);
    }
    if (!isSameSecret(token, settings.botToken)) throw new WebhookError(401, "The gateway token is wrong.");
    return readForwarded(readJson(webhook.body), normalisers);
  };
}
