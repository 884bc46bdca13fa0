import type { Log } from "../contract/host.ts";
import { within } from "../support/time.ts";

const HAND_OVER_WITHIN_MS = 4000;

/** The work that goes on in a process after its requests have been answered. */
export function createBackground(log: Log) {
  const { add, drained } = createPending();
  const handover = new AbortController();

  return {
    signal: handover.signal,
    waitUntil: (work: Promise<unknown>): void =>
      add(work.catch((error: unknown) => log.error("Background work failed", { error }))),
    drained,
    /** Lets running turns go on for `graceMs`, then hands the rest over. */
    async stop(graceMs: number): Promise<void> {
      await within(graceMs, "Finishing", drained()).catch(() => {});
      handover.abort();
      await within(HAND_OVER_WITHIN_MS, "Handing over", drained()).catch(() => {});
    },
  };
}

/** Work that nobody awaits, and that must end before its host does. */
export function createPending() {
  const pending = new Set<Promise<unknown>>();
  return {
    add(work: Promise<unknown>): void {
      const forget = () => pending.delete(tracked);
      const tracked: Promise<unknown> = work.then(forget, forget);
      pending.add(tracked);
    },
    /** Also waits for what is added meanwhile. It never rejects. */
    async drained(): Promise<void> {
      while (pending.size) await Promise.all(pending);
    },
  };
}
