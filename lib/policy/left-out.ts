import type { Platform } from "../config/platforms.ts";
import type { Listed } from "../contract/history.ts";
import type { Message } from "../contract/message.ts";
import { keyOf, messageKey } from "../store/keys.ts";
import { leftOutOf } from "../store/left-out.ts";
import type { Database } from "../store/postgres/index.ts";
import { blank, WITHHELD } from "./bystanders.ts";

const FORGOTTEN = "[From before `new`]";

/**
 * Messages that were read from the platform, as the history would give them: without what a handler or the bot kept
 * from the model, and what `new` left behind. `channelIds` are those in which they were written, and `conversation` is that
 * of those that name none.
 */
export async function withoutLeftOut<T extends Listed>(
  db: Database,
  platform: Platform,
  question: Message,
  { channelIds, conversation: shared }: { channelIds: string[]; conversation?: string },
  messages: T[],
): Promise<T[]> {
  if (!messages.length) return messages;
  // A mention that an edit added has a key of its own.
  const keysOf = (id: string, channels = channelIds) =>
    channels
      .map((channelId) => messageKey(platform, { ...question, channelId, id }))
      .flatMap((key) => [key, `${key}/mention`]);
  const sought = messages.flatMap(({ id, position, conversation = shared, threadId, quotes }) => {
    const conversationId = conversation && keyOf(platform, question, conversation);
    const quoted = quotes.flatMap(({ original }) => original ?? []);
    return [
      // A thread may be a channel of its own.
      { id, position, conversationId, keys: keysOf(id, threadId ? [...channelIds, threadId] : channelIds) },
      ...quoted.map(({ id, channelId }) => ({ id, keys: keysOf(id, channelId ? [channelId] : channelIds) })),
    ];
  });
  const found = await leftOutOf(db, keyOf(platform, question, ""), sought);
  const isListed = new Set(found.map(({ id }) => id));

  return messages.flatMap((message) => {
    const own = found.filter(({ id }) => id === message.id);
    // The first message of a thread is the way to its later replies.
    if (own.some(({ isForgotten }) => isForgotten)) return message.threadId ? blank(message, FORGOTTEN) : [];
    // The prompt has the question, as its handler passed it on.
    if (own.some(({ isWithheld }) => isWithheld))
      return message.id === question.id && !message.threadId ? [] : blank(message);
    const quotes = message.quotes.map((quote) =>
      quote.original && isListed.has(quote.original.id) ? { kind: quote.kind, text: WITHHELD } : quote,
    );
    const attachments = own[0]?.withholdsFiles ? [] : message.attachments;
    return { ...message, text: own[0]?.text ?? message.text, quotes, attachments };
  });
}
