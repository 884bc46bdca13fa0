import type { Host, Log } from "../contract/host.ts";
import { BLIND_TAKEOVER_MS, type Coordinator, LOCK_MS } from "../store/coordinator.ts";
import type { OpenLane } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Turns } from "./lane.ts";

const LANES_PER_SWEEP = 200;
/** Keeps a busy bot from sweeping once for each of its turns. */
const LEAST_WAIT_MS = 500;
const RETRY_MS = 2000;
/** Inside the longest delay that any host keeps. */
const LONGEST_WAIT_MS = 23 * 3_600_000;

export interface RecoveryParts {
  store: Pick<Store, "openLanes" | "takeOver" | "checkLater">;
  coordinator: Coordinator;
  turns: Turns;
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
  const isOwn = turns.isRunning;
  const lockedForMs = lanes.every(isOwn) ? [] : await coordinator.lockedForMs(lanes).catch(() => undefined);
  const silentMs = lockedForMs ? LOCK_MS : BLIND_TAKEOVER_MS;
  return lanes.map((lane, index) => {
    const waitMs = lane.silentMs === null ? 0 : Math.max(0, lockedForMs?.[index] ?? 0, silentMs - lane.silentMs);
    return { lane, silentMs, waitMs: isOwn(lane) ? LOCK_MS : waitMs };
  });
}

async function sweep(parts: RecoveryParts, host: Host, conversationId?: string): Promise<void> {
  const open = await parts.store.openLanes(LANES_PER_SWEEP, conversationId);
  if (!open.length) return;
  const verdicts = await judge(
    parts,
    open.filter((lane) => lane.dueInMs <= 0),
  );
  const held = verdicts.filter(({ waitMs }) => waitMs > 0);
  const abandoned = verdicts.filter(({ waitMs }) => waitMs === 0);
  const recheckMs = Math.min(LOCK_MS, ...held.map(({ waitMs }) => waitMs));
  const dueInMs = open[verdicts.length]?.dueInMs ?? (open.length === LANES_PER_SWEEP ? 0 : LOCK_MS);
  // Counted back from the due time, so that all sweeps ask for the same wake-ups on the way to a distant one.
  const nextDueMs = dueInMs % LONGEST_WAIT_MS;

  // Armed first, so that the work is resumed even if this process dies on it.
  await host.wakeIn(Math.max(LEAST_WAIT_MS, Math.min(nextDueMs, verdicts.length ? recheckMs : nextDueMs)));
  const takeovers = abandoned.map(async ({ lane, silentMs }) => {
    const owner = crypto.randomUUID();
    const takeOver = () => parts.store.takeOver(lane, silentMs, owner);
    // A claim whose response is lost would cost the turn one of its attempts.
    const claim = await takeOver().catch(takeOver);
    if (!claim) return;
    parts.log.info("A turn is resumed", { reference: claim.turn.reference, attempt: claim.turn.attempts });
    host.waitUntil(parts.turns.run(claim, host, lane.silentMs !== null));
  });
  const laneIds = held.map(({ lane }) => lane.laneId);
  await Promise.all([...takeovers, laneIds.length && parts.store.checkLater(laneIds, recheckMs)]);
}

/**
 * Resumes turns whose owner is gone or whose time has come, and arms the next wake-up while any is open.
 * A host that keeps an alarm for each conversation names it.
 */
export async function recover(parts: RecoveryParts, host: Host, conversationId?: string): Promise<void> {
  try {
    await sweep(parts, host, conversationId);
  } catch (error) {
    parts.log.warn("Open turns could not be checked", { error });
    await host.wakeIn(RETRY_MS);
  }
}
