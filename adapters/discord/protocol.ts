// Discord's numbers and routes, held to `discord-api-types`. Only its types are imported: its enums take 25 ms to load.
import type * as D from "discord-api-types/v10";
import { NO_WORKSPACE } from "../../lib/contract/directory.ts";

/** Some members of an enum, each with its true name and value. */
export type Some<Enum> = Partial<Enum>;

export const CODES = {
  UnknownChannel: 10003,
  UnknownGuild: 10004,
  UnknownMember: 10007,
  UnknownMessage: 10008,
  UnknownUser: 10013,
  UnknownWebhook: 10015,
  ThisInteractionHasHitTheMaximumNumberOfFollowUpMessages: 40094,
  MissingAccess: 50001,
  CannotEditMessageAuthoredByAnotherUser: 50005,
  InvalidWebhookToken: 50027,
  InvalidActionOnArchivedThread: 50083,
  ThreadAlreadyCreatedForMessage: 160004,
  ThreadLocked: 160005,
  MessageWasBlockedByAutomaticModeration: 200000,
  MessageBlockedByHarmfulLinksFilter: 240000,
} satisfies Some<typeof D.RESTJSONErrorCodes>;

export const CHANNEL = {
  GuildText: 0,
  DM: 1,
  GroupDM: 3,
  GuildCategory: 4,
  AnnouncementThread: 10,
  PublicThread: 11,
  PrivateThread: 12,
  GuildDirectory: 14,
  GuildForum: 15,
  GuildMedia: 16,
} satisfies Some<typeof D.ChannelType>;
export const THREAD_TYPES: number[] = [CHANNEL.AnnouncementThread, CHANNEL.PublicThread, CHANNEL.PrivateThread];
/** These hold only threads. */
export const FORUM_TYPES: number[] = [CHANNEL.GuildForum, CHANNEL.GuildMedia];
/** DMs and group DMs belong to no server. */
export const NO_GUILD = NO_WORKSPACE;

export const MESSAGE = {
  Default: 0,
  Reply: 19,
  ChatInputCommand: 20,
  ThreadStarterMessage: 21,
  ContextMenuCommand: 23,
} satisfies Some<typeof D.MessageType>;

export const FLAG = {
  SuppressEmbeds: 4,
  Ephemeral: 64,
  Loading: 128,
  IsVoiceMessage: 8192,
} satisfies Some<typeof D.MessageFlags>;

/** Discord's types give these only as `bigint`, so a test compares them. */
export const PERMISSION = { Administrator: 1n << 3n, ViewChannel: 1n << 10n, ReadMessageHistory: 1n << 16n };

export const OVERWRITE = { Role: 0, Member: 1 } satisfies Some<typeof D.OverwriteType>;

export const COMMAND = { ChatInput: 1, User: 2, Message: 3 } satisfies Some<typeof D.ApplicationCommandType>;

export const OPTION = {
  String: 3,
  Boolean: 5,
  User: 6,
  Channel: 7,
  Role: 8,
  Mentionable: 9,
  Attachment: 11,
} satisfies Some<typeof D.ApplicationCommandOptionType>;

/** The names by which our own commands are known. */
export const ASK_ABOUT = { openly: "Ask about this", privately: "Ask about this privately" };
export const PRIVATE_OPTION = "private";

export const OP = {
  Dispatch: 0,
  Heartbeat: 1,
  Identify: 2,
  Resume: 6,
  Reconnect: 7,
  InvalidSession: 9,
  Hello: 10,
  HeartbeatAck: 11,
} satisfies Some<typeof D.GatewayOpcodes>;

export const INTENT = {
  Guilds: 1,
  GuildMessages: 512,
  GuildMessageReactions: 1024,
  DirectMessages: 4096,
  DirectMessageReactions: 8192,
  MessageContent: 32768,
} satisfies Some<typeof D.GatewayIntentBits>;

export type EventName = `${D.GatewayDispatchEvents}`;

/** `Input` is the query of a GET, and otherwise the body. */
interface Call<Path extends keyof typeof D.Routes, Result = undefined, Input = undefined> {
  path: ReturnType<(typeof D.Routes)[Path]>;
  result: Result;
  input: Input;
}

