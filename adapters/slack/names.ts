// Slack sends mentions as ids, and shows people the names.

import type { Message, Written } from "../../lib/contract/message.ts";
import { type Directory, type TimeLimit, unhurried } from "./directory.ts";
import { mayRead } from "./external.ts";
import type { SlackPlace } from "./place.ts";

/** Each costs a call, of about 100 that Slack allows in a minute. */
const MAX_NAMES = 50;
/** One that has a label needs no look-up. */
const MENTION = /<(@|#|!subteam\^)([A-Z\d]{1,64})\|?>/g;

type Asker = Message<SlackPlace>;

/** A private channel's name is for its members, and that of a public one is not for other organisations. */
async function channelName(directory: Directory, id: string, asker: Asker): Promise<string | undefined> {
  const { name, isPrivate } = await directory.channelOf(id);
  if (!name || id === asker.channelId) return name;
  if (!isPrivate) return asker.author.isExternal ? undefined : name;
  return asker.isDM && (await mayRead(directory, id, asker)) ? name : undefined;
}

function nameOf(directory: Directory, sign: string, id: string, asker: Asker) {
  if (sign === "#") return channelName(directory, id, asker);
  if (sign === "@") return directory.userName(id);
  return directory.groupName(id, asker);
}

/** Puts a name after each mention but the bot's own. What is not found in time stays an id. */
export async function allWithNames<T extends Written & { bareText?: string | undefined }>(
  directory: Directory,
  messages: T[],
  asker: Asker,
  inTime: TimeLimit,
): Promise<T[]> {
  const texts = messages.flatMap(({ text, quotes }) => [text, ...quotes.map((quote) => quote.text)]);
  const mentions = new Map(
    texts.flatMap((text) => [...text.matchAll(MENTION)].map(([, sign = "", id = ""]) => [id, sign])),
  );
  mentions.delete(asker.place.botUser ?? "");
  if (!mentions.size) return messages;

  const names = new Map<string, string>();
  const learn = async ([id, sign]: [string, string]) => {
    const name = await nameOf(directory, sign, id, asker);
    if (name) names.set(id, (sign === "#" ? sign : "@") + name.replace(/[<>()|\s]+/g, " ").trim());
  };
  await inTime(Promise.allSettled([...mentions].slice(0, MAX_NAMES).map(learn))).catch(() => {});
  const named = (text: string) =>
    text.replace(MENTION, (token, sign: string, id: string) =>
      names.has(id) ? `<${sign}${id}> (${names.get(id)})` : token,
    );
  return messages.map((message) => ({
    ...message,
    text: named(message.text),
    quotes: message.quotes.map((quote) => ({ ...quote, text: named(quote.text) })),
    ...(message.bareText && { bareText: named(message.bareText) }),
  }));
}

export const withNames = async (directory: Directory, message: Asker, inTime = unhurried): Promise<Asker> =>
  (await allWithNames(directory, [message], message, inTime))[0] ?? message;

export async function addAuthorNames(directory: Directory, messages: Written[]): Promise<void> {
  const nameless = new Set(messages.flatMap(({ author }) => (author.name ? [] : [author.userId])));
  const lookUp = async (id: string) => [id, await directory.userName(id).catch(() => undefined)] as const;
  const names = new Map(await Promise.all([...nameless].slice(0, MAX_NAMES).map(lookUp)));
  for (const { author } of messages) author.name ??= names.get(author.userId);
}
