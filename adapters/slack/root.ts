import { LRUCache } from "lru-cache";
import { unlessRefused } from "../../lib/contract/errors.ts";
import { upTo } from "../../lib/support/cache.ts";
import type { SlackApi } from "./api.ts";
import type { SlackPlace } from "./place.ts";

type AtPlace<Args extends unknown[], Result> = (place: SlackPlace, ...args: Args) => Promise<Result>;

/**
 * A reaction's event does not say which thread its message is in. Most reactions get no answer, so that is looked
 * up only by a call that needs it. Returns a wrapper for such calls.
 */
export function createRooting(api: SlackApi) {
  const roots = new LRUCache<string, string>(upTo(500));

  async function rootOf(channel: string, ts: string): Promise<string> {
    const page = await api.call("conversations.replies", { channel, ts, limit: 1 }).catch(unlessRefused);
    return page?.messages?.[0]?.thread_ts ?? ts;
  }

  return <Args extends unknown[], Result>(call: AtPlace<Args, Result>): AtPlace<Args, Result> =>
    async (place, ...args) => {
      if (!place.needsRoot || !place.threadTs) return call(place, ...args);
      const key = `${place.channel}:${place.threadTs}`;
      const threadTs = roots.get(key) ?? (await rootOf(place.channel, place.threadTs));
      roots.set(key, threadTs);
      return call({ ...place, threadTs, needsRoot: undefined }, ...args);
    };
}
