import { Cron, CronDate } from "croner";
import { ScheduleRefusal } from "../contract/schedules.ts";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const MAX_YEARS_AHEAD = 5;
/** More than a day's worth at any pace that may pass, and so enough to meet a pattern's shortest gap. */
const runsToCheck = (minIntervalMinutes: number) => 4 + Math.ceil(1440 / minIntervalMinutes);

const AMOUNT = /(\d{1,7}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/g;
const RELATIVE = new RegExp(`^in(?: ?${AMOUNT.source})+$`);
const WITH_OFFSET = /^(\d{4}-\d\d-\d\d)t\d\d:\d\d(:\d\d(\.\d+)?)?(z|[+-]\d\d:\d\d)$/;
const ON_THE_CLOCK = /^(?:(.+?)(?: at | |(?<=\d)t))?([01]?\d|2[0-3]):([0-5]\d)(?::00)?$/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)(?:(?:s|nes|rs|ur)?day)?$/;
const FORMS =
  'Give the time as "in 20m", "tomorrow 09:00", "fri 17:30", "in 3d 09:00", "2030-01-31 09:00" or a cron pattern of five fields.';

export interface Timing {
  /** Null when it fires only once. */
  cron: string | null;
  timeZone: string;
  firstAt: number;
}

/** A time on the clock, such as 02:30, comes once on a day when it is repeated or skipped. A step such as `*` keeps its pace. */
const pattern = (cron: string, timezone: string) => new Cron(cron, { timezone, fixedTimeRule: "no-wildcard" });

export const nextAfter = (cron: string, timeZone: string, ms: number): number | undefined =>
  pattern(cron, timeZone).nextRun(new Date(ms))?.getTime();

const isDate = (date: string) => new Date(Date.parse(date) || 0).toISOString().startsWith(date);

/** The last fields of a pattern that matches this day. */
function dayFields(day: string | undefined, timeZone: string, now: number): string {
  if (!day) return "* * *";
  const weekday = WEEKDAY.exec(day)?.[1];
  if (weekday) return `* * ${weekday}`;
  const daysAhead = day === "today" ? 0 : day === "tomorrow" ? 1 : Number(/^in (\d{1,4}) ?d(?:ays?)?$/.exec(day)?.[1]);
  if (Number.isNaN(daysAhead) && !(/^\d{4}-\d\d-\d\d$/.test(day) && isDate(day))) throw new ScheduleRefusal(FORMS);
  const today = new CronDate(new Date(now), timeZone);
  const date = new Date(Number.isNaN(daysAhead) ? day : Date.UTC(today.year, today.month, today.day + daysAhead));
  return `${date.getUTCDate()} ${date.getUTCMonth() + 1} * ${Math.max(1, date.getUTCFullYear())}`;
}

function checkPattern(cron: string, now: number, minIntervalMinutes: number): void {
  if (cron.split(" ").length !== 5 || cron.includes(":")) throw new ScheduleRefusal(FORMS);
  const validity = Cron.validate(cron, { mode: "5-part" });
  if (!validity.valid) throw new ScheduleRefusal(`${FORMS} ${validity.message}`);
  // No pattern of five fields is quicker than that.
  if (minIntervalMinutes <= 1) return;
  const runs = new Cron(cron, { utcOffset: 0 }).nextRuns(runsToCheck(minIntervalMinutes), new Date(now)).map(Number);
  if (runs.some((at, index) => at - (runs[index - 1] ?? 0) < minIntervalMinutes * UNIT_MS.m)) {
    throw new ScheduleRefusal(`A schedule may repeat at most every ${minIntervalMinutes} minutes.`);
  }
}

/** `zone` may be missing for a time that is the same everywhere. */
export function readWhen(when: string, zone: string | undefined, now: number, minIntervalMinutes: number): Timing {
  const words = when.trim().toLowerCase().replace(/\s+/g, " ");
  const timeZone = zone ?? "UTC";
  const [, day, hour, minute] = ON_THE_CLOCK.exec(words) ?? [];
  const exactDate = WITH_OFFSET.exec(words)?.[1];
  let cron: string | null = null;
  let firstAt: number | undefined;
  if (RELATIVE.test(words)) {
    const parts = [...words.matchAll(AMOUNT)];
    firstAt = parts.reduce((at, [, count, unit = ""]) => at + Number(count) * UNIT_MS[unit[0] as "s"], now);
  } else if (exactDate) {
    firstAt = Date.parse(words.toUpperCase());
    if (!firstAt || !isDate(exactDate)) throw new ScheduleRefusal(FORMS);
  } else {
    if (!hour) checkPattern(words, now, minIntervalMinutes);
    const matching = hour ? `0 ${Number(minute)} ${Number(hour)} ${dayFields(day, timeZone, now)}` : words;
    if (!zone) throw new ScheduleRefusal("This needs timeZone, which is not known.");
    cron = hour ? null : words;
    firstAt = nextAfter(matching, timeZone, now);
  }
  if (!firstAt || firstAt <= now) {
    throw new ScheduleRefusal(
      `That time has passed, or never comes. It is now ${inWords(now, timeZone)} (${timeZone}).`,
    );
  }
  if (firstAt > now + MAX_YEARS_AHEAD * 366 * UNIT_MS.d) {
    throw new ScheduleRefusal(`A schedule must begin within ${MAX_YEARS_AHEAD} years.`);
  }
  return { cron, timeZone, firstAt };
}

const inWords = (ms: number, timeZone: string) =>
  new Intl.DateTimeFormat("en-GB", { timeZone, dateStyle: "full", timeStyle: "short" }).format(ms);

/** When it fires, with up to `count` of its coming occurrences. */
export function describeTiming({ cron, timeZone, firstAt }: Timing, count: number): string {
  if (!cron) return `Once, on ${inWords(firstAt, timeZone)} (${timeZone})`;
  const runs = pattern(cron, timeZone);
  const coming = [firstAt, ...runs.nextRuns(count - 1, new Date(firstAt)).map(Number)];
  const rule = runs.describe()?.replace(/\.$/, "") ?? `\`${cron}\``;
  return `${rule} (${timeZone}), next on ${coming.map((at) => inWords(at, timeZone)).join("; ")}`;
}
