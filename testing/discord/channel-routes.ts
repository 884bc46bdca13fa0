import type { ApplicationFlags } from "discord-api-types/v10";
import { CHANNEL, type Input, MESSAGE, type Params, type Result, type Route } from "../../adapters/discord/protocol.ts";
import { type Answers, type Fields, isFields, type Unchecked } from "../platform/values.ts";
import { readContent, show } from "./content.ts";
import { ensure } from "./errors.ts";
import type { FakeGateway } from "./gateway.ts";
import { withoutContent } from "./gateway-events.ts";
import { type Channel, type DiscordMessage, type Guild, MessageFlag } from "./guild.ts";
import { isEmoji, setReaction } from "./reactions.ts";

/** The path's parameters, the query and the body together. */
type Given<R extends Route> = Unchecked<Record<Params<R>, string> | Exclude<Input<R>, FormData | undefined>>;
export type Results = { [R in Route]: Result<R> };
/** Each returns the JSON body, or nothing for a 204. */
export type Routes = { [R in Route]?: (guild: Guild, args: Given<R>, gateway: FakeGateway) => object | undefined };

const TYPING_MS = 10_000;
const NONCE_LIFETIME_MS = 2 * 60_000;
const MAX_NONCE_CHARS = 25;
const MESSAGE_CONTENT_FLAG: ApplicationFlags.GatewayMessageContentLimited = 524288;
const ARCHIVE_MINUTES = [60, 1_440, 4_320, 10_080];

/** The routes that need the bot's token. */
export const channelRoutes = {
  "GET /users/@me": (guild) => guild.rawUser(guild.botUserId),

  "GET /users/@me/guilds": (guild, { limit = 200 }) =>
    [...guild.serverIds].slice(0, Number(limit)).map((id) => ({ id, name: id === guild.id ? "Team" : `Server ${id}` })),

  "GET /users/:user": (guild, args) => guild.rawUser(String(args.user)),

  "POST /users/@me/channels"(guild, { recipient_id: user }) {
    ensure(typeof user === "string", "invalidForm");
    const channel = guild.openDM(user);
    guild.askedDMs.set(channel.id, user);
    return channel;
  },

  "GET /applications/@me": (guild) => ({
    id: guild.botUserId,
    name: "Threadline",
    verify_key: guild.publicKey,
    flags: guild.allowsMessageContent ? MESSAGE_CONTENT_FLAG : 0,
  }),

  "GET /applications/:application/commands": () => [],

  "GET /gateway/bot": (_guild, _args, gateway) => gateway.describe(),

  "GET /channels/:channel": existingChannel,

  "POST /channels/:channel/typing"(guild, args) {
    guild.transcript.setTyping(existingChannel(guild, args).id, TYPING_MS);
    return undefined;
  },

  "POST /channels/:channel/messages/:message/threads"(guild, args) {
    const { name, auto_archive_duration: archiveMinutes = 1_440 } = args;
    ensure(existingChannel(guild, args).type === CHANNEL.GuildText, "wrongChannelType");
    const starter = existingMessage(guild, args);
    ensure(typeof name === "string" && name.trim() && [...name].length <= 100 && name.isWellFormed(), "invalidForm");
    ensure(ARCHIVE_MINUTES.includes(Number(archiveMinutes)), "invalidForm");
    ensure(!guild.channels.has(starter.id), "threadExists");
    return guild.openThread(starter, name, guild.botUserId);
  },

  "GET /channels/:channel/messages"(guild, args) {
    const history = guild.history(existingChannel(guild, args).id);
    const limit = Number(args.limit ?? 50);
    const bounds = [args.before, args.after, args.around].filter((bound) => bound !== undefined).map(String);
    ensure(Number.isInteger(limit) && limit >= 1 && limit <= 100, "invalidForm");
    // `before`, `after` and `around` exclude each other.
    ensure(bounds.length <= 1 && bounds.every((bound) => /^\d+$/.test(bound)), "invalidForm");
    const bound = bounds[0] === undefined ? 2n ** 64n : BigInt(bounds[0]);
    const older = history.filter(({ id }) => BigInt(id) < bound);
    const half = Math.floor(limit / 2);
    let page = older.slice(-limit);
    if (args.after !== undefined) page = history.filter(({ id }) => BigInt(id) > bound).slice(0, limit);
    if (args.around !== undefined) page = history.slice(Math.max(0, older.length - half), older.length + limit - half);
    return page.reverse().map((message) => asRead(guild, message));
  },

  "GET /channels/:channel/messages/:message": (guild, args) => asRead(guild, existingMessage(guild, args)),

  "POST /channels/:channel/messages"(guild, args) {
    const { id: channel, type } = existingChannel(guild, args);
    ensure(type !== CHANNEL.GuildForum, "notText");
    const content = readContent(args);
    ensure((content.flags & MessageFlag.Ephemeral) === 0, "invalidForm");
    const nonce = args.nonce === undefined ? undefined : String(args.nonce);
    ensure((nonce ?? "").length <= MAX_NONCE_CHARS, "invalidForm");
    // A nonce is unique for its author, across channels. Only this response repeats it: later reads do not.
    const earlier = nonce && args.enforce_nonce === true && recentWithNonce(guild, nonce);
    if (earlier) return { ...guild.toRaw(earlier), nonce };
    const referenced = repliedTo(guild, channel, args.message_reference);
    const visibleTo = guild.askedDMs.get(channel);
    guild.askedDMs.delete(channel);
    const message = guild.add({ channel, user: guild.botUserId, nonce, referenced, visibleTo });
    return { ...show(guild, message, content), nonce };
  },

  "PATCH /channels/:channel/messages/:message"(guild, args) {
    const message = existingMessage(guild, args);
    ensure(message.type !== MESSAGE.ThreadStarterMessage, "systemMessage");
    ensure(message.fromBot, "notAuthor");
    return editMessage(guild, message, args);
  },

  "DELETE /channels/:channel/messages/:message"(guild, args) {
    const message = existingMessage(guild, args);
    ensure(message.type !== MESSAGE.ThreadStarterMessage, "systemMessage");
    ensure(message.fromBot, "missingPermissions");
    return deleteMessage(guild, message);
  },

  "PUT /channels/:channel/messages/:message/reactions/:emoji/@me": (guild, args) => react(guild, args, true),

  "DELETE /channels/:channel/messages/:message/reactions/:emoji/@me": (guild, args) => react(guild, args, false),
} satisfies Routes;
channelRoutes satisfies Answers<typeof channelRoutes, Results>;

