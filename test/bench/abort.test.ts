import { getEventListeners } from "node:events";
import { expect, test } from "vitest";
import { onAbort } from "../../lib/support/time.ts";

test("a signal that has aborted keeps no listener, which would keep a combined one in memory", () => {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal]);
  const reasons = [];
  onAbort(signal, (reason) => reasons.push(reason));
  controller.abort("closed");
  expect(reasons).toEqual(["closed"]);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});
