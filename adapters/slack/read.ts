import { forbidden } from "../../lib/contract/errors.ts";
import type { Readable, ReadPage } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { SlackApi } from "./api.ts";
import { positionAt, type SlackMessage } from "./content.ts";
import { unhurried } from "./directory.ts";
import { asListed, isInWorkspace } from "./external.ts";
import { list } from "./history.ts";
import { addAuthorNames, allWithNames } from "./names.ts";
import { isWritten } from "./normalise.ts";
import { type SlackPlace, threadIdOf } from "./place.ts";
import type { Workspace } from "./workspace.ts";

const THREAD_PAGE_SIZE = 100;
const CHANNEL_PAGE_SIZE = 200;
/** Slack lists a thread by its first message, so this many from before a range are searched for replies within it. */
const LOOK_BACK = 500;

interface Listing {
  found: SlackMessage[];
  cursor: string | undefined;
}

/** Slack's bounds leave their own moment out. */
const justBefore = (ms: number) => positionAt(ms - 0.001);

async function onwards(api: SlackApi, place: SlackPlace, target: Readable, cursor?: string): Promise<Listing> {
  const { messageId, since, until } = target;
  const oldest = cursor ?? (since ? justBefore(since) : undefined);
  const latest = until ? positionAt(until) : undefined;
  const { root, replies, hasMore } = await list(api, place, { limit: THREAD_PAGE_SIZE, oldest, latest });
  const found = [...(root && !cursor ? [root] : []), ...replies];
  if (messageId && !cursor && hasMore && !found.some(({ ts }) => ts === messageId)) {
    found.push(...(await list(api, place, { oldest: messageId, latest: messageId, inclusive: true })).replies);
  }
  return { found, cursor: hasMore ? replies.at(-1)?.ts : undefined };
}

async function backwards(
  api: SlackApi,
  place: SlackPlace,
  { since, until }: Readable,
  cursor?: string,
): Promise<Listing> {
  const latest = cursor ?? (until ? positionAt(until) : undefined);
  const isPastRange = since && Number(cursor) * 1000 < since;
  const oldest = since ? justBefore(since) : undefined;
  const page = isPastRange ? undefined : await list(api, place, { limit: CHANNEL_PAGE_SIZE, oldest, latest });
  const found = page?.replies ?? [];
  if (since && !page?.hasMore) {
    const older = await list(api, place, { limit: LOOK_BACK, latest: isPastRange ? cursor : positionAt(since) });
    found.push(...older.replies.filter(({ latest_reply: last }) => Number(last) * 1000 >= since));
  }
  return { found: found.toReversed(), cursor: page?.hasMore ? found.at(-1)?.ts : undefined };
}

/** The cursor is only a moment in time, so no value of it leads to another place. */
export async function read(
  { api, directory, rules }: Workspace,
  question: Message<SlackPlace>,
  target: Readable,
  from?: string,
): Promise<ReadPage> {
  const { channelId: channel, threadId: threadTs, messageId } = target;
  if (channel !== question.channelId && !(await isInWorkspace(directory, channel, question)))
    throw forbidden("The channel is in another workspace");
  // A link without `thread_ts` may still point at a reply.
  const { workspaceId } = question;
  const place = await directory.inThread({ workspaceId, channel, threadTs, needsRoot: messageId === threadTs });
  const [{ found, cursor }, { url = "https://slack.com/", user_id: botUser }] = await Promise.all([
    (threadTs ? onwards : backwards)(api, place, target, from),
    directory.self(),
  ]);
  const beginsThread = (message: SlackMessage) => !threadTs && Boolean(message.reply_count);
  const messages = found
    // A tombstone is the only way to the replies under it.
    .filter((message) => isWritten(message) || beginsThread(message))
    .map((message) => ({
      ...asListed(message, botUser, workspaceId),
      conversation: threadIdOf(channel, message.thread_ts ?? message.ts, rules.agentView),
      ...(beginsThread(message) && {
        threadId: message.ts,
        link: `${url}archives/${channel}/p${message.ts.replace(".", "")}`,
      }),
    }));
  const [named] = await Promise.all([
    allWithNames(directory, messages, question, unhurried),
    addAuthorNames(directory, messages),
  ]);
  return { messages: named, cursor };
}
