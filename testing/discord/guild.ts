import type {
  APIMessage,
  APIUser,
  GatewayMessageCreateDispatchData,
  GatewayMessageDeleteDispatchData,
  MessageFlags,
} from "discord-api-types/v10";
import { CHANNEL, FLAG, MESSAGE, type Some } from "../../adapters/discord/protocol.ts";
import { type Entry, Transcript } from "../platform/transcript.ts";
import { asJson, type Fields, type Part, randomHex } from "../platform/values.ts";
import { type Attached, Cdn } from "./cdn.ts";
import { snowflake, timeOfSnowflake } from "./snowflake.ts";

export const MessageFlag = { ...FLAG, HasThread: 32, IsComponentsV2: 32768 } satisfies Some<typeof MessageFlags>;

export interface Channel {
  id: string;
  type: number;
  name?: string;
  guild_id?: string;
  parent_id?: string;
  owner_id?: string;
  applied_tags?: string[];
  available_tags?: { id: string; name: string }[];
  permission_overwrites?: { id: string; type: 0 | 1; allow: string; deny: string }[];
}

type Thread = Omit<Channel, "available_tags">;

export const isThread = (channel: Channel | undefined): boolean =>
  channel?.type === CHANNEL.PublicThread || channel?.type === CHANNEL.PrivateThread;

export interface DiscordMessage extends Entry {
  type: number;
  content: string;
  embeds: Fields[];
  components: Fields[];
  files: Attached[];
  flags: number;
  deleted: boolean;
  editedAt?: number;
  nonce?: string;
  referenced?: DiscordMessage;
  interaction?: Interaction;
  extra?: Fields;
}

export interface Interaction {
  id: string;
  channel: string;
  user: string;
  expiresAt: number;
  /** A command's response, or the message whose button was clicked. */
  original?: DiscordMessage | undefined;
  /** Takes the first response, and is gone after it. */
  respond?: ((response: Fields) => void) | undefined;
}

/** The state of one fake Discord server, with the bot's DMs and the channels of its other servers. */
export class Guild {
  readonly id = snowflake();
  /** Also the application's id, as for every bot made in recent years. */
  readonly botUserId = snowflake();
  readonly botRoleId = snowflake();
  readonly otherBotId = snowflake();
  readonly otherBotRoleId = snowflake();
  readonly teamRoleId = snowflake();
  readonly userId = snowflake();
  readonly channelId = snowflake();
  readonly dmChannelId = snowflake();
  readonly forumChannelId = snowflake();
  /** By person. */
  readonly #dmChannelIds = new Map([[this.userId, this.dmChannelId]]);
  /** The DMs that the bot has just asked for, and whom they reach. Its next message in one is a whisper. */
  readonly askedDMs = new Map<string, string>();
  readonly token = `fake.${randomHex(40)}`;
  /** The key with which its webhooks are checked. */
  publicKey = "";
  readonly serverIds = new Set([this.id]);
  /** Roles, by server and person. Whoever writes in a server has joined it. */
  readonly members = new Map<string, string[]>([[`${this.id}/${this.userId}`, []]]);
  readonly cdn: Cdn;
  readonly channels = new Map<string, Channel>();
  /** By token. */
  readonly interactions = new Map<string, Interaction>();
  readonly transcript = new Transcript<DiscordMessage>((message) => this.toRaw(message));
  readonly botJoinedAt = Date.now() - 30 * 24 * 3_600_000;
  readonly archived = new Set<string>();
  everyoneMayView = true;
  allowsMessageContent = true;
  hasInteractionsEndpoint = true;
  /** Hears what Discord would send over its gateway. */
  onEvent: (name: string, data: Fields) => void = () => {};

  constructor(origin: string) {
    this.cdn = new Cdn(origin);
    this.openTextChannel(this.channelId);
    this.channels.set(this.dmChannelId, { id: this.dmChannelId, type: CHANNEL.DM });
    const forum = { id: this.forumChannelId, type: CHANNEL.GuildForum, name: "help", guild_id: this.id };
    const tags = ["bug", "question"].map((name) => ({ id: snowflake(), name }));
    this.channels.set(forum.id, { ...forum, available_tags: tags });
  }

  join(server: string, user: string, roles = this.members.get(`${server}/${user}`) ?? []): void {
    this.serverIds.add(server);
    this.members.set(`${server}/${user}`, roles);
  }

  openDM(user: string, id = this.#dmChannelIds.get(user) ?? snowflake()) {
    const channel = { id, type: CHANNEL.DM };
    this.#dmChannelIds.set(user, id);
    this.channels.set(id, channel);
    return channel;
  }

  addThread(id: string, parent: string, name: string, owner: string, more: Partial<Thread> = {}): Thread {
    const server = this.channels.get(parent)?.guild_id ?? this.id;
    const thread = {
      id,
      type: CHANNEL.PublicThread,
      name,
      guild_id: server,
      parent_id: parent,
      owner_id: owner,
      ...more,
    };
    this.channels.set(id, thread);
    this.onEvent("THREAD_CREATE", { ...thread, newly_created: true });
    return thread;
  }

  /** Another server's first channel has that server's id. */
  channelFor({ workspace = this.id, channel }: { workspace?: string; channel?: string }): Channel {
    return this.openTextChannel(channel ?? (workspace === this.id ? this.channelId : workspace), workspace);
  }

  openTextChannel(id: string, server = this.id): Channel {
    this.serverIds.add(server);
    const channel = this.channels.get(id) ?? { id, type: CHANNEL.GuildText, name: "general", guild_id: server };
    this.channels.set(id, channel);
    return channel;
  }

