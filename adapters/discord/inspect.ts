import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import type { Inspection } from "../../lib/contract/history.ts";
import { discordMessage, isEmpty } from "./content.ts";
import type { Services } from "./gateway/context.ts";
import { DEFAULT_AND_REPLY, type MessageEvent } from "./normalise.ts";
import { CODES, NO_GUILD } from "./protocol.ts";

const WITHHELD =
  "Discord gives the bot none of its text. Unless it is only a sticker, switch on Message Content Intent under Bot in the Developer Portal.";

const isTokenRefused = (error: unknown) => codeOf(error) === 0 || codeOf(error) === 401;

function whyUnread(error: unknown): string {
  const code = codeOf(error);
  if (!isLasting(error)) return "Discord did not answer when asked for the message. Try again in a moment.";
  if (code === CODES.UnknownMessage) return "The message was deleted, or never existed in that channel.";
  if (code === CODES.UnknownChannel) return "Its channel or thread was deleted, or never existed.";
  if (isTokenRefused(error)) return "Discord refuses DISCORD_BOT_TOKEN. Reset it under Bot in the Developer Portal.";
  return "The bot has no access to that channel. Add it to the server, and give it View Channel and Read Message History there.";
}

function whyIgnored({ author, webhook_id: webhook, type }: MessageEvent, { botId, admits }: Services): string {
  if (author.id === botId || webhook === botId) return "It is the bot's own message.";
  if (!DEFAULT_AND_REPLY.includes(type)) return "It is a system message, or another app's answer to a command.";
  if ((author.bot || webhook) && !admits.bots.includes(author.id))
    return `It was written by another bot or a webhook. To have it heard, add ${author.id} to allowBots.`;
  return "It does not mention the bot, and is in neither a thread nor an autoRespond channel.";
}

/** Reads a message, and puts it through what an event from the socket goes through. */
export async function inspect(services: Services, linked: Omit<Inspection, "message" | "why">): Promise<Inspection> {
  const { api, directory, normalise } = services;
  const { channelId, messageId } = linked;
  if (!messageId) return { ...linked, why: "The link points at a channel. Use Copy Message Link on the message." };
  try {
    const [{ guild_id, type }, read] = await Promise.all([
      directory.channel(channelId),
      api("GET /channels/:channel/messages/:message", { channel: channelId, message: messageId }),
    ]);
    // A link can claim any server for any channel.
    const found = { ...linked, workspaceId: guild_id ?? NO_GUILD };
    const event = { ...discordMessage.parse(read), guild_id, channel_type: type };
    const message = await normalise(event);
    if (!message) return { ...found, why: whyIgnored(event, services) };
    const isWithheld = (message.kind === "subscribed" || message.isAutomatic) && isEmpty(event);
    return isWithheld ? { ...found, why: WITHHELD } : { ...found, message };
  } catch (error) {
    return { ...linked, why: whyUnread(error), isUnread: !isLasting(error) || isTokenRefused(error) };
  }
}
