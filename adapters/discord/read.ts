import { PlatformError, unlessCode, unlessRefused } from "../../lib/contract/errors.ts";
import type { Readable } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import { looseList } from "../../lib/support/fields.ts";
import type { DiscordApi } from "./api.ts";
import { type DiscordMessage, discordMessage, isSnowflake, toWritten, WITH_WORDS } from "./content.ts";
import { CODES, FLAG, type Input, MESSAGE } from "./protocol.ts";

export const PAGE_SIZE = 100;

const listing = looseList(discordMessage);

/** Oldest first. */
export const listMessages = async (api: DiscordApi, channel: string, query: Input<"GET /channels/:channel/messages">) =>
  listing.parse(await api("GET /channels/:channel/messages", { channel }, query)).reverse();

/** Nothing, for one that is deleted, elsewhere or closed to the bot. */
export const fetchMessage = async (api: DiscordApi, channel: string, id: string) =>
  discordMessage.safeParse(
    await api("GET /channels/:channel/messages/:message", { channel, message: id }).catch(unlessRefused),
  ).data;

/** Not Discord's own notices, nor a whisper, which may hold a sign-in link that no model should see. */
export const isPublicWords = ({ type, flags = 0, content }: DiscordMessage): boolean =>
  WITH_WORDS.includes(type) &&
  type !== MESSAGE.ThreadStarterMessage &&
  !(flags & FLAG.Loading) &&
  !content.endsWith(WHISPER_MARK);

/** Invisible. It ends a whisper in a DM, so that it is left out when the DM is read. */
export const WHISPER_MARK = " \u2063";

type Listed = { found: DiscordMessage[]; cursor: string | undefined };

async function backwards(api: DiscordApi, { channelId, messageId }: Readable, cursor?: string): Promise<Listed> {
  const around = cursor ? undefined : messageId;
  const found = await listMessages(api, channelId, { limit: PAGE_SIZE, around, before: cursor });
  // Around the channel's last message, a page that is half full is all there can be.
  return { found, cursor: found.length >= (around ? PAGE_SIZE / 2 : PAGE_SIZE) ? found[0]?.id : undefined };
}

async function onwards(api: DiscordApi, target: Readable, thread: string, cursor?: string): Promise<Listed> {
  // The first page leaves room for the starter, which is in the parent channel.
  const limit = cursor ? PAGE_SIZE : PAGE_SIZE - 1;
  const [starter, replies = []] = await Promise.all([
    cursor ? undefined : fetchMessage(api, target.channelId, thread),
    listMessages(api, thread, { limit, after: cursor ?? "0" }).catch(unlessCode([CODES.UnknownChannel])),
  ]);
  const last = replies.length < limit ? undefined : replies.at(-1)?.id;
  const linked = BigInt(target.messageId ?? 0);
  if (!cursor && last && linked > BigInt(last)) return onwards(api, target, thread, String(linked - 1n));
  return { found: starter ? [starter, ...replies] : replies, cursor: last };
}

export async function read(api: DiscordApi, botId: string, question: Message, target: Readable, from?: string) {
  if (from && !isSnowflake(from)) throw new PlatformError("Unknown cursor", { kind: "rejected" });
  const start = from || undefined;
  const { found, cursor } = await (target.threadId
    ? onwards(api, target, target.threadId, start)
    : backwards(api, target, start));
  const messages = found.filter(isPublicWords).map((message) => ({
    ...toWritten(message, botId),
    replyCount: message.thread?.message_count,
    link: `https://discord.com/channels/${question.workspaceId}/${message.channel_id}/${message.id}`,
  }));
  return { messages, cursor };
}
