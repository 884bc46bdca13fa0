import type { Log } from "../contract/host.ts";
import { BLIND_TAKEOVER_MS, COUNT_MS, type Coordinator, LOCK_MS, RENEW_MS, STAMP_MS } from "../store/coordinator.ts";
import type { Unread } from "../store/corrections.ts";
import type { Claim, Progress } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { sleep } from "../support/time.ts";

const MARGIN_MS = 500;
/** How long a renewal is trusted. Redis may lose the lock at any moment, so a successor waits this long. */
export const TRUST_MS = RENEW_MS + MARGIN_MS;
const POLL_MS = 50;

export class LeaseLost extends Error {
  override name = "LeaseLost";
  override message = "Another instance took the turn over";
}

export interface LeaseStores {
  store: Pick<Store, "save">;
  coordinator: Coordinator;
}

export interface LeaseOptions {
  workspace: string;
  /** The previous owner did not let go, and may still be writing. */
  isContested: boolean;
  log: Log;
  signal: AbortSignal;
  onLost(reason: LeaseLost): void;
  onStop(): void;
  onBeat(): void;
}

/** Keeps a claim alive, and knows whether its owner may still write to the platform, which no fence protects. */
export class Lease {
  liveReplies = 1;
  readonly #stores: LeaseStores;
  readonly #claim: Claim;
  readonly #options: LeaseOptions;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #quietUntil: number;
  #stampedAt: number;
  #renewedAt = Number.NEGATIVE_INFINITY;
  #hasLock = false;
  #isBeating = false;
  #renewals = 0;

  constructor(stores: LeaseStores, claim: Claim, options: LeaseOptions) {
    this.#stores = stores;
    this.#claim = claim;
    this.#options = options;
    this.#stampedAt = claim.askedAt;
    this.#quietUntil = options.isContested ? performance.now() + TRUST_MS : 0;
    this.#timer = setInterval(() => void this.#beat(), RENEW_MS);
    // After the model request has gone out.
    setTimeout(() => void this.#takeLock());
  }

  /** A fenced write, which also stamps the lane. `isWanted`: a stop or a click waits for the turn to give way. */
  async save(progress?: Progress): Promise<{ isWanted: boolean; unread: Unread[] }> {
    const askedAt = performance.now();
    const result = await this.#stores.store.save(this.#claim, progress);
    if (result === "stop") this.#options.onStop();
    if (!result) {
      const lost = new LeaseLost();
      this.#options.onLost(lost);
      throw lost;
    }
    this.#stampedAt = Math.max(this.#stampedAt, askedAt);
    return { isWanted: typeof result === "string", unread: Array.isArray(result) ? result : [] };
  }

  mayWrite = (): Promise<void> | undefined => {
    this.#options.signal.throwIfAborted();
    return this.#isSure() ? undefined : sleep(POLL_MS, this.#options.signal).then(this.mayWrite);
  };

  /** The lock is left to lapse: the next fence replaces it, and until then it counts as a recent reply. */
  stop(): void {
    clearInterval(this.#timer);
  }

  #isSure(): boolean {
    const now = performance.now();
    const isLocked = now < this.#renewedAt + TRUST_MS && now < this.#stampedAt + BLIND_TAKEOVER_MS - MARGIN_MS;
    return now >= this.#quietUntil && (this.#isStampFresh() || isLocked);
  }

  #isStampFresh(): boolean {
    return performance.now() < this.#stampedAt + LOCK_MS - MARGIN_MS;
  }

  async #takeLock(): Promise<void> {
    const { workspace, log } = this.#options;
    const keys = this.#claim.messages.map(({ key }) => key);
    try {
      const { held, liveReplies } = await this.#stores.coordinator.take(this.#claim, workspace, keys);
      // Once the stamp is stale, the lock may have been free only because a successor had not yet taken it.
      this.#hasLock = held && this.#isStampFresh();
      this.liveReplies = liveReplies;
    } catch (error) {
      log.warn("The lock was not taken, so Postgres stands in", { error });
    }
  }

  async #count(): Promise<void> {
    const counting = this.#stores.coordinator.countLive(this.#claim, this.#options.workspace);
    this.liveReplies = await counting.catch(() => this.liveReplies);
  }

  async #beat(): Promise<void> {
    this.#options.onBeat();
    if (this.#isBeating) return;
    this.#isBeating = true;
    const askedAt = performance.now();
    if (this.#hasLock) {
      if (this.#renewals++ % (COUNT_MS / RENEW_MS) === 0) void this.#count();
      this.#hasLock = await this.#stores.coordinator.renew(this.#claim).catch(() => false);
      if (this.#hasLock) this.#renewedAt = askedAt;
    }
    this.#isBeating = false;
    if (this.#hasLock && askedAt < this.#stampedAt + STAMP_MS - RENEW_MS) return;
    // Postgres has the last word on whether a missing lock means a successor or an emptied Redis.
    try {
      await this.save();
      if (!this.#hasLock) await this.#takeLock();
    } catch (error) {
      if (!(error instanceof LeaseLost)) this.#options.log.warn("The lane was not stamped", { error });
    }
  }
}
