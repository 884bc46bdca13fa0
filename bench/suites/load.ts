// More conversations than an instance has room for: its memory, and what a quiet workspace notices.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { checkTarget, type Figures, median, printTable } from "../measure.ts";
import { signed } from "../rooms.ts";
import type { Setting } from "../session.ts";
import { openStage, type Stage } from "../stage.ts";

const CONVERSATIONS = 2000;
const MAX_RSS_MB = 512;
/** V8 sizes its heap by the machine's memory, and on a large one lets garbage pile up. This is its choice for 512 MB. */
const SMALL_HEAP = ["--max-heap-size=259"];
/** Platforms keep only so many webhooks open. */
const WEBHOOKS_AT_ONCE = 50;
const PDF = Buffer.alloc(8_000_000, "%PDF-1.7\n");
/** About 1.3 s. */
const ANSWER = { text: "The answer. ".repeat(40).trim(), firstChunkMs: 300, chunkChars: 48, chunkMs: 100 };

/** The median time to a whole answer on Discord, asked again and again for as long as `goesOn`. */
async function quietMs({ origin, discord }: Stage, goesOn: (asked: number) => boolean): Promise<number> {
  const times: number[] = [];
  while (goesOn(times.length)) {
    const sent = discord.mention("A quiet question");
    const send = await signed(origin, sent);
    const startedAt = performance.now();
    await send();
    while (discord.botMessages(sent)[0]?.text !== ANSWER.text) await sleep(10);
    times.push(performance.now() - startedAt);
    // Its turn ends meanwhile.
    await sleep(500);
  }
  return median(times);
}

/** All are stored before the model answers any of them, so the whole backlog is there at once. */
async function flood(stage: Stage, count: number, filesInTen: number): Promise<Figures> {
  const { promise: until, resolve: open } = Promise.withResolvers<void>();
  let withFiles = 0;
  stage.model.script = ({ prompt, body }) => {
    if (prompt.includes("A quiet question")) return ANSWER;
    if (JSON.stringify(body).length > PDF.length) withFiles++;
    stage.forgetCalls();
    return { ...ANSWER, pauseAfterChunks: { count: 1, until } };
  };
  const usualMs = await quietMs(stage, (asked) => asked < 5);

  const startedAt = performance.now();
  const questions: ReturnType<Stage["slack"]["mention"]>[] = [];
  async function send(): Promise<void> {
    while (questions.length < count) {
      const files =
        questions.length % 10 < filesInTen ? [{ name: "a.pdf", mimeType: "application/pdf", data: PDF }] : [];
      const sent = stage.slack.mention("Hello", {
        user: `U${questions.length % 500}`,
        channel: `C${questions.length % 200}`,
        files,
      });
      questions.push(sent);
      await (await signed(stage.origin, sent))();
    }
  }
  const endedBefore = stage.ended.count;
  await Promise.all(Array.from({ length: WEBHOOKS_AT_ONCE }, send));
  const { heapMb } = await stage.usage("collect");
  open();
  const besideMs = await quietMs(stage, (asked) => stage.ended.count < endedBefore + count + asked);
  const seconds = (performance.now() - startedAt) / 1000;

  await sleep(2000);
  const whole = new Map<string | undefined, string[]>();
  for (const { fromBot, thread, text } of stage.slack.messages())
    if (fromBot) whole.set(thread, [...(whole.get(thread) ?? []), text]);
  for (const { id } of questions) assert.deepEqual(whole.get(id), [ANSWER.text]);
  assert.equal(withFiles, (count * filesInTen) / 10, "Each file reaches the model once");
  const { peakRssMb } = await stage.usage();
  return {
    seconds,
    "peak RSS MB": peakRssMb,
    "heap MB, all waiting": heapMb,
    "quiet ms, alone": usualMs,
    "quiet ms, beside": besideMs,
  };
}

export async function load({ stores, isLarge }: Setting): Promise<void> {
  const rows: Record<string, Figures> = {};
  const floods: [count: number, filesInTen: number][] = [
    [CONVERSATIONS, 1],
    [CONVERSATIONS, 0],
  ];
  if (isLarge) floods.push([10 * CONVERSATIONS, 0]);
  for (const [count, filesInTen] of floods) {
    const name = `${count.toLocaleString("en")} conversations${filesInTen ? ", a tenth with a PDF of 8 MB" : ""}`;
    const stage = await openStage(
      // The model is held back until the whole flood is stored.
      { ...stores.env, BENCH_PEAK_RSS: "1", MODEL_TIMEOUT_MS: "3600000" },
      process.env.BENCH_FREE_HEAP ? [] : SMALL_HEAP,
    );
    const row = await flood(stage, count, filesInTen).finally(stage.close);
    rows[name] = row;
    checkTarget(name, "the quiet workspace", Number(row["quiet ms, beside"]), 2 * Number(row["quiet ms, alone"]));
    if (Number(row["peak RSS MB"]) <= MAX_RSS_MB) continue;
    console.error(`Missed a target: "${name}" took over ${MAX_RSS_MB} MB.`);
    process.exitCode = 1;
  }
  printTable("A flood from one workspace", rows);
}
