import type { Bot, Channel } from "../config/bot.ts";
import type { Readable } from "../contract/history.ts";
import type { Message, Written } from "../contract/message.ts";
import { hearsayFor, WITHHELD } from "../policy/bystanders.ts";
import { refusedAmong } from "../store/store.ts";
import { messageKey } from "../inbox/arrival.ts";

/** A page can have a hundred authors, and platforms limit how fast they are looked up. */
const JUDGE_WITHIN_MS = 15_000;

const BLANK = { author: { userId: "someone" }, text: WITHHELD, quotes: [], attachments: [] };

/** Messages that were read from the platform, with the words blanked that the access policy keeps from the model. */
export async function withholding<T extends Written>(
  bot: Bot,
  channel: Channel,
  question: Message,
  { channelId, threadId }: Readable,
  messages: T[],
): Promise<T[]> {
  // A thread may be a channel of its own, and a mention that an edit added has a key of its own.
  const keysOf = ({ id }: Written) =>
    [channelId, threadId ?? channelId]
      .map((each) => messageKey(bot, channel, { ...question, channelId: each, id }))
      .flatMap((key) => [key, `${key}/mention`]);
  const [refused, screened] = await Promise.all([
    refusedAmong(bot.stores.db, [...new Set(messages.flatMap(keysOf))]),
    Promise.all(messages.map(hearsayFor(bot, channel, question, JUDGE_WITHIN_MS).screened)),
  ]);
  const isRefused = (message: Written) => keysOf(message).some((key) => refused.has(key));
  return messages.map((message, index) => (!isRefused(message) && screened[index]) || { ...message, ...BLANK });
}
