import type { BotMessageEvent, ConversationsHistoryResponse, FilesInfoResponse } from "@slack/web-api";
import { createNetwork } from "../platform/network.ts";
import { type Entry, Transcript } from "../platform/transcript.ts";
import type { ObservedFile, ObservedTask } from "../platform/types.ts";
import { asJson, type Fields, type Part, randomHex } from "../platform/values.ts";
import { ALL_SCOPES } from "./scopes.ts";
import { Tokens } from "./tokens.ts";

/** Slack's own types list `streaming_state` only for events. */
type Listed = Part<
  NonNullable<ConversationsHistoryResponse["messages"]>[number] & Pick<BotMessageEvent, "streaming_state">
>;

export type ChannelType = "channel" | "group" | "im" | "mpim";

export interface SlackMessage extends Entry {
  /** The `text` field. With blocks it is only the notification's text. */
  fallback: string;
  /** Set when it was written in another workspace than the default one. */
  team?: string | undefined;
  blocks?: Fields[];
  metadata?: Fields;
  extra?: Fields;
  /** A stream keeps to the argument that it was started with. */
  streamMode?: "markdown_text" | "chunks";
  stoppedByUser?: boolean;
  tasks?: SlackTask[];
  planTitle?: string;
  files?: SlackFile[];
}

export interface SlackTask extends ObservedTask {
  details?: string;
  output?: string;
}

export interface SlackFile extends ObservedFile {
  id: string;
  isVoice?: boolean;
  /** Slack's smaller copy of a picture. */
  thumbnail?: Uint8Array;
}

/** A command or a click. */
export interface CommandInvocation {
  channel: string;
  user: string;
  /** The message whose button was pressed. */
  clicked?: SlackMessage | undefined;
  issuedAt: number;
  uses: number;
  lastResponse?: SlackMessage;
}

export const slackId = (prefix: string) => prefix + randomHex(10).toUpperCase();
export const dmChannelOf = (user: string) => `D${user.slice(1)}`;

/** The state of one fake Slack workspace. */
export class Workspace {
  readonly teamId = slackId("T");
  readonly botId = slackId("B");
  readonly botUserId = slackId("U");
  readonly botMention = `<@${this.botUserId}>`;
  readonly name: string;
  readonly url: string;
  readonly otherBot = { user: slackId("U"), bot_id: slackId("B"), app_id: slackId("A") };
  readonly userId = slackId("U");
  readonly channelId = slackId("C");
  readonly dmChannelId = dmChannelOf(this.userId);
  readonly tokens = new Tokens();
  readonly token = this.tokens.issue();
  readonly network = createNetwork();
  scopes = ALL_SCOPES;
  enterpriseId: string | undefined;
  isOrgWide = false;
  readonly channels = new Map<string, ChannelType>([
    [this.channelId, "channel"],
    [this.dmChannelId, "im"],
  ]);
  readonly channelNames = new Map<string, string>();
  /** By the last segment of their response URL. */
  readonly commands = new Map<string, CommandInvocation>();
  /** The modal that each person has open. */
  readonly forms = new Map<string, Fields>();
  /** Members, by the id of their user group. */
  readonly groups = new Map<string, Set<string>>();
  /** The people who have acted in each channel. */
  readonly members = new Map<string, Set<string>>();
  readonly bots = new Set([this.botUserId, this.otherBot.user]);
  readonly profiles = new Map<
    string,
    { display_name?: string; real_name?: string; title?: string; status_text?: string }
  >();
  readonly timeZones = new Map<string, string>();
  readonly guests = new Set<string>();
  /** The channels that are shared with another organisation. */
  readonly shared = new Set<string>();
  /** The organisation of each person who is not of this one. */
  readonly outsiders = new Map<string, string>();
  /** The workspace of each person who is elsewhere in this organisation. */
  readonly siblings = new Map<string, string>();
  /** The channels that the bot is not in. */
  readonly closed = new Set<string>();
  /** Uploads that have not been completed, by file id. */
  readonly uploads = new Map<string, { name: string; length: number; data?: Uint8Array }>();
  /** The status of each agent session, by `channel:thread`. */
  readonly sessions = new Map<string, string>();
  readonly titles = new Map<string, string>();
  maxStreamBytes = 10_600;
  isAgent = false;
  keepsMetadata = true;
  listsStreamStates = true;
  listsNewestReplies = false;
  readonly app: App;
  readonly transcript = new Transcript<SlackMessage>((message) => this.toRaw(message));
  #latestMicros = 0;
  #backDated = 0;

  constructor(app: App) {
    this.app = app;
    this.name = `Workspace${app.workspaces.length || ""}`;
    this.url = `https://${this.name.toLowerCase()}.slack.com/`;
    app.workspaces.push(this);
  }

  /** Nothing, for a member of this workspace. */
  foreignTeamOf(user: string): string | undefined {
    return this.outsiders.get(user) ?? this.siblings.get(user);
  }

