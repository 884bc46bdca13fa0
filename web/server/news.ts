import type { Log } from "../../lib/contract/host.ts";
import { COORDINATOR_TIMEOUT_MS } from "../../lib/store/coordinator.ts";
import type { Bus, Publication, Subscriber } from "../../lib/store/redis/index.ts";
import type { Patch } from "../../lib/store/web-records.ts";
import { within } from "../../lib/support/time.ts";
import type { ChannelEvent, StoredEntry } from "../protocol.ts";

/** Well inside what Upstash takes and what its readers buffer. */
const MAX_NEWS_CHARS = 200_000;
const REST_AFTER_FAILURE_MS = 5000;

/** Up to here a live update repeats all since its edition, so that one that is lost or missed does no harm. */
const REPEAT_UP_TO_CHARS = 2000;

type Live = Extract<ChannelEvent, { type: "live" }>;
type Lengths = { text: number; thinking: number };

/** An entry that a turn has stored: whole, or as what it has gained since its revision `base`. */
export type Stored = { type: "stored"; id: string; revision: number; cause: string } & (
  | { entry: StoredEntry }
  | { base: number; patch: Patch }
);

/**
 * `changed` sends those who watch the channel to Postgres, and `doubt` those who may have lost it. `list` is news of a
 * workspace: one of its channels has changed, which may be the private chat of an `owner`.
 */
export type News =
  | { type: "list"; owner?: string }
  | Stored
  | (Live & { omits?: Lengths })
  | { type: "changed" }
  | { type: "doubt"; userId: string | undefined };

export const CHANGED: News = { type: "changed" };

export const workspaceKeyOf = (channelKey: string) => channelKey.slice(0, channelKey.lastIndexOf("/"));

/** Leaves out what was told before, once that is long. Repeating it would cost the square of an answer's length. */
export function abridge(live: Live, told: Lengths): News {
  if (told.text + told.thinking <= REPEAT_UP_TO_CHARS) return live;
  return { ...live, text: live.text.slice(told.text), thinking: live.thinking.slice(told.thinking), omits: told };
}

/** Undoes `abridge` for one listener. After a gap it gives no live update until the next edition. */
export function createRestorer(): (news: News) => News | undefined {
  let last: Live | undefined;
  return (news) => {
    if (news.type !== "live") return news;
    const { omits, ...live } = news;
    if (!omits) last = live;
    else if (last?.id !== live.id || last.revision !== live.revision) return undefined;
    else if (last.text.length !== omits.text || last.thinking.length !== omits.thinking) return undefined;
    else last = { ...live, text: last.text + live.text, thinking: last.thinking + live.thinking };
    return last;
  };
}

/** The quick way to those who watch a channel. Postgres has all that matters, so a failure costs only time. */
export function createNews(bus: Bus | undefined, deployment: string, log: Log) {
  const topicOf = (channelKey: string) =>
    `threadline:${deployment}:${channelKey.replace(/[^\w-]/g, (other) => `.${other.charCodeAt(0)}.`)}`;
  let restsUntil = 0;

  /** Returns whether anyone heard it. */
  async function tell(channelKey: string, news: News, also?: Publication): Promise<boolean> {
    // A Redis that hangs would hold every write of a reply up.
    if (!bus || performance.now() < restsUntil) return false;
    const json = JSON.stringify(news);
    try {
      const sending = bus.publish(
        topicOf(channelKey),
        json.length > MAX_NEWS_CHARS ? JSON.stringify(CHANGED) : json,
        also,
      );
      return (await within(COORDINATOR_TIMEOUT_MS, "Redis", sending)) > 0;
    } catch (error) {
      restsUntil = performance.now() + REST_AFTER_FAILURE_MS;
      log.warn("Open pages were not told of a change, and will find it in Postgres", { error });
      return false;
    }
  }

  return {
    tell,
    /** Also tells the lists that show the channel, in the same round trip. */
    tellChanged: (channelKey: string, owner?: string) =>
      tell(channelKey, CHANGED, [topicOf(workspaceKeyOf(channelKey)), JSON.stringify({ type: "list", owner })]),

    /** Settles when the subscription ends, which without Redis is at once. */
    hear: async (channelKey: string, subscriber: Subscriber) =>
      bus?.subscribe(topicOf(channelKey), subscriber).catch((error: unknown) => {
        if (!subscriber.signal.aborted) log.debug("A page's subscription ended", { error });
      }),
  };
}