// biome-ignore format: a table
interface Calls {
  "GET /applications/@me": Call<"currentApplication", D.RESTGetCurrentApplicationResult>;
  "PATCH /applications/@me": Call<"currentApplication", D.RESTPatchCurrentApplicationResult, D.RESTPatchCurrentApplicationJSONBody>;
  "GET /applications/:application/commands": Call<"applicationCommands", D.RESTGetAPIApplicationCommandsResult>;
  "POST /applications/:application/commands": Call<"applicationCommands", D.APIApplicationCommand, D.RESTPostAPIApplicationCommandsJSONBody>;
  "GET /applications/:application/guilds/:guild/commands": Call<"applicationGuildCommands", D.RESTGetAPIApplicationGuildCommandsResult>;
  "POST /applications/:application/guilds/:guild/commands": Call<"applicationGuildCommands", D.APIApplicationCommand, D.RESTPostAPIApplicationGuildCommandsJSONBody>;
  "GET /gateway/bot": Call<"gatewayBot", D.RESTGetAPIGatewayBotResult>;
  "GET /users/@me": Call<"user", D.RESTGetAPICurrentUserResult>;
  "GET /users/@me/guilds": Call<"userGuilds", D.RESTGetAPICurrentUserGuildsResult, D.RESTGetAPICurrentUserGuildsQuery>;
  "GET /users/:user": Call<"user", D.RESTGetAPIUserResult>;
  "POST /users/@me/channels": Call<"userChannels", D.RESTPostAPICurrentUserCreateDMChannelResult, D.RESTPostAPICurrentUserCreateDMChannelJSONBody>;
  "GET /guilds/:guild/roles": Call<"guildRoles", D.RESTGetAPIGuildRolesResult>;
  "GET /guilds/:guild/channels": Call<"guildChannels", D.APIGuildChannel<D.GuildChannelType>[]>;
  "GET /guilds/:guild/threads/active": Call<"guildActiveThreads", D.RESTGetAPIGuildThreadsResult>;
  "GET /guilds/:guild/members/search": Call<"guildMembersSearch", D.RESTGetAPIGuildMembersSearchResult, D.RESTGetAPIGuildMembersSearchQuery>;
  "GET /channels/:channel/threads/archived/public": Call<"channelThreads", D.RESTGetAPIChannelThreadsArchivedPublicResult, D.RESTGetAPIChannelThreadsArchivedQuery>;
  "GET /guilds/:guild/members/:user": Call<"guildMember", D.RESTGetAPIGuildMemberResult>;
  "GET /channels/:channel": Call<"channel", D.RESTGetAPIChannelResult>;
  "POST /channels/:channel/typing": Call<"channelTyping">;
  "GET /channels/:channel/messages": Call<"channelMessages", D.RESTGetAPIChannelMessagesResult, D.RESTGetAPIChannelMessagesQuery>;
  "POST /channels/:channel/messages": Call<"channelMessages", D.APIMessage, D.RESTPostAPIChannelMessageJSONBody | FormData>;
  "GET /channels/:channel/messages/:message": Call<"channelMessage", D.APIMessage>;
  "PATCH /channels/:channel/messages/:message": Call<"channelMessage", D.APIMessage, D.RESTPatchAPIChannelMessageJSONBody | FormData>;
  "DELETE /channels/:channel/messages/:message": Call<"channelMessage">;
  "POST /channels/:channel/messages/:message/threads": Call<"threads", D.RESTPostAPIChannelMessagesThreadsResult, D.RESTPostAPIChannelMessagesThreadsJSONBody>;
  "PUT /channels/:channel/messages/:message/reactions/:emoji/@me": Call<"channelMessageOwnReaction">;
  "DELETE /channels/:channel/messages/:message/reactions/:emoji/@me": Call<"channelMessageOwnReaction">;
  "POST /interactions/:interaction/:token/callback": Call<"interactionCallback", undefined, D.RESTPostAPIInteractionCallbackJSONBody>;
  "POST /webhooks/:application/:token": Call<"webhook", D.APIMessage, D.RESTPostAPIInteractionFollowupJSONBody | FormData>;
  "GET /webhooks/:application/:token/messages/:message": Call<"webhookMessage", D.APIMessage>;
  "PATCH /webhooks/:application/:token/messages/:message": Call<"webhookMessage", D.APIMessage, D.RESTPatchAPIInteractionFollowupJSONBody | FormData>;
  "DELETE /webhooks/:application/:token/messages/:message": Call<"webhookMessage">;
}

/** One whose path is not Discord's own is left out, and so cannot be called. */
export type Route = { [R in keyof Calls]: R extends `${string} ${Calls[R]["path"]}` ? R : never }[keyof Calls];
export type Result<R extends Route> = Calls[R]["result"];
export type Input<R extends Route> = Calls[R]["input"];
export type Params<R extends string> = R extends `${string}:${infer Rest}`
  ? (Rest extends `${infer Name}/${string}` ? Name : Rest) | Params<Rest>
  : never;
