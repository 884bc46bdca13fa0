import { getDeadline } from "@vercel/functions";
import { OutOfTime } from "../../contract/host.ts";
import { createPending } from "../background.ts";

/** A step begins only while this share of the invocation's life is left. */
const STEP_SHARE = 0.4;
/** Enough to end a platform call, store the checkpoint and ask for the next invocation. */
const RELEASE_MS = 8000;
/** Limits are round numbers, and a cold start takes a little off them. */
const LIMIT_PRECISION_MS = 10_000;

/** One request, and the work that outlives its response. */
export class Invocation {
  /** The function's time limit. It is the same in every invocation, so they can plan by it. */
  readonly limitMs: number;
  readonly windsDownAt: number;
  /** See `Task`. */
  hops = 0;
  readonly #outOfTime = new AbortController();
  readonly #timer: ReturnType<typeof setTimeout>;
  readonly #pending = createPending();

  constructor(assumedLimitMs: number) {
    const now = Date.now();
    const lifeMs = (getDeadline()?.getTime() ?? now + assumedLimitMs) - now;
    this.limitMs = Math.max(1, Math.round(lifeMs / LIMIT_PRECISION_MS)) * LIMIT_PRECISION_MS;
    this.windsDownAt = now + lifeMs * (1 - STEP_SHARE);
    const cut = () => this.#outOfTime.abort(new OutOfTime("The function is about to reach its time limit"));
    this.#timer = setTimeout(cut, lifeMs - Math.min(RELEASE_MS, lifeMs / 4));
  }

  get signal(): AbortSignal {
    return this.#outOfTime.signal;
  }

  keep(work: Promise<unknown>): void {
    this.#pending.add(work);
  }

  /** Resolves when all work is done, including work that was added meanwhile. */
  async end(): Promise<void> {
    await this.#pending.drained();
    clearTimeout(this.#timer);
  }
}
