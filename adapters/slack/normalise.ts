import type { MessageEvent, ReactionAddedEvent } from "@slack/web-api";
import * as z from "zod";
import type { Message, TextMessage } from "../../lib/contract/message.ts";
import { type Admits, respondsIn } from "../../lib/contract/webhook.ts";
import { loose, type Reads } from "../../lib/support/fields.ts";
import { viewedIn } from "./agent-view.ts";
import { isPastedTable, isPreview } from "./attachments.ts";
import {
  isByBot,
  SLACKBOT,
  type SlackMessage,
  slackId,
  slackMessage,
  timestamp,
  toWritten,
  userAction,
} from "./content.ts";
import { type Directory, unhurried } from "./directory.ts";
import { teamOf } from "./external.ts";
import { isDirect, reactionThreadId, type SlackPlace, threadIdOf } from "./place.ts";
import type { Rules } from "./workspace.ts";

const WRITTEN_SUBTYPES = [undefined, "file_share", "thread_broadcast", "me_message", "bot_message"];
const SLACK_ITSELF = "USLACK";
const USER_MENTION = /<@(\w+)(?:\|[^<>]*)?>[ \t]*/g;
const OPENS_WITH_MENTION = /^\s*<(?:@|!subteam\^)/;

export type Context = Rules & { workspaceId: string; channel: string; botUser: string };

/** Someone wrote it, unlike Slack's own notices. */
export const isWritten = ({ user, bot_id: botId, subtype }: SlackMessage): boolean =>
  Boolean(botId || (user && subtype !== "bot_message")) &&
  user !== SLACK_ITSELF &&
  WRITTEN_SUBTYPES.includes(subtype ?? undefined);

export const isHeard = (message: SlackMessage, { bots }: Admits): boolean =>
  !isByBot(message) || bots.some((id) => id === message.bot_id || id === message.user);

/** What its author put in it. Previews come and go by themselves, but an app's own attachments are its words. */
function authoredContent(message: SlackMessage): string {
  const own = message.attachments.filter((it) => it.is_share || (message.bot_id ? !isPreview(it) : isPastedTable(it)));
  const { text, attachments, quotes } = toWritten({ ...message, attachments: own }, undefined);
  // Slack makes the smaller copies of a picture when it gets to it.
  return JSON.stringify([text, attachments.map(({ previewUrl: _, ...file }) => file), quotes]);
}

/** An app's mention may stand in a block or an attachment of its own, but not in what it only passes on. */
export function mentions(message: SlackMessage, user: string): boolean {
  const own = message.attachments.filter((it) => !it.is_share && !it.is_msg_unfurl);
  const words = message.bot_id ? authoredContent({ ...message, attachments: own }) : message.text;
  return [`<@${user}>`, `<@${user}|`].some((token) => words?.includes(token));
}

/** Only `autoRespond` would have the bot answer it. */
export const isUnaddressedPost = (message: SlackMessage, { admits, botUser, channel }: Context): boolean =>
  message.user !== botUser &&
  !isDirect(channel) &&
  (message.thread_ts ?? message.ts) === message.ts &&
  !(isHeard(message, admits) && mentions(message, botUser));

/** What a person sends through an app has that app's bot id. Only their profile tells it from the app's own posts. */
export async function asAuthored(
  directory: Directory,
  message: SlackMessage,
  context: Context,
  inTime = unhurried,
): Promise<SlackMessage> {
  const { user, bot_id: botId, subtype, thread_ts: threadTs } = message;
  const { botUser, channel, admits } = context;
  if (!botId || !user || [botUser, SLACKBOT].includes(user) || subtype === "bot_message") return message;
  if (!isWritten(message) || isHeard(message, admits)) return message;
  const mayBeAddressed = isDirect(channel) || threadTs || mentions(message, botUser);
  if (!mayBeAddressed || !(await inTime(directory.isPerson(user)))) return message;
  // Its `text` may be no more than a notification's.
  const text =
    mentions(message, botUser) && !message.text?.includes(`<@${botUser}`)
      ? `<@${botUser}> ${message.text ?? ""}`
      : message.text;
  return { ...message, text, bot_id: undefined, bot_profile: undefined, username: undefined };
}

/** Where a message belongs, and where it would be answered. */
export function conversationOf(
  { ts, thread_ts: parentTs }: Pick<SlackMessage, "ts" | "thread_ts">,
  {
    workspaceId,
    channel,
    botUser,
    agentView,
  }: Pick<Context, "workspaceId" | "channel" | "agentView"> & Pick<SlackPlace, "botUser">,
) {
  const isDM = isDirect(channel);
  const rootTs = parentTs ?? ts;
  const inThread = rootTs !== ts;
  const place = { workspaceId, channel, threadTs: isDM && !agentView && !inThread ? undefined : rootTs, botUser };
  return { workspaceId, channelId: channel, threadId: threadIdOf(channel, rootTs, agentView), isDM, inThread, place };
}

