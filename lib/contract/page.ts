import type { CardElement } from "chat";
import type { ShownReply } from "./reply.ts";

/** How text is shown in one place. */
export interface Style {
  plain: boolean;
  /** The most that `measure` may return for one formatted page. */
  maxSize: number;
  measure(text: string): number;
  /** How much of the first page a native stream needs for this progress. */
  roomFor?(progress: Progress): number;
  /** `live` text is still being written, and may end in the middle of its markup. */
  format(source: string, live: boolean): string;
  /** How a message grows: in a native stream, by edits, or not at all. */
  grows: "stream" | "edit" | "never";
  updateIntervalMs: number;
  /** The share of a workspace-wide rate limit that one update uses, as time. */
  updateCostMs: number;
}

/** A tool call, as a line of progress. */
export interface Task {
  id: string;
  title: string;
  status: "pending" | "in_progress" | "complete" | "error";
  details?: string | undefined;
  output?: string | undefined;
}

export interface Progress {
  layout: "timeline" | "grouped";
  title?: string | undefined;
  tasks: Task[];
}

export interface Button {
  /** At most 75 characters. */
  label: string;
  /** At most 8 letters or digits. It comes back in the `Click`. */
  choice: string;
  tone?: "primary" | "danger";
}

/** A card that the bot makes itself: a tool call, an approval or a question. Every string is literal text. */
export interface Panel {
  /** At most 150 characters. */
  title: string;
  /** At most 1,500 characters. */
  text?: string | undefined;
  /** Shown exactly, in a fixed-width font. At most 1,500 characters, with no backtick. */
  code?: string | undefined;
  /** Small print, at most 300 characters. */
  note?: string | undefined;
  /** A click must come back as a message with this `threadId`. `requestId` is at most 20 letters, digits and dashes. */
  request?: { requestId: string; threadId: string; buttons: Button[] } | undefined;
}

/** The one person or group that a page notifies. It comes from the configuration, never from a model. */
export type Ping = { user: string } | { role: string };

/** As much of a reply as fits one platform message. */
export interface Page {
  text: string;
  plain: boolean;
  /** With a card or a panel, `text` is the summary for notifications. Showing a page clears any earlier buttons. */
  card?: CardElement | undefined;
  panel?: Panel | undefined;
  /** Only where the style grows in a stream. `text` may then be empty, and `progressText` stands in for it in an edit. */
  progress?: Progress | undefined;
  progressText?: string | undefined;
  /** The adapter puts the mention before the text. There is room for it. */
  ping?: Ping | undefined;
  /** Only for an adapter that `showsParts`. `text` is then its closing text, and may be empty. */
  reply?: ShownReply | undefined;
  /** An answer ends here, so far. A platform that has buttons to rate it shows them in the same write. */
  isRateable?: boolean | undefined;
  /** Its text will not change again. */
  final: boolean;
}

/** What a platform message is known to show. */
export interface Shown {
  /** The message's position, wherever the platform reveals one. */
  id: string;
  /** Missing when it is not known. */
  text?: string | undefined;
  /** It is, or may be, an open native stream. */
  streaming?: boolean | undefined;
  /** When, by `Date.now()`, an open stream that is still being written must give way to a new one. */
  renewAt?: number | undefined;
  /** What it has been sent of the page's progress. */
  progress?: Progress | undefined;
  /** The page's own `reply`. */
  reply?: ShownReply | undefined;
  /** It holds an uploaded file of this name, and is never edited or removed. */
  fileName?: string | undefined;
}

/** Identifies a write, so that it can be recognised if its response is lost. */
export interface Stamp {
  reference: string;
  /** At most 25 characters. The same for each try at creating one message. */
  nonce: string;
  /** Higher for each later owner of the conversation. */
  fence: number;
  /** The turn has no message yet. */
  isFirst: boolean;
  /** The message's id is stored, so it needs no mark any more. */
  isRecorded?: boolean;
}

export interface Search {
  reference: string;
  /** The position of the question, or of the conversation's previous answer if that came later. */
  after: string;
  /** The messages that are known to be the turn's, marked or not. */
  knownIds?: string[];
  /** New pages whose response was lost. Where no mark can tell, each accounts for one message with its whole text. */
  lost?: Page[];
  /** An earlier owner may have left messages that it did not record, up to this time in milliseconds since 1970. */
  unrecordedUntil?: number | undefined;
}

/** A message that `find` reports. These fields are only for a search that has `unrecordedUntil`. */
export interface Found extends Shown {
  /** Nothing says whose it is, the turn's or another's. This is its text, as the platform gives it back. */
  unprovenText?: string;
  isOpenStream?: boolean;
}
