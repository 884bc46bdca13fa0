import { PlatformError, unlessCode } from "../../lib/contract/errors.ts";
import type { Readable } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import { looseList } from "../../lib/support/fields.ts";
import { joinLines } from "../../lib/support/text.ts";
import type { DiscordApi } from "./api.ts";
import { type DiscordMessage, discordMessage, isSnowflake, toWritten, WHISPER_MARK, WITH_WORDS } from "./content.ts";
import { type Directory, fetchMessage } from "./directory.ts";
import { headingOf, namesIn, withNames } from "./names.ts";
import { CODES, FLAG, type Input, MESSAGE, NO_GUILD } from "./protocol.ts";

export const PAGE_SIZE = 100;

export interface Reader {
  api: DiscordApi;
  directory: Directory;
  botId: string;
}

const listing = looseList(discordMessage);

/** Oldest first. */
export const listMessages = async (api: DiscordApi, channel: string, query: Input<"GET /channels/:channel/messages">) =>
  listing.parse(await api("GET /channels/:channel/messages", { channel }, query)).reverse();

/** Not Discord's own notices, nor a whisper, which may hold a sign-in link that no model should see. */
export const isPublicWords = ({ type, flags = 0, content }: DiscordMessage): boolean =>
  WITH_WORDS.includes(type) &&
  type !== MESSAGE.ThreadStarterMessage &&
  !(flags & FLAG.Loading) &&
  !content.endsWith(WHISPER_MARK);

/** Messages as a reader sees them, with names and a forum post's title. */
export async function asSeen({ directory, botId }: Reader, messages: DiscordMessage[], workspaceId: string) {
  const guild = workspaceId === NO_GUILD ? undefined : workspaceId;
  const written = await Promise.all(
    messages.map(async (message) => {
      const own = toWritten(message, botId);
      return { ...own, text: joinLines([await headingOf(directory, message), own.text]) };
    }),
  );
  return withNames(directory, written, { guild, known: namesIn(messages), ownIds: [botId] });
}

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

export async function read(reader: Reader, question: Message, target: Readable, from?: string) {
  const { api } = reader;
  if (from && !isSnowflake(from)) throw new PlatformError("Unknown cursor", { kind: "rejected" });
  const start = from || undefined;
  const { found, cursor } = await (target.threadId
    ? onwards(api, target, target.threadId, start)
    : backwards(api, target, start));
  const open = found.filter(isPublicWords);
  const messages = (await asSeen(reader, open, question.workspaceId)).map((written, index) => ({
    ...written,
    replyCount: open[index]?.thread?.message_count,
    link: `https://discord.com/channels/${question.workspaceId}/${open[index]?.channel_id}/${written.id}`,
  }));
  return { messages, cursor };
}
