import type { Bot, Channel } from "../config/bot.ts";
import { isText, type Message } from "../contract/message.ts";
import type { Arrival, IncomingMessage } from "../store/records.ts";
import { within } from "../support/time.ts";
import { controlOf } from "../turn/decide/addressing.ts";
import { asStorable, isWritten, ratesFor, reserveFor, standingOf } from "../policy/admission.ts";

/** Leaves the inbox time to store and acknowledge. */
const SCOPE_WITHIN_MS = 1000;

const scoped = (bot: Bot, channel: Channel, message: Message, rest: string) =>
  `${bot.id}/${channel.name}/${message.workspaceId}/${rest}`;

/** Never the event's id: platforms send one message again under new ones. */
export const messageKey = (bot: Bot, channel: Channel, message: Message): string =>
  scoped(bot, channel, message, `${message.channelId}/${message.id}`);

/** Who may read what is said in a channel of the message's workspace. */
export const audienceOf = (bot: Bot, channel: Channel, message: Message, channelId: string): string =>
  scoped(bot, channel, message, channelId);

export const threadIdOf = (channel: Channel, message: Message): string => `${channel.name}:${message.threadId}`;

export const defaultResourceId = (channel: Channel, message: Message): string =>
  `${channel.name}:${message.author.userId}`;

/** The custom handler for a written message. */
export const handlerFor = ({ handlers }: Bot, message: Message) =>
  isText(message) ? handlers[message.kind] : undefined;

/** A function that fails would fail at each retry too, and the message would never be stored. */
async function lockScopeOf({ lockScope, log }: Bot, channel: Channel, message: Message) {
  if (typeof lockScope !== "function") return lockScope;
  const { channelId, isDM } = message;
  try {
    const scope = lockScope({
      adapter: { name: channel.name },
      channelId,
      isDM,
      threadId: threadIdOf(channel, message),
    });
    return await within(SCOPE_WITHIN_MS, "lockScope", Promise.resolve(scope));
  } catch (error) {
    log.error('chatOptions.lockScope failed, so "thread" is used', { adapter: channel.name, channelId, error });
    return "thread";
  }
}

export async function arrivalOf(bot: Bot, channel: Channel, message: IncomingMessage): Promise<Arrival> {
  const { channelId, kind, isEdit, isDeleted, isTimedHere } = message;
  const conversationId = scoped(bot, channel, message, message.threadId);
  const [scope, standing, storable] = await Promise.all([
    lockScopeOf(bot, channel, message),
    standingOf(bot, channel, message),
    asStorable(bot, channel, message),
  ]);
  const isKeptOut = Boolean(standing?.refusal || standing?.isUnchecked);
  // A stop takes effect as it is stored, so only someone who is known to be let in has the bot's own words.
  const control = isKeptOut ? undefined : controlOf(bot, message);
  const judged = { ...storable, control, standing };
  return {
    key: messageKey(bot, channel, message),
    adapter: channel.name,
    conversationId,
    ownThreadId: scoped(bot, channel, message, message.id),
    audience: audienceOf(bot, channel, message, channelId),
    laneId: scope === "channel" ? scoped(bot, channel, message, channelId) : conversationId,
    resourceId: bot.resolveResourceId || bot.resolveThreadId ? undefined : defaultResourceId(channel, message),
    alone: Boolean(
      handlerFor(bot, message) || control || message.click || message.reaction || message.proactive || message.redo,
    ),
    onlyIfFollowed: kind === "subscribed",
    follows: isWritten(message) && !isKeptOut,
    // A mention that a later one overtook is where the following begins all the same.
    followsFromHere: kind === "mention" && !isEdit && !isTimedHere,
    // Someone who is kept out must not get new words into prompts, even by changing old ones.
    hides: isKeptOut,
    amends: Boolean(isEdit || isDeleted),
    asksAnew: kind === "mention",
    stopsTurn: control === "stop",
    rates: ratesFor(bot, judged, standing),
    message: { ...judged, reserve: reserveFor(bot, judged, standing) },
  };
}
