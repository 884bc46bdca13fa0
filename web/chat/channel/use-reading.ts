import { useEffect } from "react";
import { useSession } from "../context.ts";
import { type ChannelState, type ChannelStore, isUnfinished } from "./store.ts";

/** Tells the server how far the person has read, whenever something that would count as unread is on screen. */
export function useReading(store: ChannelStore, { entries, hasNewer }: ChannelState): void {
  const { user } = useSession();
  const news = entries.filter((entry) =>
    entry.kind === "message" ? entry.author.id !== user.id : entry.kind !== "reply" || !isUnfinished(entry),
  );
  const seen = hasNewer ? 0 : news.reduce((latest, { revision }) => Math.max(latest, revision), 0);

  useEffect(() => {
    if (!seen) return;
    const waiting = new AbortController();
    function tell() {
      if (document.hidden) return;
      waiting.abort();
      store.markRead(seen);
    }
    document.addEventListener("visibilitychange", tell, { signal: waiting.signal });
    tell();
    return () => waiting.abort();
  }, [store, seen]);
}
