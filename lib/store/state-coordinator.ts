import type { Lock, StateAdapter } from "chat";
import { LRUCache } from "lru-cache";
import { lazily, upTo } from "../support/cache.ts";
import { within } from "../support/time.ts";
import { ACTIVE_MS, COORDINATOR_TIMEOUT_MS, type Coordinator, LOCK_MS } from "./coordinator.ts";
import type { Fenced } from "./records.ts";

/** Marks and locks in a Chat SDK state adapter. It cannot count across instances, so pacing sees only this one. */
export function createStateCoordinator(state: StateAdapter, prefix: string, dedupeTtlMs: number): Coordinator {
  const held = new LRUCache<string, { lock: Lock; workspace: string }>({ ...upTo(100_000), ttl: LOCK_MS });
  const activeKey = `${prefix}:active`;
  // A state adapter cannot compare fences, so each fence has a lock of its own.
  const lockKey = ({ laneId, fence }: Fenced) => `${prefix}:lock:${laneId}:${fence}`;

  const connect = lazily(() => state.connect());
  const connected = <T>(call: () => Promise<T>) =>
    within(COORDINATOR_TIMEOUT_MS, "The state adapter", connect().then(call));

  const countIn = (workspace: string) => [...held.values()].filter((each) => each.workspace === workspace).length;

  async function beat(lane: Fenced, workspace: string, lock: Lock | null | undefined) {
    if (!lock) return { held: false, liveReplies: 0 };
    held.set(lockKey(lane), { lock, workspace });
    // Locks cannot be read without taking them, so a plain key mirrors each.
    await Promise.all([state.set(`${lockKey(lane)}:alive`, 1, LOCK_MS), state.set(activeKey, 1, ACTIVE_MS)]);
    return { held: true, liveReplies: countIn(workspace) };
  }

  return {
    take: (lane, workspace, messageKeys) =>
      connected(async () => {
        const marks = messageKeys.map((key) => state.set(`${prefix}:stored:${key}`, 1, dedupeTtlMs));
        const [lock] = await Promise.all([state.acquireLock(lockKey(lane), LOCK_MS), ...marks]);
        return beat(lane, workspace, lock);
      }),
    renew: (lane) =>
      connected(async () => {
        const { lock, workspace = "" } = held.get(lockKey(lane)) ?? {};
        const isAlive = lock && (await state.get(`${lockKey(lane)}:alive`)) && (await state.extendLock(lock, LOCK_MS));
        return (await beat(lane, workspace, isAlive ? lock : null)).held;
      }),
    countLive: async (_lane, workspace) => countIn(workspace),
    nudge: (lane) => connected(() => state.delete(`${lockKey(lane)}:alive`)),
    lockedForMs: (lanes) =>
      connected(() => Promise.all(lanes.map(async (lane) => ((await state.get(`${lockKey(lane)}:alive`)) ? 1000 : 0)))),
    isStored: (key) => connected(async () => Boolean(await state.get(`${prefix}:stored:${key}`))),
    isFirstToTell: (key) => connected(() => state.setIfNotExists(`${prefix}:told:${key}`, 1, dedupeTtlMs)),
    wasActive: () =>
      connected(async () => {
        // With no flag at all, it has expired or was lost. A store that is full refuses this write.
        const flag = await state.get(activeKey);
        if (flag === null) await state.set(activeKey, 0);
        return flag !== 0;
      }),
    lead: (name, owner, ttlMs) =>
      connected(async () => {
        const key = `${prefix}:${name}`;
        if ((await state.get(key)) !== owner) return state.setIfNotExists(key, owner, ttlMs);
        return state.set(key, owner, ttlMs).then(() => true);
      }),
    resign: (name, owner) =>
      connected(async () => {
        if ((await state.get(`${prefix}:${name}`)) === owner) await state.delete(`${prefix}:${name}`);
      }),
    read: (name) => connected(async () => (await state.get<string>(`${prefix}:${name}`)) ?? undefined),
    write: (name, value, ttlMs) => connected(() => state.set(`${prefix}:${name}`, value, ttlMs)),
  };
}
