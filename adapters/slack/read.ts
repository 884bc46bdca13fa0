import { PlatformError } from "../../lib/contract/errors.ts";
import type { Readable, ReadPage } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { Directory } from "./directory.ts";
import { asListed } from "./external.ts";
import type { createIsInWorkspace } from "./internal.ts";
import type { List, Range } from "./listing.ts";
import { isWritten } from "./normalise.ts";
import type { SlackPlace } from "./place.ts";

const PAGE_SIZE = 100;
/** Each costs a call, of about 100 that Slack allows in a minute. */
const MAX_NAMES = 20;

export function createRead(
  list: (place: SlackPlace, range: Range) => ReturnType<List>,
  directory: Directory,
  isInWorkspace: ReturnType<typeof createIsInWorkspace>,
) {
  async function addNames(messages: ReadPage["messages"]): Promise<void> {
    const nameless = new Set(messages.flatMap(({ author }) => (author.name ? [] : [author.userId])));
    const lookUp = async (id: string) => [id, await directory.userName(id).catch(() => undefined)] as const;
    const names = new Map(await Promise.all([...nameless].slice(0, MAX_NAMES).map(lookUp)));
    for (const { author } of messages) author.name ??= names.get(author.userId);
  }

  /** The cursor is only a moment in time, so no value of it leads to another place. */
  return async (question: Message<SlackPlace>, target: Readable, cursor: string | undefined): Promise<ReadPage> => {
    const { channelId: channel, threadId: threadTs, messageId } = target;
    if (channel !== question.channelId && !(await isInWorkspace(channel, question)))
      throw new PlatformError("The channel is in another workspace", { kind: "forbidden" });
    // A link without `thread_ts` may still point at a reply.
    const place = { workspaceId: question.workspaceId, channel, threadTs, needsRoot: messageId === threadTs };
    const [{ root, replies, hasMore }, { url = "https://slack.com/", user_id: botUser }] = await Promise.all([
      list(place, { limit: PAGE_SIZE, ...(cursor && (threadTs ? { oldest: cursor } : { latest: cursor })) }),
      directory.self(),
    ]);
    const found = threadTs ? [...(root && !cursor ? [root] : []), ...replies] : replies.toReversed();
    if (messageId && !cursor && hasMore && !found.some(({ ts }) => ts === messageId)) {
      found.push(...(await list(place, { oldest: messageId, latest: messageId, inclusive: true })).replies);
    }
    const messages = found
      // A tombstone is the only way to the replies under it.
      .filter((message) => isWritten(message) || (!threadTs && message.reply_count))
      .map((message) => ({
        ...asListed(message, botUser, question.workspaceId),
        ...(!threadTs && {
          replyCount: message.reply_count,
          link: `${url}archives/${channel}/p${message.ts.replace(".", "")}`,
        }),
      }));
    await addNames(messages);
    return { messages, cursor: hasMore ? replies.at(-1)?.ts : undefined };
  };
}
