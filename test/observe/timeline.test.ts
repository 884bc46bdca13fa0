import * as fc from "fast-check";
import { expect, test } from "vitest";
import { PlatformError } from "../../lib/contract/errors.ts";
import { MAX_EVENTS, Timeline } from "../../lib/turn/timeline.ts";

const claim = (fence = 1, attempts = 1) => ({
  fence,
  askedAt: performance.now(),
  turn: { attempts, startedAt: 1000, ageMs: 0 },
  conversation: {},
});

const stored = ({ saved }) => JSON.parse(JSON.stringify(saved));

test("like deliveries in a row fold, and failures keep their kind and code", () => {
  const timeline = new Timeline(claim(), undefined);
  const error = new PlatformError("Quoted words", { kind: "limited", retryAfterMs: 1 }, { code: 429 });
  for (const end of [{}, {}, {}, { error }, { error }, {}]) timeline.record("delivery", "update")(end);
  expect(timeline.saved.events.slice(1).map(({ count, error }) => [count, error])).toEqual([
    [3, undefined],
    [2, "limited, 429"],
    [undefined, undefined],
  ]);
});

test("the cost is known only if every model that used tokens has a price", () => {
  const costOf = (...ends) => {
    const timeline = new Timeline(claim(), undefined);
    for (const end of ends) timeline.record("model", "a/b")(end);
    return timeline.saved.costUsd;
  };
  const priced = { inputTokens: 5, costUsd: 0.25 };
  expect(costOf(priced, { error: new Error("Down") }, priced)).toBe(0.5);
  expect(costOf(priced, { inputTokens: 5 }, priced)).toBeNull();
});

test("cached tokens add up, also onto a checkpoint that has no count of them", () => {
  const earlier = { events: [], attempts: 1, fence: 1, inputTokens: 7, outputTokens: 1 };
  const timeline = new Timeline(claim(2, 2), earlier);
  for (const cachedTokens of [3, undefined, Number.NaN, 4])
    timeline.record("model", "a/b")({ inputTokens: 5, cachedTokens });
  expect(timeline.saved).toMatchObject({ inputTokens: 27, cachedTokens: 7 });
});

test("whatever a provider reports, the counts fit their columns", () => {
  const timeline = new Timeline(claim(), undefined);
  for (const tokens of [1.5, -3, Number.NaN, 1e300, 2 ** 31]) timeline.record("model", "a/b")({ inputTokens: tokens });
  expect(timeline.saved.inputTokens).toBe(1e9);
});

test("events are bounded, and account for every step and token", async () => {
  const step = fc.tuple(fc.constantFrom("model", "tool", "delivery"), fc.constantFrom("a", "b"));
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 700, size: "max" }), (steps) => {
      const timeline = new Timeline(claim(), undefined);
      for (const [kind, name] of steps) timeline.record(kind, name)({ inputTokens: 2 });
      const { events, inputTokens } = timeline.saved;
      expect(events.length).toBeLessThanOrEqual(MAX_EVENTS);
      expect(events.reduce((sum, { count = 1, omitted = 0 }) => sum + count + omitted, 0)).toBe(steps.length + 1);
      expect(inputTokens).toBe(2 * steps.filter(([kind]) => kind === "model").length);
    }),
    { seed: 7, numRuns: 40 },
  );
});

test("every attempt shows, however each of them ended", async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom("died", "checkpointed", "progressed", "released")), (endings) => {
      let [saved, fence, attempts] = [undefined, 5, 1];
      for (const ending of endings) {
        const timeline = new Timeline(claim(fence, attempts), structuredClone(saved));
        if (ending === "released") timeline.release(new TypeError());
        if (ending !== "died") saved = stored(timeline);
        if (ending === "progressed") attempts = 1;
        fence += ending === "released" ? 2 : 1;
        if (ending !== "released") attempts++;
      }
      const last = new Timeline(claim(fence, attempts), saved);
      last.end("answered");
      expect(last.saved.events.map(({ error }) => error?.slice(0, 7))).toEqual([
        ...endings.map((ending) => (ending === "released" ? "TypeErr" : "Cut off")),
        undefined,
      ]);
    }),
    { seed: 7 },
  );
});