  join(user: string, channel: string, groups: string[] = []): void {
    if (this.outsiders.has(user)) this.shared.add(channel);
    this.members.set(channel, (this.members.get(channel) ?? new Set<string>()).add(user));
    for (const group of groups) this.groups.set(group, (this.groups.get(group) ?? new Set<string>()).add(user));
  }

  nextTs(sentAt?: number): string {
    this.#latestMicros = Math.max(this.#latestMicros + 1, Date.now() * 1000);
    const micros = sentAt === undefined ? this.#latestMicros : Math.floor(sentAt) * 1000 + (this.#backDated++ % 1000);
    return `${Math.floor(micros / 1e6)}.${String(micros % 1e6).padStart(6, "0")}`;
  }

  /** What commands and clicks call a conversation. */
  nameOf(channel: string): string {
    const names = { channel: "general", group: "privategroup", im: "directmessage", mpim: "mpdm-one--two--three-1" };
    return this.channelNames.get(channel) ?? names[this.channels.get(channel) ?? "channel"];
  }

  isDirect(channel: string): boolean {
    const type = this.channels.get(channel);
    return type === "im" || type === "mpim";
  }

  roomOf(channel: string, rootTs: string): string {
    return this.isDirect(channel) ? channel : `${channel}:${rootTs}`;
  }

  /** The messages that the API can see, oldest first. */
  history(channel: string): SlackMessage[] {
    return this.transcript.inChannel(channel).filter((entry) => !entry.hidden && !entry.ephemeral);
  }

  find(channel: string, ts: unknown): SlackMessage | undefined {
    return this.history(channel).find((message) => message.id === ts);
  }

  /** A file goes with its message. */
  file(id: unknown): SlackFile | undefined {
    return this.transcript.entries
      .flatMap((entry) => (entry.hidden ? [] : (entry.files ?? [])))
      .find((file) => file.id === id);
  }

  toRawFile({ id, name, mimeType, data, isVoice, thumbnail }: SlackFile): Fields {
    const url = `${this.app.origin}/files/${id}/${encodeURIComponent(name)}`;
    const subtype = isVoice ? "slack_audio" : undefined;
    return {
      id,
      name,
      mimetype: mimeType,
      size: data.length,
      mode: "hosted",
      subtype,
      url_private: url,
      thumb_1024: thumbnail && `${url}?thumb=1024`,
      list_csv_download_url: mimeType === "application/vnd.slack-list" ? `${url}?csv` : undefined,
    } satisfies FilesInfoResponse["file"];
  }

  /** Adds a message that has no text yet. */
  add(fields: Pick<SlackMessage, "channel" | "user"> & Partial<SlackMessage>): SlackMessage {
    const { channel, thread, user, id = this.nextTs() } = fields;
    // A thread under the bot's own message continues the answer to a command, which belongs to the channel.
    const inChannel = !thread || this.find(channel, thread)?.fromBot;
    return this.transcript.add({
      id,
      thread,
      rooms: [`${channel}:${thread ?? id}`, ...(inChannel || this.isDirect(channel) ? [channel] : [])],
      sentAt: Number(id.replace(".", "")) / 1000,
      fromBot: user === this.botUserId,
      text: "",
      fallback: "",
      format: "mrkdwn",
      versions: [],
      streaming: false,
      ephemeral: false,
      pinged: false,
      hidden: false,
      ...fields,
    });
  }

  toRaw(message: SlackMessage): Fields {
    const siblings = this.history(message.channel);
    const replies = siblings.filter((other) => other.thread === message.id);
    const streamState = message.streaming ? "in_progress" : "completed";
    return asJson({
      type: "message",
      team: this.foreignTeamOf(message.user) ?? message.team ?? this.teamId,
      user: message.user,
      ts: message.id,
      text: message.fallback,
      blocks: message.blocks,
      metadata: message.metadata,
      streaming_state: message.streamMode && this.listsStreamStates ? streamState : undefined,
      files: message.files?.map((file) => this.toRawFile(file)),
      thread_ts: message.thread,
      parent_user_id: siblings.find((other) => other.id === message.thread)?.user,
      ...(replies.length > 0 && {
        thread_ts: message.id,
        reply_count: replies.length,
        latest_reply: replies.at(-1)?.id,
      }),
      ...(message.fromBot && { bot_id: this.botId, app_id: this.app.id }),
      ...message.extra,
    } satisfies Listed);
  }
}

/** What a Slack app has in common across its workspaces. */
export class App {
  readonly id = slackId("A");
  readonly signingSecret = randomHex(32);
  readonly clientId = `1000.${Number.parseInt(randomHex(8), 16)}`;
  readonly clientSecret = randomHex(32);
  readonly appToken = `xapp-1-${this.id}-fake-${randomHex(24)}`;
  readonly workspaces: Workspace[] = [];
  /** Installs that were approved and not yet completed, by their code. */
  readonly codes = new Map<string, { workspace: Workspace; scopes: string[]; redirectUri: string }>();
  rotatesTokens = false;
  readonly origin: string;

  constructor(origin: string) {
    this.origin = origin;
  }
}