/** Nothing here reads the event's type, so both webhooks of one mention give the same message. */
export function normaliseMessage(
  message: SlackMessage,
  context: Context,
  wasMention = false,
): TextMessage<SlackPlace> | undefined {
  const { workspaceId, channel, botUser, admits } = context;
  const { user, edited } = message;
  const isBot = isByBot(message);
  if (!isWritten(message) || user === botUser || (user === SLACKBOT && !isHeard(message, admits))) return undefined;
  const conversation = conversationOf(message, context);
  const { isDM, inThread, place } = conversation;
  const isMention = mentions(message, botUser);
  const isAddressed = isHeard(message, admits) && (isDM || isMention || inThread);
  const isAutoChannel = respondsIn(admits, channel);
  const isAutomatic = !edited && !isAddressed && !isDM && !inThread && isAutoChannel;
  // Any message may have been read as context, so every edit passes.
  if (!isAddressed && !isAutomatic && !edited) return undefined;
  const asks = edited ? isMention && !wasMention && !isBot : isMention || isAutomatic;

  // A deleted file keeps its id, under which its content would be remembered.
  const files = message.files.filter(({ mode }) => !edited || mode !== "tombstone");
  const written = toWritten({ ...message, files }, botUser);
  const bareText = written.text.replace(USER_MENTION, (mention, id) => (id === botUser ? "" : mention)).trim();
  // A stream is addressed to a person, so a bot is answered by posts and edits.
  const recipient = place.threadTs && user && !isBot ? { user, team: teamOf(message) ?? workspaceId } : undefined;
  return {
    ...written,
    ...conversation,
    ...(edited && { isEdit: true, sentAt: Math.floor(Number(edited.ts) * 1000) }),
    kind: isDM ? "dm" : asks ? "mention" : "subscribed",
    bareText: bareText === written.text ? undefined : bareText,
    isForOthers: (!isDM && !isMention && OPENS_WITH_MENTION.test(message.text ?? "")) || undefined,
    isAutomatic: isAutomatic || undefined,
    underBot: message.parent_user_id === botUser || undefined,
    viewing: isDM ? viewedIn(message, channel) : undefined,
    place: { ...place, recipient },
  };
}

export const changeEvent = z.object({
  channel: slackId,
  ts: timestamp,
  deleted_ts: loose(timestamp),
  message: loose(slackMessage),
  previous_message: loose(slackMessage),
});
changeEvent satisfies Reads<typeof changeEvent, MessageEvent | Record<"message" | "previous_message", SlackMessage>>;

export function normaliseChange(
  { ts, deleted_ts: deletedTs, message, previous_message: before }: z.infer<typeof changeEvent>,
  context: Context,
): Message<SlackPlace> | undefined {
  // A deleted message that has replies is changed into a tombstone.
  const id = deletedTs ?? (message?.subtype === "tombstone" ? message.ts : undefined);
  if (id) {
    return {
      ...userAction(id, id, before?.user ?? "unknown"),
      ...conversationOf({ ts: id, thread_ts: before?.thread_ts }, context),
      kind: "subscribed",
      isDeleted: true,
    };
  }
  if (!message || (before ? authoredContent(before) === authoredContent(message) : !message.edited)) return undefined;
  // Deleting a file, or an app's update, may leave `edited` as it was.
  const edited = message.edited && message.edited.ts !== before?.edited?.ts ? message.edited : { ts };
  return normaliseMessage({ ...message, edited }, context, !before || mentions(before, context.botUser));
}

export const reactionEvent = z.object({
  type: z.string(),
  user: slackId,
  reaction: z.string().min(1).max(200),
  event_ts: timestamp,
  // A reaction to a file has neither.
  item: z.object({ channel: loose(slackId), ts: loose(timestamp) }),
});
reactionEvent satisfies Reads<typeof reactionEvent, ReactionAddedEvent>;

export function normaliseReaction(
  { type, user, reaction: emoji, event_ts: at, item: { channel, ts } }: z.infer<typeof reactionEvent>,
  { workspaceId, botUser }: Omit<Context, "channel">,
): Message<SlackPlace> | undefined {
  if (!channel || !ts || user === botUser) return undefined;
  return {
    ...userAction(`${type}-${at}-${user}`, at, user),
    kind: "reaction",
    reaction: { emoji, added: type === "reaction_added", messageId: ts },
    workspaceId,
    channelId: channel,
    threadId: reactionThreadId(channel, ts),
    isDM: isDirect(channel),
    inThread: false,
    // No recipient: an open stream has no tag, so it could not be told from one of the thread's own conversation.
    place: { workspaceId, channel, threadTs: ts, botUser, isGuest: true, needsRoot: true },
  };
}
