import { CronDate } from "croner";

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

const AGO = /^(\d{1,5}) ?(m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?: ago)?$/;
const DAY_AND_TIME =
  /^(.*?)(?:(?:^| at | |(?<=\d)t)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? ?(z|utc|[+-]\d\d:\d\d)?)?$/;
const WEEKDAY = /^(last )?(sun|mon|tue|wed|thu|fri|sat)(?:(?:s|nes|rs|ur)?day)?$/;

export const TIME_FORMS =
  'Give since and until as "3h", "2d", "today", "yesterday", "monday", "2030-01-31" or "2030-01-31 09:00", the earlier first.';

const dateOf = (ms: number) => new Date(ms).toISOString().slice(0, 10);

/** The day that the words name, as its midnight in UTC. */
function dayOf(words: string, timeZone: string, now: number): number {
  if (/^\d{4}-\d\d-\d\d$/.test(words)) return dateOf(Date.parse(words) || 0) === words ? Date.parse(words) : Number.NaN;
  const { year, month, day } = new CronDate(new Date(now), timeZone);
  const today = Date.UTC(year, month, day);
  const [, isLast, weekday] = WEEKDAY.exec(words) ?? [];
  if (weekday) {
    const daysAgo = (new Date(today).getUTCDay() - WEEKDAYS.indexOf(weekday) + 7) % 7;
    return today - (daysAgo || (isLast ? 7 : 0)) * UNIT_MS.d;
  }
  if (words === "yesterday") return today - UNIT_MS.d;
  return words === "today" || !words ? today : Number.NaN;
}

/** A moment of the past, or NaN. A day without a time stands for its start, or as `until` for its end. */
function momentOf(given: string, edge: "since" | "until", timeZone: string, now: number): number {
  const words = given.slice(0, 100).toLowerCase().replace(/\s+/g, " ").trim();
  const [, count, unit] = AGO.exec(words) ?? [];
  if (unit) return now - Number(count) * UNIT_MS[unit[0] as "m"];
  if (words === "now") return now;
  const [, named = words, hour, minute = "00", second = "00", offset] = DAY_AND_TIME.exec(words) ?? [];
  const day = dayOf(named, timeZone, now) + (edge === "until" && !hour ? UNIT_MS.d : 0);
  if (!(day > 0 && day < Date.UTC(9999))) return day <= 0 ? 0 : Number.NaN;
  const clock = `${dateOf(day)}T${(hour ?? "0").padStart(2, "0")}:${minute}:${second}`;
  return offset ? Date.parse(clock + offset.replace(/z|utc/, "Z")) : new CronDate(clock, timeZone).getTime();
}

/** Nothing, if it cannot be read. */
export function rangeOf(
  given: { since?: string | undefined; until?: string | undefined },
  timeZone: string,
  now: number,
) {
  const [since, until] = (["since", "until"] as const).map((edge) => {
    const words = given[edge]?.trim();
    return words ? momentOf(words, edge, timeZone, now) : undefined;
  });
  // A range that is open towards the future needs no end, and the platforms' ids could not hold every one.
  const isValid = (since ?? -1) < (until ?? Infinity) && (since ?? 0) <= now;
  return isValid
    ? {
        since: since && since > 0 ? since : undefined,
        until: until !== undefined && until < now ? Math.max(1, until) : undefined,
      }
    : undefined;
}
