import type { FetchOptions } from "chat";
import { LRUCache } from "lru-cache";
import type { Adapter } from "../../lib/contract/adapter.ts";
import type { History } from "../../lib/contract/history.ts";
import type { Shown } from "../../lib/contract/page.ts";
import { upTo } from "../../lib/support/cache.ts";
import { isSameText } from "../../lib/support/same-text.ts";
import type { BridgePlace, Client } from "./client.ts";
import { shownIdOf, toWritten } from "./content.ts";
import { canEdit } from "./format.ts";

const CLOCK_SKEW_MS = 2000;
const LOOK_BACK = 30;

export type PostLog = ReturnType<typeof createPostLog>;

/** What this process has posted. The Chat SDK has no way to stamp a message, so this is all that `find` can go by. */
export function createPostLog() {
  const firstPostAt = new LRUCache<string, number>(upTo(2000));
  const posted = new LRUCache<string, true>(upTo(5000));
  return {
    posting: (reference: string) => void firstPostAt.set(reference, firstPostAt.get(reference) ?? Date.now()),
    posted: ({ threadId }: BridgePlace, id: string) => void posted.set(`${threadId} ${id}`, true),
    firstPostAt: (reference: string) => firstPostAt.get(reference),
    hasPosted: ({ threadId }: BridgePlace, id: string) => posted.has(`${threadId} ${id}`),
  };
}

export function createHistory(
  client: Client,
  postLog: PostLog,
): Pick<Adapter<BridgePlace> & History<BridgePlace>, "find" | "earlier"> {
  const { sdk, platform, call } = client;
  // Such an adapter answers from the memory of one process, which never holds a message whose response was lost.
  if (sdk.persistThreadHistory || sdk.persistMessageHistory) return { find: async () => [] };

  function read({ threadId, isChannel }: BridgePlace, options: FetchOptions) {
    const fetchMessages = (isChannel && sdk.fetchChannelMessages) || sdk.fetchMessages;
    return call("fetchMessages", () => fetchMessages.call(sdk, threadId, options));
  }

  return {
    // A message that is taken for this turn's gets overwritten, so nothing is claimed on weaker evidence.
    async find(place, { reference, knownIds = [], lost = [] }) {
      const since = postLog.firstPostAt(reference);
      // One that was found before is still the turn's.
      const found = new Map<string, Shown>(knownIds.map((id) => [id, { id }]));
      if (!lost.length || since === undefined) return [...found.values()];
      const { messages } = await read(place, { limit: LOOK_BACK });
      for (const page of lost) {
        const match = messages.findLast(({ id, author, metadata, text }) => {
          const isNew = !postLog.hasPosted(place, id) && !found.has(shownIdOf(platform, id));
          const isRecent = metadata.dateSent.getTime() >= since - CLOCK_SKEW_MS;
          return author.isMe && isNew && isRecent && isSameText(text, page.text);
        });
        const id = match && shownIdOf(platform, match.id);
        if (id) found.set(id, { id, text: canEdit(client, place) ? undefined : page.text });
      }
      return [...found.values()];
    },

    async earlier({ place, id, sentAt }, limit) {
      const { messages, nextCursor } = await read(place, { limit: limit + 1 });
      const before = messages.filter((each) => each.id !== id && each.metadata.dateSent.getTime() <= sentAt);
      const [first] = nextCursor ? (await read(place, { limit: 1, direction: "forward" })).messages : before;
      const rest = before.filter((each) => each.id !== first?.id);
      const latest = rest.slice(Math.max(0, rest.length - limit + 1));
      return {
        messages: (first && first.id !== id ? [first, ...latest] : latest).map((each) => toWritten(platform, each)),
        hasGap: Boolean(nextCursor) || latest.length < rest.length,
      };
    },
  };
}
