import { onAbort } from "./time.ts";

/** How long a turn waits for room in its process, before it is put off. */
export const HOLD_MS = 10_000;
/** More than these wait in the store. */
export const MAX_WAITING = 100;
/** A holder that gives no sign for this long has ended without a word, as a Durable Object can. */
const GONE_AFTER_MS = 60_000;
const LOOK_FOR_GONE_EVERY_MS = 5000;
/** One workspace, or one person, may hold this many times what it leaves free. That is 80% and 67% at most. */
const TIMES_FREE = { workspace: 4, person: 2 };

/** On whose behalf something is held. */
export interface Party {
  workspace: string;
  /** Unique across workspaces. */
  person: string;
  /** The `performance.now()` of its last sign of life. */
  seenAt: number;
}

export interface Grant {
  /** Corrects its weight, whether or not there is room. */
  resize(weight: number): void;
  /** Safe to repeat. */
  release(): void;
}

interface Wanted {
  weight?: number;
  /** When it first asked. Earlier ones go first. */
  since?: number;
  waitMs: number;
  signal: AbortSignal;
}

interface Waiter {
  party: Party;
  weight: number;
  since: number;
  settle(grant: Grant | undefined): void;
}

interface LimiterOptions {
  /** No workspace or person can take it all, so a newcomer finds room at once. */
  keepsRoom?: boolean;
  maxWaiting?: number;
}

/** Something that will pass by itself is in the way, so the turn is better put off than ended. */
export class Busy extends Error {
  override name = "Busy";
  readonly code: "model" | "budget" | "instance" | "platform";
  /** No try before then can succeed. */
  retryAfterMs = 0;
  /** How long it is worth waiting in all. Left out: as the settings say. */
  patienceMs: number | undefined;
  /** The rate limit that keeps the turn from trying at all, for as long as it holds. */
  limit: string | undefined;

  constructor(code: Busy["code"], cause?: unknown) {
    super(`The ${code} has no room`, { cause });
    this.code = code;
  }
}

function add(counts: Map<string, number>, key: string, amount: number): void {
  const sum = (counts.get(key) ?? 0) + amount;
  if (sum) counts.set(key, sum);
  else counts.delete(key);
}

/** The first of those with the lowest scores, which are compared in order. */
function lowest<T>(items: T[], scores: (item: T) => number[]): T | undefined {
  let best: [T, number[]] | undefined;
  for (const item of items) {
    const own = scores(item);
    const differs = own.findIndex((score, at) => score !== best?.[1][at]);
    if (!best || (own[differs] ?? 0) < (best[1][differs] ?? 0)) best = [item, own];
  }
  return best?.[0];
}

/** A semaphore with weights. Workspaces take turns at it, and so do the people of each. */
export class Limiter {
  readonly #options: LimiterOptions;
  readonly #grants = new Map<Grant, Party>();
  readonly #held = new Map<string, number>();
  /** When each workspace and person was last served, for as long as anyone waits. */
  readonly #served = new Map<string, number>();
  #waiters: Waiter[] = [];
  #size: number;
  #used = 0;
  #servings = 0;
  #lookedAt = 0;

  constructor(size: number, options: LimiterOptions = {}) {
    this.#size = size;
    this.#options = options;
  }

  resize(size: number): void {
    this.#size = size;
    this.#serve();
  }

  /** Nothing, if there is no room now. With `isUrgent` it is granted all the same. */
  tryTake(party: Party, weight = 1, isUrgent = false): Grant | undefined {
    const hasRoom = () => !this.#waiters.length && this.#fits(weight) && this.#isWithinShare(party, weight);
    return isUrgent || hasRoom() || (this.#dropGone() && hasRoom()) ? this.#grant(party, weight) : undefined;
  }

  /** Nothing, if no room comes in time or too many wait already. It rejects when the signal aborts. */
  take(party: Party, { weight = 1, since = Date.now(), waitMs, signal }: Wanted): Promise<Grant | undefined> | Grant {
    return (
      this.tryTake(party, weight) ??
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const timer = Number.isFinite(waitMs) ? setTimeout(() => giveUp(waiter), waitMs) : undefined;
        const stopWatching = onAbort(signal, (reason) => {
          reject(reason);
          giveUp(waiter);
        });
        const waiter: Waiter = {
          ...{ party, weight, since },
          settle: (grant) => {
            clearTimeout(timer);
            stopWatching();
            this.#waiters = this.#waiters.filter((each) => each !== waiter);
            resolve(grant);
          },
        };
        const giveUp = (one: Waiter | undefined) => {
          one?.settle(undefined);
          this.#serve();
        };
        this.#waiters.push(waiter);
        giveUp(this.#waiters.length > (this.#options.maxWaiting ?? Infinity) ? this.#lastInLine() : undefined);
      })
    );
  }

  /** Something larger than the whole goes alone. */
  #fits(weight: number): boolean {
    return !this.#used || this.#used + weight <= this.#size;
  }

  #isWithinShare(party: Party, weight: number): boolean {
    const free = this.#size - this.#used - weight;
    const isWithin = (kind: keyof typeof TIMES_FREE) => {
      const held = this.#held.get(party[kind]);
      return !held || held + weight <= TIMES_FREE[kind] * free;
    };
    return !this.#options.keepsRoom || (isWithin("workspace") && isWithin("person"));
  }

  #grant(party: Party, first: number): Grant {
    const keys = [party.workspace, party.person];
    let weight = 0;
    const weigh = (next: number) => {
      this.#used += next - weight;
      for (const key of keys) add(this.#held, key, next - weight);
      weight = next;
    };
    const grant: Grant = {
      resize: (next) => {
        if (!this.#grants.has(grant)) return;
        weigh(next);
        this.#serve();
      },
      release: () => {
        grant.resize(0);
        this.#grants.delete(grant);
      },
    };
    weigh(first);
    this.#grants.set(grant, party);
    return grant;
  }

  #serve(): void {
    const servedAt = (key: string) => this.#served.get(key) ?? 0;
    while (this.#waiters.length) {
      const next = lowest(
        this.#waiters.filter(({ party, weight }) => this.#isWithinShare(party, weight)),
        ({ party, since }) => [servedAt(party.workspace), servedAt(party.person), since],
      );
      // Lighter ones may not pass it, or it could wait for ever.
      if (!next || !this.#fits(next.weight)) return;
      next.settle(this.#grant(next.party, next.weight));
      this.#servings++;
      // One who wants nothing else keeps their place, should they have to ask again.
      for (const kind of ["workspace", "person"] as const) {
        const key = next.party[kind];
        if (this.#waiters.some(({ party }) => party[kind] === key)) this.#served.set(key, this.#servings);
        else this.#served.delete(key);
      }
    }
    this.#served.clear();
  }

  /** The latest of the person who has most waiting, in the workspace that has. */
  #lastInLine(): Waiter | undefined {
    const counts = new Map<string, number>();
    for (const { party } of this.#waiters) for (const key of [party.workspace, party.person]) add(counts, key, -1);
    const countOf = (key: string) => counts.get(key) ?? 0;
    return lowest(this.#waiters, ({ party, since }) => [countOf(party.workspace), countOf(party.person), -since]);
  }

  #dropGone(): boolean {
    const now = performance.now();
    if (now < this.#lookedAt + LOOK_FOR_GONE_EVERY_MS) return false;
    this.#lookedAt = now;
    for (const [grant, { seenAt }] of this.#grants) if (now > seenAt + GONE_AFTER_MS) grant.release();
    return true;
  }
}
