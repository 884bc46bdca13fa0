import { ConfigError } from "../../lib/contract/errors.ts";
import type { Platform } from "./platforms.ts";

class Forgetful extends Map {
  override set(): this {
    return this;
  }
}

export const TELEGRAM: Platform = {
  maxSize: 4096,
  edits: true,
  // Telegram allows one message a second in a chat, and twenty a minute in a group.
  paceMs: { dm: 1100, group: 3100 },
  uploads: true,
  commandsAreMessages: true,
  hasNoGroupDMs: true,
  handsOverAtOnce: true,
  mention: (id) => (/^\d+$/.test(id) ? `[@${id}](tg://user?id=${id})` : `@${id.replace(/^@/, "")}`),
  numberOf: (messageId) => messageId.slice(messageId.lastIndexOf(":") + 1),
  threadOf({ threadId, raw }) {
    // Outside forums a reply has a thread id too, which would part it from the conversation that it answers.
    const { message_thread_id, is_topic_message } = raw as { message_thread_id?: number; is_topic_message?: boolean };
    return message_thread_id && !is_topic_message ? threadId.replace(/:\d+$/, "") : threadId;
  },
  prepare(sdk) {
    if (!Reflect.get(sdk, "secretToken") && !Reflect.get(sdk, "allowUnverifiedWebhooks")) {
      throw new ConfigError("createTelegramAdapter(): set secretToken or TELEGRAM_WEBHOOK_SECRET_TOKEN.");
    }
    // It would keep every message for the life of the process, to serve history that is never asked for here.
    Reflect.set(sdk, "messageCache", new Forgetful());
  },
};
