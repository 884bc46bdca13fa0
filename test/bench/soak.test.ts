import { expect, test } from "vitest";
import { growthIn, leftoversIn } from "../../bench/soak/verdict.ts";

const fresh = { timers: 3, handles: 6, sockets: 5, "Postgres connections": 1 };
const idle = { timers: 2, handles: 5, sockets: 2, "Postgres connections": 0, "keys with no expiry": 1 };
const run = (heapAt) => Array.from({ length: 30 }, (_, minute) => ({ "heap MB": heapAt(minute), "RSS MB": 150 }));

test("the soak takes a steady rise for a leak, and a spike for none", () => {
  expect(growthIn(run((minute) => 30 + minute / 10))).toEqual(["heap MB rose by 2.0, and may rise by 1."]);
  expect(growthIn(run((minute) => (minute === 29 ? 60 : 30)))).toEqual([]);
});

test.for([
  "timers",
  "sockets",
  "Postgres connections",
  "keys with no expiry",
  "locks",
  "subscriptions",
  "lanes",
  "holds",
])("the soak notices one more of its %s", (name) => {
  expect(leftoversIn(idle, fresh)).toEqual([]);
  expect(leftoversIn({ ...idle, [name]: (idle[name] ?? 0) + 1 }, fresh)).toEqual([expect.stringContaining(name)]);
});
