import type { Bot, Channel } from "../config/bot.ts";
import type { Readable } from "../contract/adapter.ts";
import type { Message, Written } from "../contract/message.ts";
import { refusedAmong } from "../store/refused.ts";
import { messageKey } from "./arrival.ts";

/** The ids of the messages, read from the platform, whose words the access policy keeps from the model. */
export async function withheldAmong(
  bot: Bot,
  channel: Channel,
  question: Message,
  { channelId, threadId }: Readable,
  messages: Written[],
): Promise<Set<string>> {
  // A thread may be a channel of its own, and a mention that an edit added has a key of its own.
  const keysOf = (id: string) =>
    [channelId, threadId ?? channelId]
      .map((each) => messageKey(bot, channel, { workspaceId: question.workspaceId, channelId: each, id } as Message))
      .flatMap((key) => [key, `${key}/mention`]);
  const theirs = messages.filter(({ author }) => !author.isMe);
  const refused = await refusedAmong(bot.stores.db, [...new Set(theirs.flatMap(({ id }) => keysOf(id)))]);
  const isWithheld = ({ id, author }: Written) =>
    bot.policy.isDenied(channel, author.userId) || keysOf(id).some((key) => refused.has(key));
  return new Set(theirs.filter(isWithheld).map(({ id }) => id));
}
