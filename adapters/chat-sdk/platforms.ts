import type { Adapter as ChatSdkAdapter, Message as ChatSdkMessage } from "chat";
import { ConfigError } from "../../lib/contract/errors.ts";

class AlwaysEmptyMap extends Map {
  override set(): this {
    return this;
  }
}

const TELEGRAM: Platform = {
  maxSize: 4096,
  edits: true,
  // Telegram allows one message a second in a chat, and twenty a minute in a group.
  paceMs: { dm: 1100, group: 3100 },
  uploads: true,
  commandsAreMessages: true,
  editsAreMessages: true,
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
    Reflect.set(sdk, "messageCache", new AlwaysEmptyMap());
  },
};

/** What the Chat SDK's interface does not tell about a platform. */
export interface Platform {
  /** The longest message, in UTF-16 units after the adapter's formatting. */
  maxSize: number;
  edits?: boolean;
  /** The time between edits of a growing message. Left out: an answer appears when it is complete. */
  paceMs?: { dm: number; group: number };
  /** Some adapters drop files without an error, so uploads are tried only where they are known to arrive. */
  uploads?: boolean;
  /** Matches the first character of a group mention of the platform's own. */
  groupMention?: RegExp;
  /** Markdown that notifies a person or a group. */
  mention?(id: string): string;
  /** For a platform that numbers a chat's messages in order. The adapter must accept the number as an id. */
  numberOf?(messageId: string): string;
  /** Corrects the adapter's idea of a message's thread. */
  threadOf?(message: ChatSdkMessage): string;
  /** A command is an ordinary message, which `parseMessage` reads. */
  commandsAreMessages?: boolean;
  /** An edit is passed on as a message, with the time of the edit. */
  editsAreMessages?: boolean;
  /** Each message says rightly whether it is from a DM, so the platform is never asked. */
  hasNoGroupDMs?: boolean;
  /** Once a webhook has handed something over, nothing more will come of it. */
  handsOverAtOnce?: boolean;
  prepare?(sdk: ChatSdkAdapter): void;
}

const EDITED = { edits: true, paceMs: { dm: 1500, group: 1500 } };

// Where the limit is in bytes, the size allows for three bytes a unit and for the envelope.
const PLATFORMS: Record<string, Platform> = {
  telegram: TELEGRAM,
  teams: { ...EDITED, maxSize: 7000, uploads: true },
  gchat: { ...EDITED, maxSize: 4000, mention: (id) => `<users/${id.replace(/^users\//, "")}>` },
  github: { maxSize: 60_000, edits: true, groupMention: /(?<![\w/])@(?=[\w-]+\/[\w-])/g },
  linear: { maxSize: 10_000 },
  whatsapp: { maxSize: 4096 },
  messenger: { maxSize: 2000 },
};

export const platformOf = (name: string): Platform => PLATFORMS[name] ?? { maxSize: 1500 };
