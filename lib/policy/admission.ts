import type { Bot, Channel } from "../config/bot.ts";
import { hearsayFor } from "./bystanders.ts";
import type { Accounts, Admission } from "../store/budgets.ts";
import type { IncomingMessage } from "../store/records.ts";
import { within } from "../support/time.ts";

/** Leaves the inbox time to store and acknowledge. */
const JUDGE_WITHIN_MS = 1000;

export const isWritten = ({ kind }: IncomingMessage) => kind === "mention" || kind === "dm" || kind === "subscribed";

/** The bot's own notes and posts, and deletions, ask for nothing. */
export const isExempt = ({ kind, proactive, isDeleted }: IncomingMessage): boolean =>
  kind === "expiry" || proactive?.post !== undefined || Boolean(isDeleted);

/** A scheduled prompt has none until its turn comes, as its author's rights may change before then. */
export async function standingOf(bot: Bot, channel: Channel, message: IncomingMessage): Promise<Admission | undefined> {
  if (isExempt(message)) return {};
  if (message.proactive) return undefined;
  try {
    return await within(JUDGE_WITHIN_MS, "Checking access", bot.policy.judge(channel, message));
  } catch (error) {
    bot.log.warn("Access could not be checked, so the message's turn tries again", { adapter: channel.name, error });
    return { isUnchecked: true };
  }
}

/** Quotes are judged before they are stored, so that no handler, prompt, summary or search has withheld words. */
export const asStorable = (bot: Bot, channel: Channel, message: IncomingMessage) =>
  message.quotes.length ? hearsayFor(bot, channel, message, JUDGE_WITHIN_MS).withCheckedQuotes(message) : message;

/** The accounts that count a message. A refused one uses up nobody's but its author's, which bounds their notices. */
export function ratesFor(
  { policy }: Bot,
  message: IncomingMessage,
  { payer, refusal }: Admission = {},
): Accounts | undefined {
  if (!payer || !isWritten(message)) return undefined;
  if (refusal) return message.kind === "subscribed" ? undefined : policy.rates({ user: payer.user });
  return message.control === "stop" ? undefined : policy.rates(payer);
}

/** What the message's claim reserves, if it may lead to a model call. */
export const reserveFor = ({ policy }: Bot, message: IncomingMessage, { payer, refusal }: Admission = {}) =>
  payer && !refusal && isWritten(message) && !message.control ? policy.reservation(payer) : undefined;
