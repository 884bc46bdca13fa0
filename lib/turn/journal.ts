import type { Log } from "../contract/host.ts";
import type { Delivery } from "../reply/delivery.ts";
import { StoredParts } from "../store/checkpoints.ts";
import type { Progress } from "../store/records.ts";
import { backoffMs, retrying } from "../support/time.ts";
import { type Checkpoint, splitParts } from "./checkpoint.ts";
import type { Lease } from "./lease.ts";

/** Writes a turn's checkpoints. */
export class Journal {
  readonly state: Checkpoint;
  readonly #lease: Lease;
  readonly #signal: AbortSignal;
  readonly #log: Log;
  readonly #delivery: () => Delivery;
  readonly #stored = new StoredParts();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dueAt = Number.POSITIVE_INFINITY;
  #hasProgressed = false;
  #lastWrite = Promise.resolve();
  #nextWrite: Promise<void> | undefined;

  constructor(state: Checkpoint, lease: Lease, signal: AbortSignal, log: Log, delivery: () => Delivery) {
    this.state = state;
    this.#lease = lease;
    this.#signal = signal;
    this.#log = log;
    this.#delivery = delivery;
  }

  /** In this attempt. */
  get hasProgressed(): boolean {
    return this.#hasProgressed;
  }

  /** Resolves once the progress so far is stored, however long Postgres is away. */
  commit(): Promise<void> {
    this.#hasProgressed = true;
    // Calls that run side by side share the write after the one that is under way.
    this.#nextWrite ??= this.#lastWrite.then(() => {
      this.#nextWrite = undefined;
      return this.#writeUntilStored();
    });
    this.#lastWrite = this.#nextWrite.catch(() => {});
    return this.#nextWrite;
  }

  /** Stores the state after a delay, which spares the write if the turn ends first. */
  commitWithin(ms: number, isProgress: boolean): void {
    this.#hasProgressed ||= isProgress;
    if (this.#dueAt <= performance.now() + ms || this.#signal.aborted) return;
    this.cancel();
    this.#dueAt = performance.now() + ms;
    this.#timer = setTimeout(() => this.#writeUntilStored().catch(() => {}), ms);
  }

  release(release: Pick<Progress, "releaseMs" | "blameless">): Promise<void> {
    return this.#write(release);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#dueAt = Number.POSITIVE_INFINITY;
  }

  async #write(extra?: Progress): Promise<void> {
    this.cancel();
    this.state.revision++;
    const delivery = this.#delivery().save();
    this.state.delivery = delivery;
    const { head, parts } = splitParts(this.state);
    const [changes, onStored] = this.#stored.changesFor(parts);
    await this.#lease.save({ checkpoint: head, parts: changes, progressed: this.#hasProgressed, ...extra });
    onStored();
    this.#delivery().wasStored(delivery);
  }

  async #writeUntilStored(): Promise<void> {
    this.#signal.throwIfAborted();
    const waitMs = (error: unknown, failures: number) => {
      this.#signal.throwIfAborted();
      this.#log.warn("A checkpoint was not stored", { error });
      return backoffMs(failures);
    };
    await retrying(() => this.#write(), waitMs, this.#signal);
  }
}
