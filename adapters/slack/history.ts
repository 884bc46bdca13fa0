import { PlatformError } from "../../lib/contract/errors.ts";
import type { EarlierMessages } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { SlackMessage } from "./content.ts";
import type { Directory } from "./directory.ts";
import { asListed, homeOf, type MarkExternal, teamOf } from "./external.ts";
import type { List } from "./listing.ts";
import { mentions, normaliseMessage, type Rules } from "./normalise.ts";
import type { SlackPlace } from "./place.ts";

const LARGEST_PAGE = 999;
const MAX_PAGES = 50;
const WIDENING = 30;

const time = (message: SlackMessage | undefined) => Number(message?.ts ?? 0);

export function createHistory(list: List, directory: Directory, markExternal: MarkExternal, rules: Rules) {
  /** All between two moments, oldest first. */
  async function after(place: SlackPlace, oldest: string, latest?: string): Promise<SlackMessage[]> {
    const found: SlackMessage[] = [];
    for (let cursor: string | undefined, pages = 0; pages < MAX_PAGES; pages++) {
      const page = await list(place, { oldest, latest, cursor, limit: LARGEST_PAGE, include_all_metadata: true });
      found.push(...page.replies);
      cursor = page.cursor;
      if (!cursor) return found.sort((a, b) => time(a) - time(b));
    }
    throw new PlatformError("The thread is too long to read", { kind: "forbidden" });
  }

  /**
   * Slack pages a thread from its oldest reply. For a long one, the end is found by asking for a short span of
   * time before the mention, and widening it until it holds enough.
   */
  async function earlier({ place, position }: Message<SlackPlace>, limit: number): Promise<EarlierMessages> {
    const first = await list(place, { latest: position });
    const [headStart, headEnd] = [first.replies[0], first.replies.at(-1)];
    let known = first.replies;
    let span = Math.max(0.001, ((time(headEnd) - time(headStart)) * 3 * limit) / Math.max(1, known.length));
    for (let isKnown = !first.hasMore; !isKnown; span *= WIDENING) {
      const reachesHead = Number(position) - span <= time(headEnd);
      const tail = await after(
        place,
        reachesHead ? (headEnd?.ts ?? "0") : (Number(position) - span).toFixed(6),
        position,
      );
      known = reachesHead ? [...first.replies, ...tail] : tail;
      isKnown = reachesHead || tail.length >= limit;
    }
    const { botUser } = place;
    const messages = [...(first.root ? [first.root] : []), ...known.slice(-limit)];
    return {
      messages: messages.map((each) => asListed(each, botUser, place.workspaceId)),
      mentionsBot: botUser !== undefined && messages.some((each) => mentions(each, botUser)),
      hasGap: known[0] !== headStart || known.length > limit,
    };
  }

  async function later({ place, position, workspaceId }: Message<SlackPlace>): Promise<Message<SlackPlace>[]> {
    const { channel, threadTs, botUser, isGuest } = place;
    if (!threadTs || !botUser || isGuest) return [];
    const messages: Message<SlackPlace>[] = [];
    for (const reply of await after(place, position)) {
      // It is new to the bot, even if it has been edited.
      const message = normaliseMessage({ ...reply, edited: undefined }, { ...rules, workspaceId, channel, botUser });
      if (!message || (await directory.isOwnUnsigned(reply))) continue;
      const team = teamOf(reply);
      const home = team === workspaceId ? {} : homeOf(await directory.self());
      messages.push(await markExternal(message, { home, team, isLastTry: true }));
    }
    return messages;
  }

  return { after, earlier, later };
}
