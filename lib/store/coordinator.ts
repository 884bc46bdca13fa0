import type { Fenced } from "./records.ts";

export interface Heartbeat {
  held: boolean;
  /** How many of the workspace's conversations were being answered in the last few seconds. */
  liveReplies: number;
}

/** Locks and dedupe marks. All of it may be lost at any time, and every call may fail. */
export interface Coordinator {
  /** Takes the lane's lock from any lower fence, and marks its messages as stored. */
  take(lane: Fenced, workspace: string, messageKeys: string[]): Promise<Heartbeat>;
  /** Extends the lock, and says whether this fence still has it. */
  renew(lane: Fenced): Promise<boolean>;
  /** Counts the lane among its workspace's live replies for `COUNT_MS` more, and returns how many there are. */
  countLive(lane: Fenced, workspace: string): Promise<number>;
  /** Frees the lock, which sends its owner to Postgres at its next renewal. */
  nudge(lane: Fenced): Promise<void>;
  /** For each lane, how long its lock will last. Zero when it is free. */
  lockedForMs(lanes: Fenced[]): Promise<number[]>;
  isStored(messageKey: string): Promise<boolean>;
  /** True for the first caller only. */
  isFirstToTell(messageKey: string): Promise<boolean>;
  /** Whether any instance may have held a lock lately. Idle instances ask this instead of waking Postgres. */
  wasActive(): Promise<boolean>;
  /** Takes or keeps a named lock. False when another owner has it. */
  lead(name: string, owner: string, ttlMs: number, wasLeading: boolean): Promise<boolean>;
  resign(name: string, owner: string): Promise<void>;
  read(name: string): Promise<string | undefined>;
  write(name: string, value: string, ttlMs: number): Promise<void>;
}

export const COORDINATOR_TIMEOUT_MS = 1000;
export const ACTIVE_MS = 60_000;
/** How long a lock lasts, and how old a stamp must be before a lane whose lock is free is taken over. */
export const LOCK_MS = 6000;
export const RENEW_MS = 2000;
export const COUNT_MS = 5 * RENEW_MS;
/** The longest that a working owner leaves between two stamps. */
export const STAMP_MS = 15_000;
/** How old a stamp must be for a takeover when the lock cannot be read. */
export const BLIND_TAKEOVER_MS = 30_000;
