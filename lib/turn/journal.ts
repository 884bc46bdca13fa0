import type { Log } from "../contract/host.ts";
import type { Span } from "../files/spans.ts";
import type { Delivery } from "../reply/delivery.ts";
import type { Spend } from "../store/budgets.ts";
import { StoredParts } from "../store/checkpoints.ts";
import type { CorrectedRun, Unread } from "../store/corrections.ts";
import type { ConversationChanges, Progress, Reader } from "../store/records.ts";
import type { Run } from "../store/run.ts";
import { untilStored } from "../support/time.ts";
import { type Checkpoint, type Handoff, type StoredOutcome, splitParts } from "./checkpoint.ts";
import type { Lease } from "./lease.ts";

const SOON_MS = 750;

/** Holds a turn's checkpoint, and writes it. A change is stored with the next commit. */
export class Journal {
  readonly #state: Checkpoint;
  readonly #lease: Lease;
  readonly #signal: AbortSignal;
  readonly #log: Log;
  readonly #delivery: () => Delivery;
  readonly #stored = new StoredParts();
  readonly #unread = new Map<string, Unread>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dueAt = Number.POSITIVE_INFINITY;
  #hasProgressed = false;
  #lastWrite = Promise.resolve();
  #nextWrite: Promise<void> | undefined;

  constructor(state: Checkpoint, lease: Lease, signal: AbortSignal, log: Log, delivery: () => Delivery) {
    this.#state = state;
    this.#lease = lease;
    this.#signal = signal;
    this.#log = log;
    this.#delivery = delivery;
  }

  get state(): Readonly<Checkpoint> {
    return this.#state;
  }

  takeUp(run: Run): void {
    this.#state.run = run;
  }

  /** Nothing where no run is left to read what comes. */
  get reader(): Reader | undefined {
    const run: CorrectedRun | undefined = this.#state.run;
    if (!run || this.#state.outcome) return undefined;
    const versions = run.corrections?.flatMap((each) => each.versions) ?? [];
    return { runId: run.id, userId: run.requester.userId, versions };
  }

  /** What has been written and the run has not read, as far as the checkpoints so far have told. */
  get unread(): Unread[] {
    const read = this.reader?.versions;
    return [...this.#unread.values()].filter(({ version }) => !read?.includes(version));
  }

  /** Replaces that with what `read` finds. What a checkpoint finds meanwhile is kept, as it may be the newer. */
  async readAfresh(read: () => Promise<Unread[]>): Promise<Unread[]> {
    this.#unread.clear();
    const unread = await read();
    for (const message of unread) this.#unread.set(message.key, message);
    return unread;
  }

  /** A handler has passed the message on to the bot. */
  passOn(handoff: Handoff): void {
    this.#state.handoff = handoff;
  }

  changeConversation(changes: ConversationChanges): void {
    this.#state.changes = { ...this.#state.changes, ...changes };
  }

  noteReading(reading: Pick<Checkpoint, "files" | "context">): void {
    Object.assign(this.#state, reading);
  }

  noteSpan(span: Span): void {
    this.#state.spans = [...(this.#state.spans ?? []), span];
  }

  noteSpend(spend: Spend | undefined): void {
    this.#state.spend = spend;
  }

  noteCaughtUp(): void {
    this.#state.hasCaughtUp = true;
  }

  noteWaiting(waiting: Checkpoint["waiting"]): void {
    this.#state.waiting = waiting;
  }

  noteStream(key: string, text: string): void {
    this.#state.streamed = { ...this.#state.streamed, [key]: text };
    this.commitWithin(0, true);
  }

  conclude(outcome: StoredOutcome): void {
    this.#state.outcome = outcome;
    this.commitSoon();
  }

  /** Stores progress, unless the turn ends first, as most do. */
  commitSoon(): void {
    this.commitWithin(SOON_MS, true);
  }

  /** In this attempt. */
  get hasProgressed(): boolean {
    return this.#hasProgressed;
  }

  /** Resolves once the progress so far is stored, however long Postgres is away. */
  commit(isProgress = true): Promise<void> {
    this.#hasProgressed ||= isProgress;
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

  /** True if a stop or a click needs the lane at once. */
  release(release: Pick<Progress, "releaseMs" | "blameless" | "yields">): Promise<boolean> {
    return this.#write(release);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#dueAt = Number.POSITIVE_INFINITY;
  }

  async #write(extra?: Progress): Promise<boolean> {
    this.cancel();
    this.#state.revision++;
    const delivery = this.#delivery().save();
    this.#state.delivery = delivery;
    const { head, parts } = splitParts(this.#state);
    const [changes, onStored] = this.#stored.changesFor(parts);
    const { run } = this.#state;
    const { isWanted, unread } = await this.#lease.save({
      reader: run?.steps.length ? this.reader : undefined,
      checkpoint: head,
      parts: changes,
      progressed: this.#hasProgressed,
      ...extra,
    });
    onStored();
    for (const message of unread) this.#unread.set(message.key, message);
    this.#delivery().wasStored(delivery);
    return isWanted;
  }

  async #writeUntilStored(): Promise<void> {
    this.#signal.throwIfAborted();
    await untilStored("A checkpoint was not stored", () => this.#write(), this.#signal, this.#log);
  }
}
