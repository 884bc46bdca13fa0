import type { Host, Log } from "../contract/host.ts";
import { BLIND_TAKEOVER_MS, type Coordinator, LOCK_MS } from "../store/coordinator.ts";
import { laneKey } from "../store/keys.ts";
import type { OpenLane } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { sleep } from "../support/time.ts";
import { type Capacity, leave, type Seated } from "./capacity.ts";
import type { Turns } from "./lane.ts";

const LANES_PER_SWEEP = 200;
/** Keeps a busy bot from sweeping once for each of its turns. */
const LEAST_WAIT_MS = 500;
const RETRY_MS = 2000;
/** Inside the longest delay that any host keeps. */
const LONGEST_WAIT_MS = 23 * 3_600_000;
/** After this long, those who have come since get their place in the line. */
const LINE_KEPT_MS = 2000;

export interface RecoveryParts {
  store: Pick<Store, "openLanes" | "backlog" | "takeOver" | "checkLater">;
  coordinator: Coordinator;
  capacity: Capacity;
  turns(): Turns;
  log: Log;
}

interface Verdict {
  lane: OpenLane;
  /** How long its owner must have been silent. */
  silentMs: number;
  /** Zero when it may be taken now. */
  waitMs: number;
}

async function judge({ turns, coordinator }: RecoveryParts, lanes: OpenLane[]): Promise<Verdict[]> {
  const isOwn = turns().isRunning;
  const others = lanes.filter((lane) => lane.silentMs !== null && !isOwn(lane));
  const lockedForMs = others.length ? await coordinator.lockedForMs(others).catch(() => undefined) : [];
  const silentMs = lockedForMs ? LOCK_MS : BLIND_TAKEOVER_MS;
  return lanes.map((lane) => {
    const index = others.indexOf(lane);
    if (lane.silentMs === null) return { lane, silentMs, waitMs: 0 };
    return {
      lane,
      silentMs,
      waitMs: index < 0 ? LOCK_MS : Math.max(0, lockedForMs?.[index] ?? 0, silentMs - lane.silentMs),
    };
  });
}

/** Starts the turns whose owner is gone, whose time has come, or for which there was no room. */
export class Recovery {
  readonly #parts: RecoveryParts;
  /** The head of the backlog, which the store keeps. */
  #line: Verdict[] = [];
  #linedUpAt = 0;
  #hasMore = false;
  #isRefilling = false;
  readonly #starting = new Set<string>();

  constructor(parts: RecoveryParts) {
    this.#parts = parts;
  }

  /** Also arms the next wake-up while any lane is open. It never rejects. */
  async sweep(host: Host): Promise<void> {
    try {
      await this.#sweep(host);
    } catch (error) {
      this.#parts.log.warn("Open turns could not be checked", { error });
      await host.wakeIn(RETRY_MS);
    }
  }

  /** A message was stored, for whose turn there was no room. */
  noteBacklog(host: Host): void {
    this.#hasMore = true;
    // The last seat may have become free while it was being stored.
    this.onRoom(host);
  }

  /** A seat is free. Without a backlog, this costs nothing. */
  onRoom = (host: Host): void => {
    if (host.conversationId || host.signal.aborted || host.isWindingDown?.()) return;
    const isFresh = performance.now() < this.#linedUpAt + LINE_KEPT_MS;
    if (isFresh && this.#line.length) for (const starting of this.#startLine(host)) host.waitUntil(starting);
    const isDue = isFresh ? this.#hasMore && !this.#line.length : this.#hasMore || this.#line.length > 0;
    if (!isDue || this.#isRefilling) return;
    this.#isRefilling = true;
    const refilling = this.sweep(host).finally(() => {
      this.#isRefilling = false;
    });
    host.waitUntil(refilling);
  };

  async #sweep(host: Host): Promise<void> {
    const { store } = this.#parts;
    this.#hasMore = false;
    const open = await store.openLanes(LANES_PER_SWEEP, host.conversationId);
    const due = open.filter((lane) => lane.dueInMs <= 0);
    // The most overdue may all be one person's.
    const isFlooded = due.length === LANES_PER_SWEEP;
    const verdicts = await judge(this.#parts, isFlooded ? await store.backlog(LANES_PER_SWEEP) : due);
    const held = verdicts.filter(({ waitMs }) => waitMs > 0);
    const recheckMs = Math.min(LOCK_MS, ...held.map(({ waitMs }) => waitMs));
    const dueInMs = open[due.length]?.dueInMs ?? (isFlooded ? 0 : LOCK_MS);
    // Counted back from the due time, so that all sweeps ask for the same wake-ups on the way to a distant one.
    const nextDueMs = dueInMs % LONGEST_WAIT_MS;

    // Armed first, so that the work is resumed even if this process dies on it.
    if (open.length)
      await host.wakeIn(Math.max(LEAST_WAIT_MS, Math.min(nextDueMs, due.length ? recheckMs : nextDueMs)));
    this.#line = verdicts.filter(({ waitMs }) => waitMs === 0);
    this.#linedUpAt = performance.now();
    this.#hasMore ||= isFlooded && this.#line.length > 0;
    const starts = this.#startLine(host);
    const laneIds = held.map(({ lane }) => lane.laneId);
    await Promise.all([
      ...starts,
      laneIds.length && store.checkLater(laneIds, recheckMs),
      this.#line.length && host.wakeIn(RETRY_MS),
    ]);
  }

  /** Starts those in the line for whom there is room. Each promise resolves once its lane is claimed. */
  #startLine(host: Host): Promise<void>[] {
    const { capacity } = this.#parts;
    const line = this.#line.filter(({ lane }) => !this.#starting.has(laneKey(lane)));
    const isOnly = !host.conversationId && line.filter(({ lane }) => lane.attempts > 0).length === 1;
    const starts: Promise<void>[] = [];
    this.#line = line.filter((verdict) => {
      const { laneId, userId, attempts } = verdict.lane;
      const seat = attempts > 0 ? undefined : capacity.seat(laneId, userId);
      const seated = attempts > 0 ? capacity.seatSuspect(laneId, userId, attempts + 1, isOnly) : seat && { seat };
      if (seated) starts.push(this.#start(verdict, seated, host));
      return !seated;
    });
    return starts;
  }

  async #start({ lane, silentMs }: Verdict, { seat, delayMs, leastAttempt }: Seated, host: Host): Promise<void> {
    const { store, turns, log } = this.#parts;
    const owner = crypto.randomUUID();
    const takeOver = () => store.takeOver(lane, silentMs, owner, leastAttempt);
    this.#starting.add(laneKey(lane));
    try {
      if (delayMs) await sleep(delayMs);
      // A claim whose response is lost would cost the turn one of its attempts.
      const claim = host.signal.aborted ? undefined : await takeOver().catch(takeOver);
      if (claim?.isResumed)
        log.info("A turn is resumed", { reference: claim.turn.reference, attempt: claim.turn.attempts });
      host.waitUntil(turns().run(claim, { host, seat, isContested: lane.silentMs !== null }));
    } catch (error) {
      // The others in the line would fare no better now.
      leave(seat);
      log.warn("A turn could not be taken up", { error });
      await host.wakeIn(RETRY_MS);
    } finally {
      this.#starting.delete(laneKey(lane));
    }
  }
}
