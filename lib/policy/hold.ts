import type { Accounts, Amounts, Ask, Exhausted, Reserved } from "../store/budgets.ts";
import { Busy } from "../support/limiter.ts";
import { sleep, unlessAborted } from "../support/time.ts";

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 1000;
/** Sums of prices are not exact. */
const EPSILON = 1e-9;

export const NOTHING: Amounts = { tokens: 0, usd: 0 };

export const plus = (a: Amounts, b: Amounts, times = 1): Amounts => ({
  tokens: a.tokens + times * b.tokens,
  usd: a.usd + times * b.usd,
});

const covers = (room: Amounts, need: Amounts) => need.tokens <= room.tokens && need.usd <= room.usd + EPSILON;

export type Obstacle =
  | { kind: "paused" }
  /** Other turns have reserved what is left. */
  | { kind: "busy" }
  /** A whole window's allowance would not be enough. */
  | { kind: "tooLarge"; key: string }
  | ({ kind: "spent" } & Exhausted);

/** The policy lets the agent go no further. */
export class Halt extends Error {
  override name = "Halt";
  readonly obstacle: Obstacle;

  constructor(obstacle: Obstacle) {
    super(obstacle.kind === "paused" ? "The bot is paused" : "A budget has no room for the model call");
    this.obstacle = obstacle;
  }
}

/** Whether it is only a matter of time. */
export const mustWait = (error: unknown): boolean =>
  error instanceof Busy || (error instanceof Halt && error.obstacle.kind === "busy");

export interface HoldOptions {
  accounts: Accounts;
  /** What the claim reserved. */
  granted?: Partial<Amounts> | null | undefined;
  /** How long to wait for other turns to give back what they have reserved. */
  patienceMs: number;
  reserve(ask: Ask, signal: AbortSignal): Promise<Reserved>;
  onSpent?(total: Amounts): void;
}

/** One reservation, which calls that run side by side share. It goes to the store only when that is too small. */
export class Hold {
  spent = NOTHING;
  readonly #options: HoldOptions;
  /** What the calls under way may yet cost. */
  #committed = NOTHING;
  /** How much may have been spent in all before the store is asked again. */
  #ceiling: Amounts;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: HoldOptions) {
    this.#options = options;
    this.#ceiling = this.#ceilingOf(NOTHING, options.granted ?? {});
  }

  hasRoomFor(amounts: Amounts): boolean {
    return covers(this.#room, amounts);
  }

  /**
   * Sets `most` aside. It is less, though never below `least`, only if that is all that a budget has left, or if the
   * caller `cannotWait` for what others hold.
   */
  async take(least: Amounts, most: Amounts, signal: AbortSignal, cannotWait = false): Promise<Amounts> {
    const givesUpAt = performance.now() + (cannotWait ? 0 : this.#options.patienceMs);
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(LONGEST_WAIT_MS, 2 * waitMs)) {
      // One at a time, as an answer from the store can lower the ceiling.
      const trying = this.#queue.then(() => this.#try(least, most, signal, cannotWait));
      this.#queue = trying.catch(() => {});
      const result = await unlessAborted(trying, signal);
      if (!("kind" in result)) return result;
      if (result.kind !== "busy" || performance.now() >= givesUpAt) throw new Halt(result);
      await sleep(waitMs * (0.5 + Math.random()), signal);
    }
  }

  pay(taken: Amounts, cost: Amounts): void {
    this.#committed = plus(this.#committed, taken, -1);
    this.spent = plus(this.spent, cost);
    this.#options.onSpent?.(this.spent);
  }

  get #room(): Amounts {
    return plus(this.#ceiling, plus(this.spent, this.#committed), -1);
  }

  #ceilingOf(spent: Amounts, granted: Partial<Amounts>): Amounts {
    const units = Object.keys(this.#options.accounts).map((key) => key.split("/")[2]);
    const of = (unit: keyof Amounts) => (units.includes(unit) ? (granted[unit] ?? 0) : Number.POSITIVE_INFINITY);
    return plus(spent, { tokens: of("tokens"), usd: of("usd") });
  }

  async #try(least: Amounts, most: Amounts, signal: AbortSignal, cannotWait: boolean): Promise<Amounts | Obstacle> {
    if (!covers(this.#room, most)) {
      const { accounts, reserve } = this.#options;
      const [spent, keep] = [this.spent, this.#committed];
      const ask = { accounts, spent, keep, least: plus(keep, least), most: plus(keep, most), cannotWait };
      const { granted, exhausted, isBusy } = await reserve(ask, signal);
      this.#ceiling = this.#ceilingOf(spent, granted);
      // Its own calls may give back enough when they end.
      if (isBusy || (exhausted && keep.tokens >= 1 && !cannotWait)) return { kind: "busy" };
      if (exhausted) return { kind: exhausted.isTooSmall ? "tooLarge" : "spent", ...exhausted };
    }
    signal.throwIfAborted();
    const room = this.#room;
    const taken = { tokens: Math.min(most.tokens, room.tokens), usd: Math.min(most.usd, room.usd) };
    // A call that ended meanwhile may have cost more than was set aside for it.
    if (!covers(taken, least)) return { kind: "busy" };
    this.#committed = plus(this.#committed, taken);
    return taken;
  }
}
