import { LRUCache } from "lru-cache";
import { upTo } from "../support/cache.ts";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/** Making one takes a hundred times as long as using it. */
const clocks = new LRUCache<string, Intl.DateTimeFormat>({
  ...upTo(100),
  memoMethod: (timeZone) =>
    new Intl.DateTimeFormat("en-US", {
      ...{ timeZone, weekday: "short", year: "numeric", month: "2-digit", day: "2-digit" },
      ...{ hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
    }),
});

export const utcDay = (date: Date): string => `${WEEKDAYS[date.getUTCDay()]} ${date.toISOString().slice(0, 10)}`;

/** A moment as the clocks of a zone show it, or in UTC if the zone is unknown. */
export function timeIn(ms: number, zone: string | undefined): { at?: string; zone?: string } {
  const date = new Date(ms);
  if (Number.isNaN(date.getTime())) return {};
  if (!zone) return { at: `${utcDay(date)} ${date.toISOString().slice(11, 16)} UTC` };
  try {
    const parts = clocks.memo(zone).formatToParts(date);
    const { weekday, year, month, day, hour, minute } = Object.fromEntries(parts.map((it) => [it.type, it.value]));
    return { at: `${weekday} ${year}-${month}-${day} ${hour}:${minute}`, zone };
  } catch {
    return timeIn(ms, undefined);
  }
}
