import type { Log } from "../contract/host.ts";
import { isText } from "../contract/message.ts";
import { triggerOf } from "../contract/trigger.ts";
import type { Accounts, Admission } from "../store/budgets.ts";
import type { Claim, IncomingMessage } from "../store/records.ts";
import { within } from "../support/time.ts";
import type { Access } from "./access.ts";
import type { Policy } from "./index.ts";

/** The bot's own notes and posts, and deletions, ask for nothing. */
export const isExempt = ({ kind, proactive, isDeleted }: IncomingMessage): boolean =>
  kind === "expiry" || proactive?.post !== undefined || Boolean(isDeleted);

/** A scheduled prompt has none until its turn comes, as its author's rights may change before then. */
export async function admissionOf(
  access: Access,
  message: IncomingMessage,
  withinMs: number,
  log: Log,
): Promise<Admission | undefined> {
  if (isExempt(message)) return {};
  if (message.proactive) return undefined;
  try {
    return await within(withinMs, "Checking access", access.judgeMessage(message));
  } catch (error) {
    log.warn("Access could not be checked, so the message's turn tries again", { error });
    return { isUnchecked: true };
  }
}

/** The accounts that count a message. A refused one uses up nobody's but its author's, which bounds their notices. */
export function ratesFor(
  policy: Policy,
  message: IncomingMessage,
  { payer, refusal }: Admission = {},
  set?: Claim["settings"],
): Accounts | undefined {
  if (!payer || !(isText(message) || message.action)) return undefined;
  // A trigger's event was counted as it came.
  if (triggerOf(message.author)) return undefined;
  if (refusal) return message.kind === "subscribed" ? undefined : policy.rates({ user: payer.user }, set);
  return message.control === "stop" ? undefined : policy.rates(payer, set);
}

/** What the message's claim reserves, if it may lead to a model call. */
export const reserveFor = (policy: Policy, message: IncomingMessage, { payer, refusal }: Admission = {}) =>
  payer && !refusal && isText(message) && !message.control ? policy.reservation(payer) : undefined;
