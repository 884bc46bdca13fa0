import type { Server } from "node:net";
import { setImmediate as nextRound } from "node:timers/promises";

/**
 * Node accepts one connection in each round of its event loop, and rounds grow long as turns start. So in a burst the
 * last webhook would not be read until nearly all the others were answered. This gives what a request waits for: the
 * first round in which no connection came, or `longestMs` in a steady flood of them.
 */
export function acceptFirst(server: Server, longestMs = 100): () => Promise<void> | undefined {
  let accepted = 0;
  let draining: Promise<void> | undefined;

  async function drain(): Promise<void> {
    const endsAt = performance.now() + longestMs;
    // The first wait only ends the round that is under way.
    await nextRound();
    for (let seen = 0; seen !== accepted && performance.now() < endsAt; await nextRound()) seen = accepted;
  }

  server.on("connection", () => {
    accepted++;
    draining ??= drain().then(() => {
      draining = undefined;
    });
  });
  return () => draining;
}
