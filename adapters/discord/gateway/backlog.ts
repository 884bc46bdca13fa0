import { unlessAborted } from "../../../lib/support/time.ts";
import type { State } from "./state.ts";

const MAX_WAITING = 1000;

/** How far the socket had got just before an event. */
interface Offset {
  seq: number;
  heardUntil: number | undefined;
}

/** The events that were received and are not stored yet. Those of one queue run in order, and queues side by side. */
export function createBacklog(state: State, signal: AbortSignal) {
  const queues = new Map<string, Promise<void>>();
  /** Oldest first. */
  const offsets = new Set<Offset>();
  let waiting = 0;
  let onRoom: (() => void) | undefined;
  const hasRoom = () => waiting <= MAX_WAITING / 2;

  return {
    /** Call it before the state moves past the event. Work that rejects stays unstored, and so does its queue. */
    add(queue: string, work: () => Promise<void>): void {
      const offset = { seq: state.session?.seq ?? 0, heardUntil: state.heardUntil };
      offsets.add(offset);
      waiting++;
      const done = (queues.get(queue) ?? Promise.resolve()).then(work).then(() => {
        offsets.delete(offset);
        waiting--;
        if (queues.get(queue) === done) queues.delete(queue);
        if (hasRoom()) onRoom?.();
      });
      queues.set(queue, done);
      done.catch(() => {});
    },

    /** The state, wound back to just before the oldest event that is not stored. */
    storedState(): State {
      const [oldest] = offsets;
      if (!oldest) return state;
      const session = state.session && { ...state.session, seq: oldest.seq };
      return { ...state, session, heardUntil: oldest.heardUntil };
    },

    /** A new session counts afresh. The old one's events are still worked off. */
    forgetOffsets: () => offsets.clear(),

    isFull: () => waiting >= MAX_WAITING,

    async room(): Promise<void> {
      if (hasRoom()) return;
      const drained = new Promise<void>((resolve) => {
        onRoom = resolve;
      });
      await unlessAborted(drained, signal);
    },
  };
}

export type Backlog = ReturnType<typeof createBacklog>;
