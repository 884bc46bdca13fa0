/** What a person did on a fake platform. */
export interface Sent {
  id: string;
  channel: string;
  /** Where the answer should appear: a thread with its root, a DM, or the channel of a command. */
  room: string;
  /** The signed requests that announce it, made afresh on each call. */
  webhooks(options?: { retry?: number }): Promise<Request[]>;
  /** Hands the bot's HTTP response back to the platform. Only a command's response can show anything. */
  acknowledge(response: Response): Promise<void>;
}

/** A second person on each platform. */
export const OTHER_USER_IDS = { slack: "U0TEAMMATE", discord: "100000000000000001" };

export interface SharedFile {
  name: string;
  mimeType: string;
  data: Uint8Array | string;
  /** Recorded in the app, as a voice note. */
  isVoice?: boolean;
}

export interface MessageOptions {
  user?: string;
  channel?: string;
  /** Puts a mention of the bot before the text. */
  mention?: boolean;
  /** Written by another bot. */
  bot?: boolean;
  /** The author's roles. On Slack, it puts them in these user groups. */
  roles?: string[];
  /** Served as the platform serves them, to the same credentials. */
  files?: SharedFile[];
  /** The author is a guest of the workspace, from now on. */
  guest?: boolean;
  /** The channel is shared with another organisation, from now on. */
  external?: boolean;
  /** Another workspace that the same bot token serves. A reply stays in that of its thread. */
  workspace?: string;
  /** Back-dates the message's id, in milliseconds since 1970. */
  sentAt?: number;
  /** More fields on the raw message or command. */
  extra?: Record<string, unknown>;
}

export interface CommandOptions extends MessageOptions {
  /** On Discord: only its sender sees the exchange. */
  private?: boolean;
  /** On Discord: another command than `ask`, such as `stop`. An empty text is then left out. */
  name?: string;
}

export interface ClickOptions {
  user?: string;
  roles?: string[];
  /** May manage the server. Slack has no such thing. */
  manager?: boolean;
  /** Replaces the button's payload, to forge one. */
  value?: string;
}

export interface ReactOptions {
  user?: string;
  remove?: boolean;
}

export interface ObservedTask {
  id: string;
  title: string;
  status: string;
}

export interface ObservedFile {
  name: string;
  mimeType: string;
  data: Uint8Array;
}

export interface SignOptions {
  /** In seconds since 1970, as in the platform's header. */
  timestamp?: number;
  contentType?: string;
}

/** A message as it stood when it was asked for. */
export interface ObservedMessage {
  id: string;
  channel: string;
  /** The id of the thread's root, if this is a reply in a thread. */
  thread: string | undefined;
  user: string;
  /** Written by the bot under test. Not by another bot, and not the question of a command that it repeats. */
  fromBot: boolean;
  sentAt: number;
  /** For a card, its visible words. */
  text: string;
  /** How the platform reads `text`. */
  format: "markdown" | "mrkdwn" | "plain";
  streaming: boolean;
  ephemeral: boolean;
  /** The one person who sees a whisper. */
  visibleTo?: string | undefined;
  /** The text after each write, oldest first. */
  versions: string[];
  /** A group or role mention was live in at least one version. */
  pinged: boolean;
  /** The ids of the users and groups that it pinged when it was created. */
  notified: string[];
  /** The labels of its buttons, and of its selects' options. */
  buttons: string[];
  tasks: ObservedTask[];
  files: ObservedFile[];
  /** Each emoji that anyone has reacted with, once. */
  reactions: string[];
  /** The message as the platform's API would return it. */
  raw: Record<string, unknown>;
}

export interface ApiCall {
  /** A Slack method, or a Discord route such as "PATCH /channels/:channel/messages/:message". */
  name: string;
  /** Path parameters, query and body together. */
  args: Record<string, unknown>;
  /** Slack's error name, Discord's error code, "ratelimited", "http_500" or "dropped". */
  error?: string;
}

export type Fault =
  | { retryAfterMs: number }
  | { error: string }
  | { status: number; code?: number }
  | { drop: "request" | "response" }
  | { delayMs: number };

export type Disturbance = (call: ApiCall) => Fault | undefined;

/** What the fakes have in common, so that one test can run against each of them. */
export interface FakePlatform {
  name: "slack" | "discord";
  env: Record<string, string>;
  botUserId: string;
  /** The person and the channel that actions use unless they are given others. */
  userId: string;
  channelId: string;
  /** That person's DM with the bot. */
  dmChannelId: string;
  fetch(request: Request): Promise<Response>;

  mention(text: string, options?: MessageOptions): Sent;
  dm(text: string, options?: MessageOptions): Sent;
  /** Writes in the thread of `to`, in its DM, or in a thread under the answer to a command. */
  reply(to: Sent | ObservedMessage, text: string, options?: MessageOptions): Sent;
  say(text: string, options?: MessageOptions): Sent;
  command(text: string, options?: CommandOptions): Sent;
  /** Presses a button, or picks a select's option, as `message` shows it, even if the message has changed since. */
  click(message: ObservedMessage, label: string, options?: ClickOptions): Sent;
  react(to: Sent | ObservedMessage, emoji: string, options?: ReactOptions): Sent;
  /** Replaces the whole text, so a mention stays only with `mention`. The result keeps the message's id. */
  edit(sent: Sent, text: string, options?: { mention?: boolean }): Sent;
  /** Deletes anyone's message, the bot's included. */
  remove(what: Sent | ObservedMessage): Sent;
  /** Makes a channel, or changes it. One that is private is closed to most of the workspace, and the bot is in it. */
  setChannel(id: string, settings: { name?: string; isPrivate?: boolean }): void;
  /** The link to a message that a person would copy and paste. */
  linkTo(sent: Sent | ObservedMessage): string;
  sign(body: string, options?: SignOptions): Promise<Request>;
  echo(message: ObservedMessage): Promise<Request>;

  botMessages(where: Sent | string): ObservedMessage[];
  /** Everyone's messages in a room, or in the whole workspace if none is given. */
  messages(where?: Sent | string): ObservedMessage[];
  /** Whether the bot shows a typing indicator or a status there. */
  isTyping(where: Sent | string): boolean;
  /** Every typing status that was set there, in order. Clearing one is not listed. */
  statuses(where: Sent | string): string[];
  /** What only that person was shown. */
  whispers(userId: string): string[];
  calls: ApiCall[];
  /** Returns a function that ends the subscription. */
  onChange(listener: () => void): () => void;
  /** Replaces the previous disturbance. */
  disturb(disturbance?: Disturbance): void;
}
