import type { ToolSet } from "ai";
import type { CardElement } from "chat";
import type { AccessLookups } from "./access.ts";
import type { Env, Fetch, Host, Log } from "./host.ts";
import type { Listening } from "./listener.ts";
import type { Attachment, Author, Message, Place, Written } from "./message.ts";
import type { ShownReply } from "./reply.ts";

export interface Webhook {
  method: string;
  url: string;
  headers: Headers;
  body: string;
  /** Keeps work alive that may outlast the response. */
  waitUntil?: Host["waitUntil"];
}

/** The `workspaceId` of what belongs to no workspace, as Discord's DMs and group DMs do. All of it is private. */
export const NO_WORKSPACE = "@me";

export type ChannelRef = Pick<Message, "workspaceId" | "channelId">;

/** Who loses a way in: a person everywhere, a person in one workspace, or all of a workspace. */
export type Losing = { userId: string; workspaceId?: string } | { userId?: undefined; workspaceId: string };

export interface Received<P extends Place = Place> {
  message?: Message<P> | undefined;
  /** For a platform that sends several messages in one webhook: those after the first. */
  more?: Message<P>[] | undefined;
  /** A channel that this delivery shows to be a group DM, whether or not it holds a message for the bot. */
  privateChannel?: ChannelRef | undefined;
  /** The acknowledgement's JSON body. It is sent only once the message is stored. */
  ack?: object;
  /** Replaces `ack`, for a platform that wants something other than JSON. */
  response?: Response;
  /** The platform says that it has tried this delivery before. */
  mayRepeat?: boolean;
  /** The platform will not send this delivery again if it is refused. */
  isLastTry?: boolean;
  /** For a command: the JSON body that answers it on the spot with a sentence. */
  decline?(sentence: string, mayPass?: boolean): object;
}

