import type { Json } from "../../lib/contract/message.ts";
import type { Viewer } from "../../lib/store/web/channels.ts";
import { patched } from "../../lib/store/web/patch.ts";
import { onAbort } from "../../lib/support/time.ts";
import type { StoredEntry, Web } from "./context.ts";
import { Ear } from "./ear.ts";
import type { News, Stored } from "./news.ts";
import type { ChannelEvent, Entry } from "./protocol.ts";

const MAX_MISSED = 200;
const SUBSCRIBE_WITHIN_MS = 1000;
/** How long a silence lasts before Postgres is read. An idle channel that can be heard is never read. */
const READ_AFTER_MS = {
  heard: { busy: 3000, idle: Number.POSITIVE_INFINITY },
  unheard: { busy: 500, idle: 5000 },
};

/** Everything after a revision, or only what some messages and clicks have caused. */
export type Interest = { revision: number } | { causes: string[] };

/** Nothing, if the news is a patch for another revision than the one at hand. */
function entryIn(news: Stored, atHand: Entry | undefined): StoredEntry | undefined {
  if ("entry" in news) return news.entry;
  if (atHand?.revision !== news.base) return undefined;
  return { ...(patched(atHand as Json, news.patch) as Entry), revision: news.revision };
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
  /** The reply that patches are expected for. A channel writes one at a time. */
  let streaming: Entry | undefined;

  function pass(entry: StoredEntry): ChannelEvent {
    if (entry.kind === "removed") return { type: "removed", id: entry.id, revision: entry.revision };
    if (entry.kind === "reply") streaming = ["pending", "streaming"].includes(entry.status) ? entry : undefined;
    return { type: "entry", entry };
  }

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
      } else if (news?.type === "stored" && news.revision <= revision + 1) {
        if (news.revision <= revision) continue;
        if (causes?.includes(news.cause)) known.add(news.id);
        if (!causes || known.has(news.id)) {
          const entry = entryIn(news, streaming);
          isBehind = !entry;
          if (!entry) continue;
          yield pass(entry);
        }
        [revision, heardAt, isBusy] = [news.revision, Date.now(), true];
      } else if (news || isBehind || ear.hasMissed || leftMs <= 0) {
        isBehind = ear.hasMissed = false;
        const view = await web.channels.read(viewer, { ...(causes ? { causes } : { revision }), limit: MAX_MISSED });
        if (!view) return;
        const { entries, hasMore, draft: _, isRefused, ...state } = view;
        if (!causes && (hasMore || state.revision < revision)) return yield { type: "reset" };
        for (const entry of entries.filter((each) => each.revision > revision)) {
          if (causes) known.add(entry.id);
          yield pass(entry);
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
