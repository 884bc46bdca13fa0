import type { Redis } from "@upstash/redis";
import { batched } from "../../support/batched.ts";
import { within } from "../../support/time.ts";
import { ACTIVE_MS, COORDINATOR_TIMEOUT_MS, type Coordinator, LOCK_MS } from "../coordinator.ts";
import type { Fenced } from "../records.ts";

const MAX_HOLDS_AT_ONCE = 200;

// KEYS: the activity flag, then for each lane its lock, its workspace's live replies and its marks.
// ARGV: the time and the marks' lifetime, then for each lane its fence, "take" or "renew", and its number of marks.
const HOLD = `
local now, key, results, counts = tonumber(ARGV[1]), 2, {}, {}
for arg = 3, #ARGV, 3 do
  local lock, live, fence, marks = KEYS[key], KEYS[key + 1], tonumber(ARGV[arg]), tonumber(ARGV[arg + 2])
  local holder = tonumber(redis.call('GET', lock) or '0')
  local holds = holder == fence or (holder < fence and ARGV[arg + 1] == 'take')
  if holds then
    redis.call('SET', lock, ARGV[arg], 'PX', ${LOCK_MS})
    for mark = key + 2, key + 1 + marks do redis.call('SET', KEYS[mark], '1', 'PX', ARGV[2]) end
    redis.call('ZADD', live, ARGV[1], lock)
  end
  results[#results + 1] = holds and live
  key = key + 2 + marks
end
for i, live in ipairs(results) do
  if live and not counts[live] then
    redis.call('SET', KEYS[1], '1', 'PX', ${ACTIVE_MS})
    redis.call('ZREMRANGEBYSCORE', live, 0, now - ${LOCK_MS / 2})
    redis.call('PEXPIRE', live, ${LOCK_MS})
    counts[live] = redis.call('ZCARD', live)
  end
  results[i] = live and counts[live] or 0
end
return results`;

type Hold = [mode: "take" | "renew", lane: Fenced, workspace: string, messageKeys?: string[]];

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

  const hold = batched(MAX_HOLDS_AT_ONCE, async (holds: Hold[]) => {
    const keys = holds.flatMap(([, lane, workspace, messageKeys = []]) => [
      lockKey(lane),
      `${prefix}:live:${workspace}`,
      ...messageKeys.map(markKey),
    ]);
    const args = holds.flatMap(([mode, { fence }, , messageKeys = []]) => [fence, mode, messageKeys.length]);
    const counts = await quick(
      redis.eval<unknown[], number[]>(HOLD, [activeKey, ...keys], [Date.now(), dedupeTtlMs, ...args]),
    );
    return counts.map((count) => ({ held: Number(count) > 0, liveReplies: Number(count) }));
  });

  return {
    take: (...args) => hold(["take", ...args]),
    renew: (...args) => hold(["renew", ...args]),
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