  /** A thread takes the id of its starter, and opens with an empty message that points at it. */
  openThread(starter: DiscordMessage, name: string, owner: string): Thread {
    const thread = this.addThread(starter.id, starter.channel, name, owner);
    starter.flags |= MessageFlag.HasThread;
    const opening = { channel: thread.id, user: owner, type: MESSAGE.ThreadStarterMessage, referenced: starter };
    this.announce("MESSAGE_CREATE", this.add({ ...opening, hidden: true }));
    this.transcript.announceChange();
    return thread;
  }

  /** The messages that the API can see, oldest first. */
  history(channel: string): DiscordMessage[] {
    return this.transcript.inChannel(channel).filter((entry) => !entry.deleted && !entry.ephemeral);
  }

  /** For a command, its response. */
  messageOf({ id }: { id: string }): DiscordMessage {
    const message = this.transcript.entries.find((entry) => entry.id === id || entry.interaction?.id === id);
    if (!message || message.deleted) throw new Error(`There is no message for ${id}`);
    return message;
  }

  /** Adds a message that has no text yet. */
  add(fields: Pick<DiscordMessage, "channel" | "user"> & Partial<DiscordMessage>): DiscordMessage {
    const { channel, user, referenced, id = snowflake() } = fields;
    const inThread = isThread(this.channels.get(channel));
    return this.transcript.add({
      id,
      thread: inThread ? channel : undefined,
      // Where no thread can be started, an inline reply is the nearest thing to an answer in one.
      rooms: inThread ? [channel] : [channel, id, ...(referenced ? [referenced.id] : [])],
      sentAt: timeOfSnowflake(id),
      fromBot: user === this.botUserId,
      type: referenced ? MESSAGE.Reply : MESSAGE.Default,
      text: "",
      content: "",
      format: "markdown",
      embeds: [],
      components: [],
      files: [],
      flags: 0,
      versions: [],
      streaming: false,
      ephemeral: false,
      pinged: false,
      hidden: false,
      deleted: false,
      ...fields,
    });
  }

  /** Returns the gateway's event for that, which names no channel type. */
  remove(message: DiscordMessage): Fields {
    const event = {
      id: message.id,
      channel_id: message.channel,
      guild_id: this.channels.get(message.channel)?.guild_id,
    } satisfies GatewayMessageDeleteDispatchData;
    message.deleted = true;
    message.hidden = true;
    this.cdn.remove(message.files);
    this.transcript.announceChange();
    if (!message.ephemeral) this.onEvent("MESSAGE_DELETE", event);
    return event;
  }

  /** Where an answer to the message should appear. */
  roomOf({ id, channel }: { id: string; channel: string }): string {
    return this.channels.get(channel)?.type === CHANNEL.GuildText ? id : channel;
  }

  contentOf(words: string, { mention }: { mention?: boolean }): string {
    return (mention ? `<@${this.botUserId}> ${words}` : words).trim();
  }

  announce(name: string, message: DiscordMessage): void {
    if (!message.ephemeral) this.onEvent(name, this.toEvent(message.channel, this.toRaw(message)));
  }

  /** The gateway adds to a message where it was written. */
  toEvent(channelId: string, message: Fields): Fields {
    const channel = this.channels.get(channelId);
    const member = channel?.guild_id ? { nick: null, roles: [] } : undefined;
    return {
      guild_id: channel?.guild_id,
      channel_type: channel?.type,
      member,
      ...message,
    } satisfies Part<GatewayMessageCreateDispatchData>;
  }

  rawUser(id: string): Fields {
    const name =
      { [this.userId]: "You", [this.botUserId]: "Threadline", [this.otherBotId]: "Other bot" }[id] ?? `Teammate ${id}`;
    const isBot = id === this.botUserId || id === this.otherBotId;
    const username = name.toLowerCase().replace(" ", "_");
    return {
      id,
      username,
      global_name: name,
      discriminator: "0",
      avatar: null,
      ...(isBot && { bot: true }),
    } satisfies APIUser;
  }

  toRaw(message: DiscordMessage): Fields {
    const { content, referenced, interaction } = message;
    const thread = message.id === message.channel ? undefined : this.channels.get(message.id);
    const isCounted = ({ type }: DiscordMessage) => type !== MESSAGE.ThreadStarterMessage;
    const idsMatching = (pattern: RegExp) => [...new Set(Array.from(content.matchAll(pattern), ([, id = ""]) => id))];
    return asJson({
      id: message.id,
      type: message.type,
      channel_id: message.channel,
      author: this.rawUser(message.user),
      content,
      timestamp: new Date(message.sentAt).toISOString(),
      edited_timestamp: message.editedAt ? new Date(message.editedAt).toISOString() : null,
      mentions: idsMatching(/<@!?(\d+)>/g).map((id) => this.rawUser(id)),
      mention_roles: idsMatching(/<@&(\d+)>/g),
      mention_everyone: false,
      attachments: message.files.map((file) => this.cdn.list(file)),
      embeds: message.embeds,
      components: message.components,
      flags: message.flags,
      pinned: false,
      tts: false,
      thread: thread && { ...thread, message_count: this.history(thread.id).filter(isCounted).length },
      ...(referenced && {
        message_reference: { type: 0, channel_id: referenced.channel, message_id: referenced.id },
        referenced_message: referenced.deleted ? null : this.toRaw(referenced),
      }),
      ...(interaction && {
        webhook_id: this.botUserId,
        application_id: this.botUserId,
        interaction_metadata: { id: interaction.id, type: 2, user: this.rawUser(interaction.user) },
      }),
      ...message.extra,
    } satisfies Part<APIMessage>);
  }
}
