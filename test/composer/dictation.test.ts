import * as fc from "fast-check";
import { expect, test } from "vitest";
import { FRAME_MS, FRAME_SAMPLES } from "../../web/composer/dictation/audio.ts";
import { Transcriber } from "../../web/composer/dictation/transcriber.ts";

const sound = (ms, amplitude, word = undefined) =>
  Array.from({ length: ms / FRAME_MS }, () => Object.assign(new Int16Array(FRAME_SAMPLES).fill(amplitude), { word }));
const quiet = (ms) => sound(ms, 20);
const word = (name, ms = 300) => sound(ms, 4000, name);

/** Plays frames to a transcriber whose model reads the frames' labels, so a word that was cut in two comes twice. */
async function dictate(frames, { latencyMs = 200, failsAt = Number.POSITIVE_INFINITY } = {}) {
  const seen = { settled: [], provisional: "", writtenAtMs: [], sentMs: [], failures: [] };
  let now = 0;
  let pending = { dueAt: 0, answer: () => {} };
  const transcriber = new Transcriber({
    transcribe: (audio, signal) =>
      new Promise((resolve, reject) => {
        if (seen.sentMs.push(audio.length * FRAME_MS) >= failsAt) return reject(new Error("down"));
        const words = [...new Set(audio.flatMap((frame) => frame.word ?? []))];
        pending = { dueAt: now + latencyMs, answer: () => resolve(` ${words.join("\n")}`) };
        signal.addEventListener("abort", () => reject(signal.reason));
      }),
    write(words, isSettled) {
      seen.writtenAtMs.push(now);
      seen.provisional = isSettled ? "" : words;
      if (isSettled) seen.settled.push(words);
    },
    onFailure: (error) => seen.failures.push(error.message),
  });
  async function tick() {
    now += FRAME_MS;
    if (now >= pending.dueAt) pending.answer();
    await new Promise(setImmediate);
  }
  for (const frame of frames) {
    transcriber.hear(frame);
    await tick();
  }
  let isFinished = false;
  transcriber.finish().then(() => {
    isFinished = true;
  });
  while (!isFinished) await tick();
  return seen;
}

const talk = (count, gapMs) => Array.from({ length: count }, (_, n) => [...word(`w${n}`), ...quiet(gapMs)]).flat();

test("words come within two seconds of the first, and keep coming, while a person talks on", async () => {
  const { writtenAtMs } = await dictate([...quiet(1000), ...talk(80, 60)], { latencyMs: 800 });
  const waits = writtenAtMs.map((at, n) => at - (writtenAtMs[n - 1] ?? 1000));
  expect(waits.length).toBeGreaterThan(20);
  expect(Math.max(...waits)).toBeLessThan(2000);
});

test("no word is lost, cut or doubled, however a person pauses and however slow the model is", async () => {
  const ms = (least, most) => fc.integer({ min: least / FRAME_MS, max: most / FRAME_MS }).map((n) => n * FRAME_MS);
  const pause = fc.oneof({ arbitrary: ms(100, 140), weight: 30 }, { arbitrary: ms(160, 2000), weight: 1 });
  const speech = fc.array(fc.tuple(ms(140, 900), pause), { minLength: 1, maxLength: 60, size: "max" });
  const property = fc.asyncProperty(speech, ms(20, 4000), async (words, latencyMs) => {
    const frames = words.flatMap(([length, after], n) => [...word(`w${n}`, length), ...quiet(after)]);
    const { settled, provisional } = await dictate(frames, { latencyMs });
    expect(settled.join(" ")).toBe(words.map((_, n) => `w${n}`).join(" "));
    expect(provisional).toBe("");
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

test("three minutes without a pause send at most twelve seconds at a time, and eight times their length in all", async () => {
  const frames = talk(500, 60);
  const { sentMs } = await dictate(frames);
  expect(Math.max(...sentMs)).toBeLessThanOrEqual(12_000);
  expect(sentMs.reduce((sum, each) => sum + each)).toBeLessThan(8 * frames.length * FRAME_MS);
});

test("silence, a steady hum and a click are not sent", async () => {
  for (const frames of [quiet(20_000), sound(20_000, 500), [...quiet(1000), ...sound(60, 9000), ...quiet(3000)]]) {
    expect((await dictate(frames)).sentMs).toEqual([]);
  }
});

test("after a failure nothing more is sent, and the words so far stay", async () => {
  const { sentMs, failures, provisional } = await dictate([...quiet(400), ...talk(20, 60)], { failsAt: 2 });
  expect({ requests: sentMs.length, failures, provisional }).toEqual({
    requests: 2,
    failures: ["down"],
    provisional: "w0 w1",
  });
});
