import type { Bot, Channel } from "../config/bot.ts";
import type { Author, Forwarded, Message, Quote, Written } from "../contract/message.ts";
import { within } from "../support/time.ts";

export const WITHHELD = "[Withheld by the access rules]";

/** Judges the words that others than the asker wrote. Whoever cannot be judged in time is not read. */
export function hearsayFor(bot: Bot, channel: Channel, { author: asker, workspaceId }: Message, withinMs: number) {
  const verdicts = new Map<unknown, Promise<boolean>>([[asker.userId, Promise.resolve(true)]]);

  function mayBeRead(source: Author | Forwarded): Promise<boolean> {
    const key = "userId" in source ? source.userId : source;
    const verdict =
      verdicts.get(key) ??
      within(withinMs, "Checking access", bot.policy.mayBeRead(channel, source, workspaceId)).catch(
        (error: unknown) => {
          bot.log.warn("An author's access could not be checked, so their words are withheld", { error });
          return false;
        },
      );
    verdicts.set(key, verdict);
    return verdict;
  }

  /** The message without the words and files that it quotes from people who are kept out. */
  async function withCheckedQuotes<T extends Written>(message: T): Promise<T> {
    let { attachments } = message;
    const check = async ({ source, ...quote }: Quote): Promise<Quote> => {
      if (!source || (await mayBeRead(source))) return quote;
      if ("fileIds" in source) attachments = attachments.filter(({ id }) => !source.fileIds.includes(id));
      return { kind: quote.kind, text: WITHHELD };
    };
    const quotes = await Promise.all(message.quotes.map(check));
    return { ...message, quotes, attachments };
  }

  /** Nothing, if its own author is kept out. */
  async function screened<T extends Written>(message: T): Promise<T | undefined> {
    const [isRead, checked] = await Promise.all([mayBeRead(message.author), withCheckedQuotes(message)]);
    return isRead ? checked : undefined;
  }

  return { withCheckedQuotes, screened };
}
