import type { Viewer } from "../../lib/store/web/channels.ts";
import { onAbort } from "../../lib/support/time.ts";
import type { StoredEntry, Web } from "./context.ts";
import { createRestorer, type News } from "./news.ts";
import type { ChannelEvent } from "./protocol.ts";

const MAX_MISSED = 200;
const SUBSCRIBE_WITHIN_MS = 1000;
const SUBSCRIBE_AGAIN_MS = 15_000;
/** How long a silence lasts before Postgres is read. An idle channel that can be heard is never read. */
const READ_AFTER_MS = {
  heard: { busy: 3000, idle: Number.POSITIVE_INFINITY },
  unheard: { busy: 500, idle: 5000 },
};

/** Everything after a revision, or only what some messages and clicks have caused. */
export type Interest = { revision: number } | { causes: string[] };

const eventOf = (entry: StoredEntry): ChannelEvent =>
  entry.kind === "removed" ? { type: "removed", id: entry.id, revision: entry.revision } : { type: "entry", entry };

/** A subscription that renews itself, and whose news waits to be taken. */
class Ear {
  isHearing = false;
  /** There was a time without a subscription, or more news than is worth keeping. */
  hasMissed = false;
  readonly #queue: News[] = [];
  #wake = () => {};
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor({ news }: Web, channelKey: string, signal: AbortSignal) {
    const become = (isHearing: boolean) => {
      this.hasMissed ||= isHearing !== this.isHearing;
      this.isHearing = isHearing;
      this.#wake();
    };
    const restore = createRestorer();
    const onMessage = (json: string) => {
      const heard = restore(JSON.parse(json));
      if (!heard) return;
      if (this.#queue.push(heard) > MAX_MISSED) this.hasMissed = Boolean(this.#queue.splice(0));
      this.#wake();
    };
    const subscribe = async () => {
      await news.hear(channelKey, { signal, onMessage, onReady: () => become(true) });
      become(false);
      if (!signal.aborted) this.#retry = setTimeout(subscribe, SUBSCRIBE_AGAIN_MS);
    };
    onAbort(signal, () => {
      clearTimeout(this.#retry);
      this.#wake();
    });
    void subscribe();
  }

  take = (): News | undefined => this.#queue.shift();

  /** Resolves when anything happens, or after `ms`. */
  wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = Number.isFinite(ms) ? setTimeout(resolve, ms) : undefined;
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

/**
 * What happens in a channel, whichever instance makes it happen. Redis brings it quickly. Revisions show when something
 * was lost, and Postgres then makes up for it. It ends when the signal aborts or the viewer loses the channel.
 */
export async function* watch(
  web: Web,
  viewer: Viewer,
  interest: Interest,
  outer: AbortSignal,
): AsyncGenerator<ChannelEvent, void> {
  const closing = new AbortController();
  const { signal } = closing;
  const stopWatching = onAbort(outer, () => closing.abort());
  const causes = "causes" in interest ? interest.causes : undefined;
  let revision = "revision" in interest ? interest.revision : 0;
  const known = new Set<string>();
  let isBusy = false;
  let isBehind = true;
  let heardAt = 0;
  try {
    const ear = new Ear(web, viewer.channelKey, signal);
    // Subscribed first, so that nothing falls between the read and the subscription.
    if (!ear.isHearing) await ear.wait(SUBSCRIBE_WITHIN_MS);
    while (!signal.aborted) {
      const leftMs =
        heardAt + READ_AFTER_MS[ear.isHearing ? "heard" : "unheard"][isBusy ? "busy" : "idle"] - Date.now();
      const news: News | undefined = isBehind || ear.hasMissed ? undefined : ear.take();
      if (news?.type === "live") {
        heardAt = Date.now();
        isBehind = news.revision > revision;
        if (!isBehind && (!causes || known.has(news.id))) yield news;
      } else if (news?.type === "entry" && news.entry.revision <= revision + 1) {
        if (news.entry.revision <= revision) continue;
        [revision, heardAt, isBusy] = [news.entry.revision, Date.now(), true];
        if (causes?.includes(news.cause)) known.add(news.entry.id);
        if (!causes || known.has(news.entry.id)) yield eventOf(news.entry);
      } else if (news || isBehind || ear.hasMissed || leftMs <= 0) {
        isBehind = ear.hasMissed = false;
        const view = await web.channels.read(viewer, { ...(causes ? { causes } : { revision }), limit: MAX_MISSED });
        if (!view) return;
        const { entries, hasMore, draft: _, isRefused, ...state } = view;
        if (!causes && (hasMore || state.revision < revision)) return yield { type: "reset" };
        for (const entry of entries.filter((each) => each.revision > revision)) {
          if (causes) known.add(entry.id);
          yield eventOf(entry);
        }
        [revision, heardAt, isBusy] = [state.revision, Date.now(), state.waiting.length > 0];
        yield { type: "state", ...state, isRefused: isRefused || undefined };
      } else {
        await ear.wait(leftMs);
      }
    }
  } finally {
    stopWatching();
    closing.abort();
  }
}
