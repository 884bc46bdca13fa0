import type { ChannelEvent, Entry, EntryPage } from "../../protocol.ts";

export type Direction = "older" | "newer";
export type EntryChange = Extract<ChannelEvent, { type: "entry" | "removed" }>;

/** An unbroken stretch of a channel's entries, oldest first. */
export interface Timeline {
  entries: Entry[];
  hasOlder: boolean;
  hasNewer: boolean;
}

export const latestOf = ({ entries, hasMore }: EntryPage, keep: number): Timeline =>
  trim({ entries, hasOlder: hasMore, hasNewer: false }, keep, "newer");

/** Drops what does not fit from the end that the reader is moving away from. */
function trim(timeline: Timeline, keep: number, towards: Direction): Timeline {
  const { entries } = timeline;
  if (entries.length <= keep) return timeline;
  return towards === "newer"
    ? { ...timeline, entries: entries.slice(-keep), hasOlder: true }
    : { ...timeline, entries: entries.slice(0, keep), hasNewer: true };
}

function merge(known: Entry[], arrived: Entry[]): Entry[] {
  const byId = new Map(known.map((entry) => [entry.id, entry]));
  for (const entry of arrived) {
    if ((byId.get(entry.id)?.revision ?? -1) < entry.revision) byId.set(entry.id, entry);
  }
  return [...byId.values()].sort((a, b) => a.position - b.position);
}

export function withPage(timeline: Timeline, page: EntryPage, direction: Direction, keep: number): Timeline {
  const entries = merge(timeline.entries, page.entries);
  return trim(
    { ...timeline, entries, [direction === "older" ? "hasOlder" : "hasNewer"]: page.hasMore },
    keep,
    direction,
  );
}

export function withChange(timeline: Timeline, change: EntryChange, keep: number): Timeline {
  const { entries, hasOlder, hasNewer } = timeline;
  if (change.type === "removed") {
    return {
      ...timeline,
      entries: entries.filter(({ id, revision }) => id !== change.id || revision > change.revision),
    };
  }
  // Keeping an entry from beyond either end would hide the gap before it.
  const first = hasOlder ? (entries[0]?.position ?? -Infinity) : -Infinity;
  const last = hasNewer ? (entries.at(-1)?.position ?? Infinity) : Infinity;
  const within = merge(entries, [change.entry]).filter(({ position }) => position >= first && position <= last);
  return trim({ ...timeline, entries: within }, keep, "newer");
}
