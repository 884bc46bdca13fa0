import { expect, test } from "vitest";
import { describeTiming, readWhen } from "../../lib/schedules/when.ts";

// A Friday. In Berlin it is Saturday already, and the clocks go forward a day later.
const NOW = Date.parse("2027-03-26T23:30:00Z");
const read = (when, zone = "Europe/Berlin") => readWhen(when, zone, NOW, 15);

test.for([
  ["in 20m", "2027-03-26T23:50"],
  ["In 1 hour 30 minutes", "2027-03-27T01:00"],
  ["in 1h30m", "2027-03-27T01:00"],
  ["in 2 weeks", "2027-04-09T23:30"],
  ["9:00", "2027-03-27T08:00"],
  ["today 09:00", "2027-03-27T08:00"],
  ["tomorrow at 09:00", "2027-03-28T07:00"],
  ["tomorrow 02:30", "2027-03-28T01:00"],
  ["in 6d 09:00", "2027-04-02T07:00"],
  ["Wednesday 17:30", "2027-03-31T15:30"],
  ["2027-10-31 02:30", "2027-10-31T00:30"],
  ["2027-12-24T18:00:00", "2027-12-24T17:00"],
  ["2027-12-24T18:00:00-05:00", "2027-12-24T23:00"],
  ["0 9 * * MON-FRI", "2027-03-29T07:00"],
  ["*/15 * * * *", "2027-03-26T23:45"],
])("%s in Berlin is first due at %s UTC", ([when, expected]) => {
  expect(new Date(read(when).firstAt).toISOString()).toBe(`${expected}:00.000Z`);
});

test("tomorrow is the person's own, and a span of time needs no zone", () => {
  expect(read("tomorrow 09:00", "America/Los_Angeles").firstAt).toBe(Date.parse("2027-03-27T16:00:00Z"));
  expect(readWhen("in 5m", undefined, NOW, 15)).toEqual({ cron: null, timeZone: "UTC", firstAt: NOW + 300_000 });
  expect(() => readWhen("tomorrow 09:00", undefined, NOW, 15)).toThrow("needs timeZone");
});

test.for([
  ["soon", "Give the time as"],
  ["in 2 months", "Give the time as"],
  ["25:00", "Give the time as"],
  ["2027-02-30 09:00", "Give the time as"],
  ["2028-02-30T09:00:00Z", "Give the time as"],
  ["* * * * * *", "Give the time as"],
  ["61 * * * *", "Give the time as"],
  ["today 00:10", "It is now Saturday, 27 March 2027 at 00:30 (Europe/Berlin)"],
  ["2020-01-01 09:00", "has passed"],
  ["0000-01-01 09:00", "has passed"],
  ["in 0m", "has passed"],
  ["0 9 30 2 *", "never comes"],
  ["in 9999999w", "within 5 years"],
  ["*/5 * * * *", "at most every 15 minutes"],
  ["0,50 9,10 1 1 *", "at most every 15 minutes"],
  ["5,55 0,23 * * *", "at most every 15 minutes"],
])("%s is refused", ([when, sentence]) => {
  expect(() => read(when)).toThrow(sentence);
});

test("a schedule is told in words, with its next occurrences", () => {
  expect(describeTiming(read("0 9 * * 1-5"), 2)).toMatch(
    /09:00.*Monday.*Friday \(Europe\/Berlin\), next on Monday, 29 March 2027 at 09:00; Tuesday, 30 March 2027 at 09:00$/,
  );
});
