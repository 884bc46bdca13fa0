import { ModelError } from "../model/error.ts";
import type { Bot } from "../config/bot.ts";
import type { Host, Log } from "../contract/host.ts";
import type { Claim } from "../store/records.ts";
import { withFields } from "../support/log.ts";

/** A line about a model's failure waits until it is known whether the provider's reason may be written. */
export function turnLog(bot: Bot, { turn, conversation, messages: [question] }: Claim, host: Host): Log {
  const log = withFields(bot.log, { reference: turn.reference, conversation: conversation.id });
  const at =
    (write: Log["warn"]): Log["warn"] =>
    (message, fields) => {
      if (!(fields?.error instanceof ModelError) || "isPublic" in fields) return write(message, fields);
      const asking = bot.observer.isPrivate(conversation.adapter, question);
      host.waitUntil(asking.then((isPrivate) => write(message, { ...fields, isPublic: !isPrivate })));
    };
  return { ...log, warn: at(log.warn), error: at(log.error) };
}
