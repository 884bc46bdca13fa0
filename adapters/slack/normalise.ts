import type { TextMessage } from "../../lib/contract/message.ts";
import type { Admits } from "../../lib/contract/webhook.ts";
import { type SlackMessage, toWritten } from "./content.ts";
import { teamOf } from "./external.ts";
import { isDirect, type SlackPlace, threadIdOf } from "./place.ts";

const WRITTEN_SUBTYPES = [undefined, "file_share", "thread_broadcast", "me_message", "bot_message"];
const USER_MENTION = /<@(\w+)(?:\|[^<>]*)?>[ \t]*/g;
const OPENS_WITH_MENTION = /^\s*<(?:@|!subteam\^)/;

export interface Rules {
  agentView: boolean;
  admits: Admits;
}

export interface Installation {
  workspaceId: string;
  botUser: string;
}

export type Setting = Rules & Installation & { channel: string };

/** Someone wrote it, unlike Slack's own notices. */
export const isWritten = ({ user, bot_id: botId, subtype }: SlackMessage): boolean =>
  Boolean(botId || (user && subtype !== "bot_message")) &&
  user !== "USLACKBOT" &&
  WRITTEN_SUBTYPES.includes(subtype ?? undefined);

export const isHeard = ({ user, bot_id: botId }: SlackMessage, { bots }: Admits): boolean =>
  !botId || bots.some((id) => id === botId || id === user);

export const mentions = ({ text }: SlackMessage, user: string): boolean =>
  [`<@${user}>`, `<@${user}|`].some((token) => text?.includes(token));

/** Where a message belongs, and where it would be answered. */
export function conversationOf(
  { ts, thread_ts: parentTs }: Pick<SlackMessage, "ts" | "thread_ts">,
  { workspaceId, channel, botUser, agentView }: Setting,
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
  setting: Setting,
  wasMention = false,
): TextMessage<SlackPlace> | undefined {
  const { workspaceId, channel, botUser, admits } = setting;
  const { user, bot_id: botId, edited } = message;
  if (!isWritten(message) || user === botUser) return undefined;
  const conversation = conversationOf(message, setting);
  const { isDM, inThread, place } = conversation;
  const isMention = mentions(message, botUser);
  const isAddressed = isHeard(message, admits) && (isDM || isMention || inThread);
  const isAutoChannel = admits.autoRespond.includes(channel);
  const isAutomatic = !edited && !isAddressed && !isDM && !inThread && isAutoChannel;
  // Any message may have been read as context, so every edit passes.
  if (!isAddressed && !isAutomatic && !edited) return undefined;
  const asks = edited ? isMention && !wasMention && !botId && !isAutoChannel : isMention || isAutomatic;

  // A deleted file keeps its id, under which its content would be remembered.
  const files = message.files.filter(({ mode }) => !edited || mode !== "tombstone");
  const written = toWritten({ ...message, files }, botUser);
  const bareText = written.text.replace(USER_MENTION, (mention, id) => (id === botUser ? "" : mention)).trim();
  // A stream is addressed to a person, so a bot is answered by posts and edits.
  const recipient = place.threadTs && user && !botId ? { user, team: teamOf(message) ?? workspaceId } : undefined;
  return {
    ...written,
    ...conversation,
    ...(edited && { isEdit: true, sentAt: Math.floor(Number(edited.ts) * 1000) }),
    kind: isDM ? "dm" : asks ? "mention" : "subscribed",
    bareText: bareText === written.text ? undefined : bareText,
    isForOthers: (!isDM && !isMention && OPENS_WITH_MENTION.test(message.text ?? "")) || undefined,
    isAutomatic: isAutomatic || undefined,
    underBot: message.parent_user_id === botUser || undefined,
    place: { ...place, recipient },
  };
}
