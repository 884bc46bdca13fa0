import { PlatformError, unlessCode } from "../../lib/contract/errors.ts";
import type { Listed, Readable, ReadPage } from "../../lib/contract/history.ts";
import { type Message, type Quote, type Written, withoutText } from "../../lib/contract/message.ts";
import { looseList } from "../../lib/support/fields.ts";
import { joinLines } from "../../lib/support/text.ts";
import type { DiscordApi } from "./api.ts";
import {
  type DiscordMessage,
  discordMessage,
  firstIdAt,
  isSnowflake,
  timeOf,
  toWritten,
  WHISPER_MARK,
  WITH_WORDS,
} from "./content.ts";
import { type Directory, fetchMessage } from "./directory.ts";
import { headingOf, namesIn, withNames } from "./names.ts";
import { CHANNEL, CODES, FLAG, FORUM_TYPES, type Input, MESSAGE, NO_GUILD } from "./protocol.ts";
import { threadsOf } from "./threads.ts";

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

type Listing = { found: DiscordMessage[]; cursor: string | undefined };

const idAt = (ms: number | undefined) => (ms ? String(firstIdAt(ms)) : undefined);

async function backwards(api: DiscordApi, target: Readable, cursor?: string): Promise<Listing> {
  const { channelId, messageId, since = 0, until } = target;
  const around = cursor ? undefined : messageId;
  const before = around ? undefined : (cursor ?? idAt(until));
  const found = await listMessages(api, channelId, { limit: PAGE_SIZE, around, before });
  // Around the channel's last message, a page that is half full is all there can be.
  const oldest = found.length >= (around ? PAGE_SIZE / 2 : PAGE_SIZE) ? found[0]?.id : undefined;
  return {
    found: found.filter(({ id }) => timeOf(id) >= since || id === messageId),
    cursor: oldest && timeOf(oldest) >= since ? oldest : undefined,
  };
}

async function onwards(reader: Reader, target: Readable, thread: string, cursor?: string): Promise<Listing> {
  const { api } = reader;
  const { channelId, since = 0, until = Infinity } = target;
  // The first page leaves room for the starter, which is in the parent channel unless that is a forum.
  const limit = cursor ? PAGE_SIZE : PAGE_SIZE - 1;
  const after = cursor ?? (since > timeOf(thread) ? String(firstIdAt(since) - 1n) : "0");
  const isPost = await isForum(reader, channelId);
  const hasStarter = cursor || (isPost && after === "0");
  const [starter, replies = []] = await Promise.all([
    hasStarter ? undefined : fetchMessage(api, isPost ? thread : channelId, thread),
    listMessages(api, thread, { limit, after }).catch(unlessCode([CODES.UnknownChannel])),
  ]);
  const last = replies.length < limit ? undefined : replies.at(-1)?.id;
  const linked = BigInt(target.messageId ?? 0);
  if (!cursor && last && linked > BigInt(last)) return onwards(reader, target, thread, String(linked - 1n));
  return { found: starter ? [starter, ...replies] : replies, cursor: last && timeOf(last) < until ? last : undefined };
}

const isForum = async ({ directory }: Reader, id: string) =>
  FORUM_TYPES.includes((await directory.visibleChannel(id))?.type ?? CHANNEL.GuildText);

const linkTo = ({ workspaceId }: Message, ...ids: string[]) =>
  `https://discord.com/channels/${workspaceId}/${ids.join("/")}`;

/** The bot repeats a command's question in an embed, which is withheld or forgotten along with that question. */
function withCommand({ quotes, author }: Written, message: DiscordMessage | undefined): Quote[] {
  const id = author.isMe && message?.interaction_metadata?.id;
  return id ? quotes.map((quote) => ({ ...quote, original: quote.original ?? { id } })) : quotes;
}

async function listed(reader: Reader, question: Message, { channelId, threadId }: Readable, found: DiscordMessage[]) {
  const open = found.filter(isPublicWords);
  return (await asSeen(reader, open, question.workspaceId)).map(
    (written, index): Listed => ({
      ...written,
      quotes: withCommand(written, open[index]),
      conversation: threadId ?? (question.isDM ? channelId : written.id),
      ...(!threadId && open[index]?.thread && { threadId: written.id, link: linkTo(question, channelId, written.id) }),
    }),
  );
}

/** A channel's page, with the threads whose first message is not on it: a forum's posts, and those from before the range. */
async function withThreads(reader: Reader, question: Message, target: Readable, from?: string): Promise<ReadPage> {
  const isPosts = await isForum(reader, target.channelId);
  const [{ found, cursor }, threads] = await Promise.all([
    isPosts ? { found: [], cursor: undefined } : backwards(reader.api, target, from),
    question.workspaceId === NO_GUILD || target.messageId ? [] : threadsOf(reader.api, question.workspaceId, target),
  ]);
  const messages = await listed(reader, question, target, found);
  const end = from ?? idAt(target.until);
  for (const { id, name, owner_id: userId = "" } of threads) {
    const isOnPage = BigInt(id) >= BigInt(cursor ?? 0) && (!end || BigInt(id) < BigInt(end));
    if (!isOnPage || messages.some((message) => message.id === id)) continue;
    const author = { userId, isMe: userId === reader.botId };
    // The bot names a thread after its question, which may have been deleted since.
    const text = author.isMe ? "" : name;
    messages.push({
      ...withoutText(id, id, timeOf(id), author),
      text,
      conversation: id,
      threadId: id,
      link: linkTo(question, id),
    });
  }
  return { messages: messages.sort((one, other) => Number(BigInt(one.id) - BigInt(other.id))), cursor };
}

export async function read(reader: Reader, question: Message, target: Readable, from?: string): Promise<ReadPage> {
  if (from && !isSnowflake(from)) throw new PlatformError("Unknown cursor", { kind: "rejected" });
  if (!target.threadId) return withThreads(reader, question, target, from || undefined);
  const { found, cursor } = await onwards(reader, target, target.threadId, from || undefined);
  return { messages: await listed(reader, question, target, found), cursor };
}
