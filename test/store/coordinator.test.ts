import { setTimeout as sleep } from "node:timers/promises";
import { createMemoryState } from "@chat-adapter/state-memory";
import { describe, expect, test, vi } from "vitest";
import { createRedisCoordinator } from "../../lib/store/redis/coordinator.ts";
import { createStateCoordinator } from "../../lib/store/state-coordinator.ts";
import { Lease } from "../../lib/turn/lease.ts";
import { sharedStores } from "../support/stores.ts";

const overRedis = async (ttlMs = 60_000) =>
  createRedisCoordinator((await sharedStores()).redis, crypto.randomUUID(), ttlMs);
const overState = async (ttlMs = 60_000) => createStateCoordinator(createMemoryState(), "bot", ttlMs);
const lane = (fence, laneId = "lane") => ({ laneId, fence });

describe.each([
  ["Redis", overRedis],
  ["a Chat SDK state adapter", overState],
])("%s", (_, open) => {
  test("a lock is taken with its marks, and counts as a live reply", async () => {
    const coordinator = await open();
    await coordinator.wasActive();
    expect([await coordinator.isStored("m1"), await coordinator.wasActive()]).toEqual([false, false]);
    expect(await coordinator.take(lane(1), "team", ["m1"])).toEqual({ held: true, liveReplies: 1 });
    await coordinator.take(lane(1, "second"), "team", []);
    await coordinator.take(lane(1, "elsewhere"), "other team", []);
    expect([await coordinator.renew(lane(1)), await coordinator.countLive(lane(1), "team")]).toEqual([true, 2]);
    expect([await coordinator.isStored("m1"), await coordinator.wasActive()]).toEqual([true, true]);
    expect((await coordinator.lockedForMs([lane(1), lane(1, "free")])).map(Boolean)).toEqual([true, false]);
  });

  test("calls at the same time each get their own answer and their own marks", async () => {
    const { take, renew, isStored } = await open();
    const beats = await Promise.all([
      take(lane(1, "a"), "team", []),
      take(lane(1, "b"), "team", ["m1", "m2"]),
      take(lane(1, "c"), "other team", ["m3"]),
    ]);
    expect(beats.map(({ held }) => held)).toEqual([true, true, true]);
    expect(beats[2].liveReplies).toBe(1);
    expect(await Promise.all(["a", "missing", "c"].map((id) => renew(lane(1, id))))).toEqual([true, false, true]);
    expect(await Promise.all(["m1", "m2", "m3", "m4"].map(isStored))).toEqual([true, true, true, false]);
  });

  test("a renewal never brings a missing lock back", async () => {
    expect(await (await open()).renew(lane(1))).toBe(false);
  });

  test("marks last for dedupeTtlMs", async () => {
    const coordinator = await open(20);
    await coordinator.take(lane(1), "team", ["m1"]);
    await expect.poll(() => coordinator.isStored("m1")).toBe(false);
  });

  test("one owner leads at a time", async () => {
    const { lead, resign } = await open();
    expect([await lead("x", "a", 9000, false), await lead("x", "b", 9000, false)]).toEqual([true, false]);
    await resign("x", "b");
    expect(await lead("x", "a", 9000, true)).toBe(true);
    await resign("x", "a");
    expect([await lead("x", "b", 9000, false), await lead("x", "a", 9000, true)]).toEqual([true, false]);
  });

  test("values stay text", async () => {
    const { read, write } = await open();
    await write("ts", "1712345678.123450", 9000);
    await write("json", '{"a":1}', 9000);
    expect([await read("ts"), await read("json"), await read("none")]).toEqual([
      "1712345678.123450",
      '{"a":1}',
      undefined,
    ]);
  });
});

test("an answer of 20 s costs at most 25 commands, counting those inside scripts", async () => {
  const { redis } = await sharedStores();
  let commands = 0;
  const COUNTING = `local calls, real = 0, redis.call
    local redis = { call = function(...) calls = calls + 1 return real(...) end }
    local result = (function() SCRIPT end)()
    return { calls, result }`;
  async function count(name, ...args) {
    commands++;
    if (name !== "eval") return redis[name](...args);
    const [inside, result] = await redis.eval(COUNTING.replace("SCRIPT", args[0]), ...args.slice(1));
    commands += inside;
    return result;
  }
  const counting = new Proxy({}, { get: (_, name) => count.bind(null, name) });
  const stores = {
    coordinator: createRedisCoordinator(counting, crypto.randomUUID(), 60_000),
    store: { save: async () => true },
  };
  const claim = { ...lane(1), messages: [{ key: "m1" }], askedAt: performance.now() };
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const lease = new Lease(stores, claim, { workspace: "team", log: console, onBeat() {} });
  for (let beats = 0; beats <= 10; beats++) {
    await sleep(40);
    if (beats < 10) vi.advanceTimersByTime(2000);
  }
  lease.stop();
  vi.useRealTimers();
  expect(commands).toBeGreaterThan(10);
  expect(commands).toBeLessThanOrEqual(25);
});

test("in Redis a higher fence replaces a lower one, never the reverse", async () => {
  const { take, renew } = await overRedis();
  await take(lane(1), "team", []);
  const held = [await take(lane(2), "team", []), await take(lane(1), "team", [])];
  expect([...held.map((beat) => beat.held), await renew(lane(1))]).toEqual([true, false, false]);
});
