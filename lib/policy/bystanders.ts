import type { Log } from "../contract/host.ts";
import type { Author, Forwarded, Message, Quote, Written } from "../contract/message.ts";
import { within } from "../support/time.ts";
import type { Access } from "./access.ts";

export const WITHHELD = "[Withheld by the access rules]";
const SOMEONE = "someone";

export const isBlank = ({ author }: Written) => author.userId === SOMEONE;

export const blank = <T extends Written>(message: T, text = WITHHELD): T => ({
  ...message,
  ...{ author: { userId: SOMEONE }, text, quotes: [], attachments: [] },
});

/** Judges the words that others than the asker wrote. Whoever cannot be judged in time is not read. */
export function bystanderFilter(access: Access, { author: asker, workspaceId }: Message, withinMs: number, log: Log) {
  const verdicts = new Map<unknown, Promise<boolean>>([asker.userId, SOMEONE].map((id) => [id, Promise.resolve(true)]));

  function mayBeRead(source: Author | Forwarded): Promise<boolean> {
    const key = "userId" in source ? source.userId : source;
    const verdict =
      verdicts.get(key) ??
      within(withinMs, "Checking access", access.mayBeRead(source, workspaceId)).catch((error: unknown) => {
        log.warn("An author's access could not be checked, so their words are withheld", { error });
        return false;
      });
    verdicts.set(key, verdict);
    return verdict;
  }

  /** The message without the words and files that it quotes from people who are kept out. */
  async function withCheckedQuotes<T extends Written>(message: T): Promise<T> {
    let { attachments } = message;
    const check = async ({ source, ...quote }: Quote): Promise<Quote> => {
      if (!source || (await mayBeRead(source))) return quote;
      const { fileIds = [] } = "fileIds" in source ? source : (quote.original ?? {});
      attachments = attachments.filter(({ id }) => !fileIds.includes(id));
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

  /** The messages, with the words blanked of those who are kept out. */
  const blanked = <T extends Written>(messages: T[]): Promise<T[]> =>
    Promise.all(messages.map(async (message) => (await screened(message)) ?? blank(message)));

  return { mayBeRead, withCheckedQuotes, screened, blanked };
}