function react(guild: Guild, args: Fields, isAdded: boolean): undefined {
  const emoji = decodeURIComponent(String(args.emoji));
  ensure(isEmoji(emoji), "unknownEmoji");
  setReaction(guild, existingMessage(guild, args), emoji, guild.botUserId, isAdded);
}

export function editMessage(guild: Guild, message: DiscordMessage, args: Fields, { viaWebhook = false } = {}): Fields {
  const content = readContent(args, { previous: message, viaWebhook });
  if (message.versions.length > 0) message.editedAt = Date.now();
  // An edit notifies nobody, not even the one that replaces a "thinking" sign.
  return show(guild, message, { ...content, notified: message.notified ?? [] });
}

export function deleteMessage(guild: Guild, message: DiscordMessage): undefined {
  guild.remove(message);
}

function asRead(guild: Guild, message: DiscordMessage): Fields {
  const isWithheld = !guild.allowsMessageContent && guild.channels.get(message.channel)?.guild_id;
  return isWithheld ? withoutContent(guild, guild.toRaw(message)) : guild.toRaw(message);
}

function existingChannel(guild: Guild, args: Fields): Channel {
  const channel = guild.channels.get(String(args.channel));
  ensure(channel, "unknownChannel");
  return channel;
}

function existingMessage(guild: Guild, args: Fields): DiscordMessage {
  const message = guild.history(existingChannel(guild, args).id).find(({ id }) => id === args.message);
  ensure(message, "unknownMessage");
  return message;
}

function recentWithNonce(guild: Guild, nonce: string): DiscordMessage | undefined {
  return guild.transcript.entries.findLast(
    (entry) => entry.nonce === nonce && Date.now() - entry.sentAt < NONCE_LIFETIME_MS,
  );
}

function repliedTo(guild: Guild, channel: string, reference: unknown): DiscordMessage | undefined {
  if (reference === undefined || reference === null) return undefined;
  ensure(isFields(reference) && (reference.channel_id ?? channel) === channel, "invalidForm");
  const message = guild.history(channel).find(({ id }) => id === reference.message_id);
  ensure(message || reference.fail_if_not_exists === false, "invalidForm");
  return message;
}
