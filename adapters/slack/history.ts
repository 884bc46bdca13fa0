import { forbidden } from "../../lib/contract/errors.ts";
import type { EarlierMessages } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import { looseList } from "../../lib/support/fields.ts";
import type { Args, SlackApi } from "./api.ts";
import { positionAt, type SlackMessage, slackMessage } from "./content.ts";
import { lookUpLimit } from "./directory.ts";
import { asListed, homeOf, markExternal, teamOf } from "./external.ts";
import { allWithNames, withNames } from "./names.ts";
import { asAuthored, mentions, normaliseMessage } from "./normalise.ts";
import type { SlackPlace } from "./place.ts";
import type { Workspace } from "./workspace.ts";

const PAGE_SIZE = 200;

const listing = looseList(slackMessage);

type Range = Omit<Args<"conversations.history">, "channel">;

/** One page of a thread, oldest first, or of a channel, newest first. */
export async function list(
  api: SlackApi,
  { channel, threadTs }: Pick<SlackPlace, "channel" | "threadTs">,
  range: Range,
) {
  const args = { channel, limit: PAGE_SIZE, ...range };
  const page = threadTs
    ? // Without `oldest`, Slack is reported to give the newest page.
      await api.call("conversations.replies", {
        ...args,
        ts: threadTs,
        oldest: range.oldest ?? positionAt(Number(threadTs) * 1000 - 1000),
      })
    : await api.call("conversations.history", args);
  const messages = listing.parse(page.messages);
  // Slack repeats a thread's first message on every page, whatever the bounds.
  const root = messages.find(({ ts }) => ts === threadTs);
  const replies = messages.filter((message) => message !== root);
  return { root, replies, hasMore: Boolean(page.has_more), cursor: page.response_metadata?.next_cursor };
}

const LARGEST_PAGE = 999;
const MAX_PAGES = 50;
const WIDENING = 30;

const time = (message: SlackMessage | undefined) => Number(message?.ts ?? 0);

/** All between two moments, oldest first. */
export async function listAfter(
  api: SlackApi,
  place: SlackPlace,
  oldest: string,
  latest?: string,
): Promise<SlackMessage[]> {
  const found: SlackMessage[] = [];
  for (let cursor: string | undefined, pages = 0; pages < MAX_PAGES; pages++) {
    const page = await list(api, place, { oldest, latest, cursor, limit: LARGEST_PAGE, include_all_metadata: true });
    found.push(...page.replies);
    cursor = page.cursor;
    if (!cursor) return found.sort((a, b) => time(a) - time(b));
  }
  throw forbidden("The thread is too long to read");
}

/**
 * Slack pages a thread from its oldest reply. For a long one, the end is found by asking for a short span of
 * time before the mention, and widening it until it holds enough.
 */
export async function earlier(
  { api, directory }: Workspace,
  question: Message<SlackPlace>,
  limit: number,
): Promise<EarlierMessages> {
  const { place, position } = question;
  const first = await list(api, place, { latest: position });
  const [headStart, headEnd] = [first.replies[0], first.replies.at(-1)];
  let known = first.replies;
  let span = Math.max(0.001, ((time(headEnd) - time(headStart)) * 3 * limit) / Math.max(1, known.length));
  for (let isKnown = !first.hasMore; !isKnown; span *= WIDENING) {
    const reachesHead = Number(position) - span <= time(headEnd);
    const oldest = reachesHead ? (headEnd?.ts ?? "0") : (Number(position) - span).toFixed(6);
    const tail = await listAfter(api, place, oldest, position);
    known = reachesHead ? [...first.replies, ...tail] : tail;
    isKnown = reachesHead || tail.length >= limit;
  }
  const { botUser } = place;
  const messages = [...(first.root ? [first.root] : []), ...known.slice(-limit)];
  const listed = messages.map((each) => asListed(each, botUser, place.workspaceId));
  return {
    messages: await allWithNames(directory, listed, question, lookUpLimit()),
    mentionsBot: botUser !== undefined && messages.some((each) => mentions(each, botUser)),
    hasGap: known[0] !== headStart || known.length > limit,
  };
}

export async function later(workspace: Workspace, { place, position, workspaceId }: Message<SlackPlace>) {
  const { api, directory, rules } = workspace;
  const { channel, threadTs, botUser, isGuest } = place;
  if (!threadTs || !botUser || isGuest) return [];
  const messages: Message<SlackPlace>[] = [];
  const context = { ...rules, workspaceId, channel, botUser };
  for (const reply of await listAfter(api, place, position)) {
    // It is new to the bot, even if it has been edited.
    const message = normaliseMessage(await asAuthored(directory, { ...reply, edited: undefined }, context), context);
    if (!message || (await directory.isOwnWithoutUser(reply))) continue;
    const team = teamOf(reply);
    const home = team === workspaceId ? {} : homeOf(await directory.self());
    messages.push(await withNames(directory, await markExternal(workspace, message, { home, team, isLastTry: true })));
  }
  return messages;
}
