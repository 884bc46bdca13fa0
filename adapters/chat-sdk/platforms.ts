import type { Adapter as ChatSdkAdapter, Message as ChatSdkMessage } from "chat";
import { TELEGRAM } from "./telegram.ts";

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
