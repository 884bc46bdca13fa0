import type { ToolSet } from "ai";
import type { Account } from "./account.ts";
import type { ChannelRef, Directory } from "./directory.ts";
import type { Files } from "./files.ts";
import type { History } from "./history.ts";
import type { Env, Fetch, Log, RateLimits } from "./host.ts";
import type { Socket } from "./listener.ts";
import type { Author, Message, Place } from "./message.ts";
import type { Naming } from "./naming.ts";
import type { Found, Page, Search, Shown, Stamp, Style } from "./page.ts";
import type { Routes } from "./routes.ts";
import type { Vault } from "./vault.ts";
import type { Admits, Received, Webhook } from "./webhook.ts";

/** All that is particular to one platform. Calls that reach it fail with a `PlatformError`. */
export interface Adapter<P extends Place = Place> {
  /** Verifies and parses a webhook, or throws a `WebhookError`. */
  receive(webhook: Webhook): Promise<Received<P>>;
  style(place: P, wanted: { plain: boolean; streaming: boolean }): Style;
  /** Takes one step towards showing the page. It is called again until what is shown matches. */
  show(place: P, page: Page, shown: Shown | undefined, stamp: Stamp): Promise<Shown>;
  /** The messages that are provably the turn's, oldest first. Others may write with the bot's token too. */
  find(place: P, search: Search): Promise<Found[]>;
  remove(place: P, shown: Shown, fence: number): Promise<void>;

  traits?: Traits;
  history?: History<P>;
  files?: Files<P>;
  directory?: Directory<P>;
  naming?: Naming;
  socket?: Socket<P>;
  routes?: Routes;
  lifecycle?: Lifecycle<P>;
  actions?: Actions<P>;
  account?: Account;
}

/** How a platform differs from the usual. */
export interface Traits {
  /** `find` sees only what this process wrote, so each new message's id is recorded at once. */
  cannotFind?: boolean;
  /** How late a previous owner's write can land. Left out: a call's time limit. Zero where the platform checks the fence. */
  lateWriteMs?: number;
  /** It is given each reply whole, as its parts, in place of text, progress and cards. */
  showsParts?: boolean;
  /** Who may approve a tool call where nobody is named. Left out: the requester. */
  defaultApprovers?: "requester" | "managers";
  /** The default `toolDisplay`. Left out: cards. */
  defaultToolDisplay?: "grouped" | "cards";
  /** It runs without its `credentials`, but is no reason for the bot to start. */
  lacksCredentials?: boolean;
  /** What its ids look like, so that a name in the place of one is refused. */
  ids?: { channel?: RegExp; person?: RegExp };
  /** Two workspaces may have a channel with the same id. */
  hasWorkspaceChannels?: boolean;
  /** Every message is for the bot, so `autoRespond` means nothing. */
  answersAll?: boolean;
}

export interface Ended {
  question: Message;
  /** Whether an approval or a question is open in the conversation, and whether one was before the turn. */
  isWaiting: boolean;
  wasWaiting: boolean;
}

/** What a platform does before, beside and after a turn's messages. */
export interface Lifecycle<P extends Place = Place> {
  /** Readies the place, such as by creating its thread. Safe to repeat. */
  open?(place: P, question: Message<P>): Promise<P>;
  typing?: {
    everyMs: number;
    start(place: P, status: string): Promise<void>;
    /** `keepsText`: the turn ends in a wait for an approval, which the last status says. */
    stop?(place: P, keepsText: boolean): Promise<void>;
  };
  /** A turn's first message fills a place that the platform keeps for it, as an earlier owner's may too. */
  reservesFirst?(place: P): boolean;
  /** Withdraws a command's "thinking" sign when its turn ends with nothing to say. */
  dismiss?(place: P): Promise<void>;
  /** The turn's end is stored. */
  ended?(place: P, turn: Ended): Promise<void>;
}

/** What handlers and agents can do on the platform besides replying. */
export interface Actions<P extends Place = Place> {
  /** Reacts to a message in the question's channel. A reaction that is there, or gone, already is no error. */
  react?(question: Message<P>, messageId: string, emoji: string, isAdded: boolean): Promise<void>;
  /** Shows Markdown to the message's author alone. It must fail rather than fall back to anywhere public. */
  whisper?(to: Message<P>, text: string): Promise<void>;
  /** Tools that every agent has here. The same objects each time, so that they are described once. */
  tools?(question: Message<P>): ToolSet | undefined;
}

/** What every tool finds in its `context`. */
export type ToolCaller = {
  thread: ChannelRef;
  requester: Author;
  /** The same for one call through any crash or retry. Pass it to services that take one. */
  idempotencyKey: string;
};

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
  botId: string;
  /** The bot's name. */
  userName: string;
  deployment: { name: string; isDevelopment: boolean; publicUrl: string | undefined };
  admits: Admits;
  env: Env;
  fetch: Fetch;
  log: Log;
  vault: Vault;
  rateLimits: RateLimits;
  /** The bot's own stores, for an adapter of this package. Their shape may change in any release. */
  stores: unknown;
  needs: Needs;
  /** To be called when a workspace installs or uninstalls the bot. Safe to repeat. */
  onInstallation?(workspaceId: string, isInstalled: boolean): Promise<void>;
}

/** What `slack()` and `discord()` return. Variables are read at start, as some hosts have none before. */
export interface AdapterFactory {
  /** The platform's name as people write it. */
  platform: string;
  /** The variables that turn it on. They follow the word "Set" in the error of a bot that has no adapter on. */
  credentials?: string;
  /** The paths of its adapter's `routes`, as Hono patterns such as `/acme/*`. The bot's own routes come first. */
  paths?: string[];
  /** A larger request under those paths gets 413. Default: 1 MB. False, if each route has a limit of its own. */
  maxBodyBytes?: number | false;
  /** Returns nothing when the platform has no credentials at all, and throws a `ConfigError` for half a set. */
  create(services: AdapterServices): Adapter | undefined | Promise<Adapter | undefined>;
}