/** How text is shown in one place. */
export interface Style {
  plain: boolean;
  /** The most that `measure` may return for one formatted page. */
  maxSize: number;
  measure(text: string): number;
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

export interface Upload {
  name: string;
  mimeType: string;
  data: Uint8Array<ArrayBuffer>;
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
  /** Only where the style grows in a stream. `text` may then be empty, and `progressText` stands in for an edit. */
  progress?: Progress | undefined;
  progressText?: string | undefined;
  /** The adapter puts the mention before the text. There is room for it. */
  ping?: Ping | undefined;
  /** Only for an adapter that `showsParts`. `text` is then its closing text, and may be empty. */
  reply?: ShownReply | undefined;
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
  /** What an open stream has been sent of the page's progress. */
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

export interface EarlierMessages {
  /** The thread's first message and then its latest ones, oldest first. */
  messages: Written[];
  /** Messages after the first one were left out. */
  hasGap: boolean;
  mentionsBot?: boolean;
}

/** Something to read on the platform, in the question's workspace. */
export interface Readable {
  /** The channel whose members may read it. That of a public thread is its parent's. */
  audienceChannelId: string;
  channelId: string;
  /** Left out for a channel's own messages. */
  threadId?: string | undefined;
  /** The message that a link points at. The first page holds it. */
  messageId?: string | undefined;
}

export interface ReadPage {
  /** Oldest first. */
  messages: (Written & { replyCount?: number | undefined; link?: string | undefined })[];
  /** A thread is read from its start onwards, and a channel from its end backwards. */
  cursor?: string | undefined;
}

/** A message on the platform, as the operator asks about it. */
export interface Inspection {
  /** Empty if neither the link nor the platform says. */
  workspaceId: string;
  channelId: string;
  messageId: string;
  /** What its webhook or socket event gives, if it gives anything. */
  message?: Message | undefined;
  /** Otherwise why it gives nothing, or why it could not be read: a sentence for the operator, with the fix if any. */
  why?: string | undefined;
}

/** A channel or a thread, by the platform's own ids. The workspace may be left out where there can be only one. */
export interface Target {
  workspaceId?: string | undefined;
  channelId: string;
  threadId?: string | undefined;
}

export type Address<P extends Place = Place> = Pick<
  Message<P>,
  "workspaceId" | "channelId" | "threadId" | "isDM" | "inThread" | "place"
>;

/** What an adapter's own route is given. */
export interface Site {
  host: Host;
  /** Stores a message as a webhook's would be. */
  accept(received: Received): Promise<{ status: number; body?: object | undefined; isIgnored?: boolean }>;
}

export interface VaultEntry {
  name: string;
  value: string;
}

/** Small named values that outlive Redis. Whoever stores a secret encrypts it first. */
export interface Vault {
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string, ttlMs?: number): Promise<void>;
  /** Removes a value, and returns it to one caller only. */
  take(name: string): Promise<string | undefined>;
  /** Writes only if the value is still `before`, and says whether it did. Nothing stands for no value. */
  swap(name: string, before: string | undefined, after: string | undefined, ttlMs?: number): Promise<boolean>;
  /** All whose names start with the prefix. */
  list(prefix: string): Promise<VaultEntry[]>;
}

export interface Installed {
  id: string;
  name?: string | undefined;
  isOrganisation?: boolean | undefined;
  /** Milliseconds since 1970. */
  installedAt?: number | undefined;
  /** What keeps it from working in full, with the fix. */
  problem?: string | undefined;
}

export interface Installations {
  list(): Promise<Installed[]>;
  /** A link that lets one workspace install the bot. */
  invite(ttlMs: number): Promise<string>;
  /** Takes the bot out of a workspace. False if it is not installed there. */
  remove(workspaceId: string): Promise<boolean>;
}

/** All that is particular to one platform. Calls that reach it fail with a `PlatformError`. */
export interface Adapter<P extends Place = Place> extends AccessLookups {
  /** Verifies and parses a webhook, or throws a `WebhookError`. */
  receive(webhook: Webhook): Promise<Received<P>>;
  style(place: P, wanted: { plain: boolean; streaming: boolean }): Style;
  /** Readies the place, such as by creating its thread. Safe to repeat. */
  open?(place: P, question: Message<P>): Promise<P>;
  /** Takes one step towards showing the page. It is called again until what is shown matches. */
  show(place: P, page: Page, shown: Shown | undefined, stamp: Stamp): Promise<Shown>;
  /** The messages that are provably the turn's, oldest first. Others may write with the bot's token too. */
  find(place: P, search: Search): Promise<Found[]>;
  /** The platform has no history to read, so each new message's id is recorded at once. */
  cannotFind?: boolean;
  /** How late a previous owner's write can land. Left out: a call's time limit. Zero where the platform checks the fence. */
  lateWriteMs?: number;
  /** A turn's first message fills a place that the platform keeps for it, as an earlier owner's may too. */
  reservesFirst?(place: P): boolean;
  remove(place: P, shown: Shown, fence: number): Promise<void>;
  typing?: {
    everyMs: number;
    start(place: P, status: string): Promise<void>;
    stop?(place: P, keepsText: boolean): Promise<void>;
  };
  /** Shows a file in a message of its own. `find` reports such messages with their `fileName`. */
  upload?(place: P, file: Upload, stamp: Stamp): Promise<Shown>;
  /** Reacts to a message in the question's channel. A reaction that is there, or gone, already is no error. */
  react?(question: Message<P>, messageId: string, emoji: string, isAdded: boolean): Promise<void>;
  /** Shows Markdown to the message's author alone. It must fail rather than fall back to anywhere public. */
  whisper?(to: Message<P>, text: string): Promise<void>;
  /**
   * Whether a person is in any of these groups, for a platform whose events carry no roles. Other ids may be among them.
   * It rejects when it cannot tell.
   */
  isInGroup?(author: Author, ids: string[], workspaceId: string): Promise<boolean>;
  /** Who may approve a tool call where nobody is named. Left out: the requester. */
  defaultApprovers?: "requester" | "managers";
  /** The default `toolDisplay`. Left out: cards. */
  defaultToolDisplay?: "grouped" | "cards";
  /** Withdraws a command's "thinking" sign when its turn ends with nothing to say. */
  dismiss?(place: P): Promise<void>;
  earlier?(message: Message<P>, limit: number): Promise<EarlierMessages>;
  /** What people wrote in the message's thread after it. */
  later?(message: Message<P>): Promise<Message<P>[]>;
  /** Holds a socket for what the platform sends no other way. Resolves only after the signal aborts. */
  listen?(listening: Listening<P>): Promise<void>;
  /**
   * Opens a file of a message in the question's conversation, without reading its body. Credentials go only to the
   * platform's own file hosts, also across redirects. Throws `FileUnavailable` for what trying again will not mend.
   */
  download?(question: Message<P>, attachment: Attachment, messageId: string, signal: AbortSignal): Promise<Response>;
  /** The question's thread or channel, or what a message link points at. Nothing, for a link to anywhere else. */
  locate?(question: Message<P>, what: "thread" | "channel" | { link: string }): Promise<Readable | undefined>;
  /** The caller has checked the audience. The cursor comes from a model, and must never lead outside `target`. */
  read?(question: Message<P>, target: Readable, cursor: string | undefined): Promise<ReadPage>;
  /** Its author is no guest, and its channel is not shared with another organisation. Left out: false. */
  isInternal?(question: Message<P>): Promise<boolean>;
  /** Asks whether a channel is a DM or a group DM. It decides only what the operator sees. Left out: false. */
  isPrivate?(channel: ChannelRef): Promise<boolean>;
  /** Asks the platform about the credentials. Returns what is wrong with them, in words that are safe to show. */
  checkCredentials?(): Promise<string | undefined>;
  /** For a platform whose events do not name their authors. */
  userName?(userId: string, workspaceId: string): Promise<string | undefined>;
  /** It is given each reply whole, as its parts, in place of text, progress and cards. */
  showsParts?: boolean;
  /** It needs no credentials, but nobody has a way in. */
  isClosed?: boolean;
  /** Tools that every agent has on this platform. The same objects each time, so that they are described once. */
  tools?(question: Message<P>): ToolSet | undefined;
  /** The turn's end is stored. */
  ended?(place: P): Promise<void>;
  /** Makes an invite link or an API key for the operator, who has been checked. */
  admit?(what: "invites" | "keys", request: Request): Promise<object>;
  /** For a platform that signs people in itself: runs a change that may lock some out, and ends what they have open. */
  withdrawing?<T>(who: Losing, change: () => Promise<T>): Promise<T>;
  /** Routes of its own, outside the webhook. Nothing, for a path that is none of them. */
  route?(request: Request, site: Site): Promise<Response> | undefined;
  /** Reads the message that a link points at. Nothing, for a link to anywhere but this platform. */
  inspect?(link: string): Promise<Inspection> | undefined;
  /** Where a post goes that nobody asked for. It throws a `PlatformError` if the bot cannot write there. */
  address?(target: Target): Promise<Address<P>>;
  /** The position of a message that is written at this time. Left out: the milliseconds themselves. */
  positionAt?(ms: number): string;
  /** A person's IANA time zone, where the platform knows it. */
  timeZone?(userId: string, workspaceId: string): Promise<string | undefined>;
  /** Only where workspaces install the bot themselves. */
  installations?: Installations;
}

/** What the configuration lets through, beyond people's messages to the bot. */
export interface Admits {
  /** Channels in which each new post, also another bot's, counts as a mention. A thread reply there does not. */
  autoRespond: string[];
  /** Other bots, by user or bot id, whose messages are treated like a person's. Never this bot itself. */
  bots: string[];
  /** Whether a handler wants reactions. Those of bots never pass. */
  reactions: boolean;
}

/** What the configuration asks of a platform, from which the app's permissions follow. */
export interface Needs {
  hearsReactions: boolean;
  reacts: boolean;
  uploads: boolean;
  sharedChannels: boolean;
  /** The ids of people, roles and groups that it names. */
  people: string[];
}

export interface AdapterServices {
  /** Its name in the configuration. */
  name: string;
  /** The bot's name. */
  userName: string;
  admits: Admits;
  env: Env;
  fetch: Fetch;
  log: Log;
  vault: Vault;
  needs: Needs;
  /** To be called when a workspace installs or uninstalls the bot. Safe to repeat. */
  onInstallation?(workspaceId: string, isInstalled: boolean): Promise<void>;
}

/** What `slack()` and `discord()` return. Variables are read at start, as some hosts have none before. */
export interface AdapterFactory {
  /** The platform's name as people write it. */
  platform: string;
  /** Returns nothing when the platform has no credentials at all, and throws a `ConfigError` for half a set. */
  create(services: AdapterServices): Adapter | undefined | Promise<Adapter | undefined>;
}
