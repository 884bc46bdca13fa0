import type { RateLimits } from "../contract/host.ts";
import { type Grant, Limiter, MAX_WAITING, type Party } from "../support/limiter.ts";
import { sleep } from "../support/time.ts";
import type { ModelError } from "./error.ts";

/** Fewer failing turns may have something in their prompts in common. */
const TURNS_IN_OUTAGE = 3;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10_000;
/** An account's limit may be raised meanwhile. */
const LONGEST_ASKED_MS = 300_000;
/** With no refusal for this long, the limit that was learnt is forgotten. */
const WARY_MS = 30_000;

/** Who wants a call. */
export interface Caller {
  party: Party;
  /** The same for each attempt at a turn. */
  reference: string;
  since: number;
  rateLimits: RateLimits;
}

/** The right to make one call. */
interface Pass {
  /** The model has begun to answer. */
  onAccepted(): void;
  end(error?: ModelError): void;
}

export const limitNameOf = (model: string) => `model/${model}`;

/**
 * All calls to one model pass through here. It learns how many the provider takes at once, as TCP learns of a network,
 * and lets only a single call try its luck after a pause.
 */
export class Gate {
  readonly #name: string;
  readonly #most: number;
  readonly #limiter: Limiter;
  /** The turns that have failed since a call was last accepted. */
  readonly #failing = new Set<string>();
  #calling = 0;
  #window: number;
  /** Up to here the window doubles with each round of calls, and from here on it grows by one. */
  #threshold = Infinity;
  #narrowedAt = -Infinity;
  #pauseMs = FIRST_PAUSE_MS;

  constructor(model: string, most: number) {
    this.#name = limitNameOf(model);
    this.#most = this.#window = most;
    this.#limiter = new Limiter(most, { maxWaiting: MAX_WAITING });
  }

  /** Several turns have failed, so no one prompt is to blame. */
  get isDown(): boolean {
    return this.#failing.size >= TURNS_IN_OUTAGE;
  }

  /** Nothing, if the call cannot be made within `waitMs`. */
  async enter(caller: Caller, waitMs: number, signal: AbortSignal): Promise<Pass | undefined> {
    const endsAt = performance.now() + waitMs;
    const closedMs = () => caller.rateLimits.waitMs(this.#name);
    const isTooLate = () => closedMs() > Math.max(0, endsAt - performance.now());
    if (this.#window === this.#most) {
      // Another instance has closed it.
      if (closedMs()) this.#narrow();
    } else if (!closedMs() && performance.now() > this.#narrowedAt + WARY_MS) this.#resize(this.#most);
    if (isTooLate()) return undefined;
    const grant = await this.#limiter.take(caller.party, { since: caller.since, waitMs, signal });
    if (!grant) return undefined;
    try {
      while (closedMs() && !isTooLate()) await sleep(Math.ceil(closedMs()), signal);
    } catch (error) {
      grant.release();
      throw error;
    }
    if (!closedMs()) return this.#pass(caller, grant);
    grant.release();
    return undefined;
  }

  #pass(caller: Caller, grant: Grant): Pass {
    this.#calling++;
    return {
      onAccepted: () => {
        this.#failing.clear();
        this.#pauseMs = FIRST_PAUSE_MS;
        if (this.#window < this.#most)
          this.#resize(this.#window + (this.#window < this.#threshold ? 1 : 1 / this.#window));
      },
      end: (error) => {
        this.#calling--;
        if (error?.mayPass) this.#onFailure(caller, error);
        grant.release();
      },
    };
  }

  #onFailure({ reference, rateLimits }: Caller, { statusCode, retryAfterMs }: ModelError): void {
    if (!this.isDown) this.#failing.add(reference);
    if (statusCode !== 429 && !retryAfterMs && !this.isDown) return;
    this.#narrow();
    if (retryAfterMs) rateLimits.refused(this.#name, Math.min(retryAfterMs, LONGEST_ASKED_MS));
    // While calls are under way, it is their ends that let the next ones in.
    else if (!this.#calling && this.isDown && !rateLimits.waitMs(this.#name)) {
      rateLimits.refused(this.#name, this.#pauseMs);
      this.#pauseMs = Math.min(LONGEST_PAUSE_MS, 2 * this.#pauseMs);
    }
  }

  #narrow(): void {
    this.#narrowedAt = performance.now();
    this.#threshold = this.#calling || Infinity;
    this.#resize(Math.max(1, this.#calling));
  }

  #resize(window: number): void {
    this.#window = Math.min(this.#most, window);
    this.#limiter.resize(Math.floor(this.#window));
  }
}
