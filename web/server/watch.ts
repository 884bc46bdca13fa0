import type { Json } from "../../lib/contract/message.ts";
import { onAbort } from "../../lib/support/time.ts";
import type { ChannelEvent, Entry, StoredEntry } from "../protocol.ts";
import { Ear } from "./ear.ts";
import type { News, Stored } from "./news.ts";
import { appCheckOf, checkAfresh } from "./recheck.ts";
import type { InChannel } from "./route.ts";
import { patched } from "./store/patch.ts";
import { PROOF_MS } from "./withdraw.ts";

const MAX_MISSED = 200;
const SUBSCRIBE_WITHIN_MS = 1000;
const ASK_APP_WHILE_IDLE_MS = 5000;
/** How long a silence lasts before Postgres is read. An idle channel that can be heard is never read. */
const READ_AFTER_MS = {
  heard: { busy: 3000, idle: Number.POSITIVE_INFINITY },
  unheard: { busy: 500, idle: 5000 },
};

/** Everything after a revision, or only what some messages and clicks have caused. */
export type Interest = { revision: number; withList?: boolean | undefined } | { causes: string[] };

/** Nothing, if the news is a patch for another revision than the one at hand. */
function entryIn(news: Stored, atHand: Entry | undefined): StoredEntry | undefined {
  if ("entry" in news) return news.entry;
  if (atHand?.revision !== news.base) return undefined;
  return { ...(patched(atHand as Json, news.patch) as Entry), revision: news.revision };
}

/**
 * What happens in a channel, whichever instance makes it happen. Redis brings it quickly. Revisions show when something
 * was lost, and Postgres then makes up for it. It ends when the signal aborts, and throws a refusal when the viewer
 * loses the channel. A read proves that they have it, and so does the very next revision: see `withdrawing`.
 */
export async function* watch(
  call: InChannel,
  interest: Interest,
  outer: AbortSignal,
): AsyncGenerator<ChannelEvent, void> {
  const { web, viewer } = call;
  const checkWithApp = appCheckOf(call);
  const closing = new AbortController();
  const { signal } = closing;
  const stopWatching = onAbort(outer, () => closing.abort());
  const causes = "causes" in interest ? interest.causes : undefined;
  let revision = "revision" in interest ? interest.revision : 0;
  const known = new Set<string>();
  let checked = call;
  let isBusy = false;
  let isBehind = true;
  let heardAt = 0;
  let provenAt = 0;
  /** Live words that wait for a read. */
  let held: News | undefined;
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
    if ("withList" in interest && interest.withList) ear.hearList(viewer);
    for (; !signal.aborted; await checkWithApp?.()) {
      const leftMs =
        heardAt + READ_AFTER_MS[ear.isHearing ? "heard" : "unheard"][isBusy ? "busy" : "idle"] - Date.now();
      const news: News | undefined = isBehind || ear.hasMissed ? undefined : (held ?? ear.take());
      if (news?.type === "doubt") {
        isBehind = (news.userId ?? viewer.userId) === viewer.userId;
      } else if (news?.type === "live") {
        const isWanted: boolean = !causes || known.has(news.id);
        if (isWanted) heardAt = Date.now();
        const needsProof: boolean = isWanted && Boolean(viewer.hash) && !held && heardAt - provenAt > PROOF_MS;
        held = needsProof ? news : undefined;
        isBehind = needsProof || news.revision > revision;
        if (!isBehind && isWanted) yield news;
      } else if (news?.type === "stored" && news.revision <= revision + 1) {
        if (news.revision <= revision) continue;
        // A session may have run out while the channel was idle.
        isBehind = Boolean(viewer.hash) && !isBusy;
        if (isBehind) continue;
        provenAt = Date.now();
        if (causes?.includes(news.cause)) known.add(news.id);
        const isWanted = !causes || known.has(news.id);
        if (isWanted) {
          const entry = entryIn(news, streaming);
          isBehind = !entry;
          if (!entry) continue;
          yield pass(entry);
        }
        [revision, isBusy] = [news.revision, true];
        // Only a read tells that a message has joined another's reply, so news of that reply must not put the read off.
        if (isWanted) heardAt = Date.now();
      } else if (news || isBehind || ear.hasMissed || leftMs <= 0) {
        isBehind = ear.hasMissed = false;
        provenAt = Date.now();
        const view = await web.channels.read(
          { ...viewer, role: checked.workspace.role },
          { ...(causes ? { causes } : { revision }), limit: MAX_MISSED },
        );
        if (!view) {
          [checked, isBehind] = [await checkAfresh(checked), true];
          if (!causes) yield { type: "role", role: checked.workspace.role };
          continue;
        }
        const { entries, hasMore, draft: _, isRefused, ...state } = view;
        if (!causes && (hasMore || state.revision < revision)) return yield { type: "reset" };
        for (const entry of entries.filter((each) => each.revision > revision || (causes && !known.has(each.id)))) {
          if (causes) known.add(entry.id);
          yield pass(entry);
        }
        [revision, heardAt, isBusy] = [state.revision, Date.now(), state.waiting.length > 0];
        yield { type: "state", ...state, isRefused: isRefused || undefined };
      } else if (ear.hasListChanged) {
        ear.hasListChanged = false;
        yield { type: "list" };
      } else {
        await ear.wait(checkWithApp ? Math.min(leftMs, ASK_APP_WHILE_IDLE_MS) : leftMs);
      }
    }
  } finally {
    stopWatching();
    closing.abort();
  }
}
