import type { Redis } from "@upstash/redis";
import { batched } from "../../support/batched.ts";
import { within } from "../../support/time.ts";
import { ACTIVE_MS, COORDINATOR_TIMEOUT_MS, COUNT_MS, type Coordinator, LOCK_MS, RENEW_MS } from "../coordinator.ts";
import type { Fenced } from "../records.ts";

const MAX_AT_ONCE = 200;
/** Until its first renewal. */
const FIRST_COUNT_MS = 1.5 * RENEW_MS;
const LIVE_KEPT_MS = 3_600_000;

// Upstash bills each command inside a script, so what is done for each turn is kept to few.
// KEYS: the activity flag, then for each lane its lock, its workspace's live replies and its marks.
// ARGV: the time and the marks' lifetime, then for each lane its fence and its number of marks.
const TAKE = `
local now, key, results, counts = tonumber(ARGV[1]), 2, {}, {}
for arg = 3, #ARGV, 2 do
  local lock, live, marks = KEYS[key], KEYS[key + 1], tonumber(ARGV[arg + 1])
  local holds = tonumber(redis.call('GET', lock) or '0') <= tonumber(ARGV[arg])
  if holds then
    redis.call('SET', lock, ARGV[arg], 'PX', ${LOCK_MS})
    for mark = key + 2, key + 1 + marks do redis.call('SET', KEYS[mark], '1', 'PX', ARGV[2]) end
    redis.call('ZADD', live, now + ${FIRST_COUNT_MS}, lock)
  end
  results[#results + 1] = holds and live
  key = key + 2 + marks
end
redis.call('SET', KEYS[1], '1', 'PX', ${ACTIVE_MS})
for i, live in ipairs(results) do
  if live and not counts[live] then
    redis.call('ZREMRANGEBYSCORE', live, 0, now)
    redis.call('PEXPIRE', live, ${LIVE_KEPT_MS})
    counts[live] = redis.call('ZCARD', live)
  end
  results[i] = live and counts[live] or 0
end
return results`;

// Extending a successor's lock once does no harm.
const RENEW = `
local holders = {}
for i, key in ipairs(KEYS) do holders[i] = redis.call('GETEX', key, 'PX', ${LOCK_MS}) or '0' end
return holders`;

const TIME_LEFT = `
local left = {}
for i, key in ipairs(KEYS) do left[i] = math.max(0, redis.call('PTTL', key)) end
return left`;

const RESIGN = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end return 1`;

export function createRedisCoordinator(redis: Redis, prefix: string, dedupeTtlMs: number): Coordinator {
  const quick = <T>(call: PromiseLike<T>) => within(COORDINATOR_TIMEOUT_MS, "Redis", call);
  const lockKey = (lane: Fenced) => `${prefix}:lock:${lane.laneId}`;
  const markKey = (messageKey: string) => `${prefix}:stored:${messageKey}`;
  const activeKey = `${prefix}:active`;
  const liveKey = (workspace: string) => `${prefix}:live:${workspace}`;
  let flaggedAt = 0;

  const take = batched(MAX_AT_ONCE, async (takes: Parameters<Coordinator["take"]>[]) => {
    const keys = takes.flatMap(([lane, workspace, marked]) => [
      lockKey(lane),
      liveKey(workspace),
      ...marked.map(markKey),
    ]);
    const args = takes.flatMap(([{ fence }, , marked]) => [fence, marked.length]);
    flaggedAt = performance.now();
    const counts = await quick(
      redis.eval<unknown[], number[]>(TAKE, [activeKey, ...keys], [Date.now(), dedupeTtlMs, ...args]),
    );
    return counts.map((count) => ({ held: Number(count) > 0, liveReplies: Number(count) }));
  });

  const renew = batched(MAX_AT_ONCE, async (lanes: Fenced[]) => {
    const keys = lanes.map(lockKey);
    const holders = await quick(
      keys.length > 1
        ? redis.eval<[], unknown[]>(RENEW, keys, [])
        : Promise.all(keys.map((key) => redis.getex(key, { px: LOCK_MS }))),
    );
    return lanes.map(({ fence }, index) => Number(holders[index] ?? 0) === fence);
  });

  return {
    take: (...args) => take(args),
    renew,
    async countLive(lane, workspace) {
      const isFlagDue = performance.now() > flaggedAt + ACTIVE_MS / 2;
      if (isFlagDue) flaggedAt = performance.now();
      const [now, key] = [Date.now(), liveKey(workspace)];
      const [, count] = await quick(
        Promise.all([
          redis.zadd(key, { xx: true }, { score: now + COUNT_MS + RENEW_MS / 2, member: lockKey(lane) }),
          redis.zcount(key, now, "+inf"),
          isFlagDue && redis.set(activeKey, "1", { px: ACTIVE_MS }),
        ]),
      );
      return Math.max(1, Number(count));
    },
    nudge: (lane) => quick(redis.del(lockKey(lane))).then(() => {}),
    lockedForMs: (lanes) => quick(redis.eval<[], number[]>(TIME_LEFT, lanes.map(lockKey), [])),
    isStored: async (messageKey) => (await quick(redis.exists(markKey(messageKey)))) === 1,
    isFirstToTell: async (messageKey) =>
      (await quick(redis.set(`${prefix}:told:${messageKey}`, "1", { nx: true, px: dedupeTtlMs }))) !== null,
    async wasActive() {
      // One command that a full Redis refuses. A holder sets the flag to 1, and 0 means that it has expired or was lost.
      const flag = Number(await quick(redis.incrby(activeKey, 0)));
      if (flag === 0) await quick(redis.decr(activeKey));
      return flag >= 0;
    },
    async lead(name, owner, ttlMs, wasLeading) {
      // Plain commands, as a script would be billed as three, all day long.
      const holder = wasLeading ? await quick(redis.getex<string>(`${prefix}:${name}`, { px: ttlMs })) : null;
      if (holder) return holder === owner;
      return (await quick(redis.set(`${prefix}:${name}`, owner, { nx: true, px: ttlMs }))) !== null;
    },
    resign: (name, owner) => quick(redis.eval(RESIGN, [`${prefix}:${name}`], [owner])).then(() => {}),
    read: async (name) => (await quick(redis.get<string>(`${prefix}:${name}`))) ?? undefined,
    write: (name, value, ttlMs) => quick(redis.set(`${prefix}:${name}`, value, { px: ttlMs })).then(() => {}),
  };
}
