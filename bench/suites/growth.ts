import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Script } from "../../testing/index.ts";
import { answerOf, confirm, type Errand, errand, toolErrand, until } from "../errands.ts";
import { type Figures, medians, printTable } from "../measure.ts";
import { chatRoom, platformRoom, type Room } from "../rooms.ts";
import { type Session, withSession } from "../session.ts";

/** Some thirty times a model's speed. Without any pace, what is done each second would never be done. */
const PACE = { chunkChars: 100, chunkMs: 10 };
/** A live turn renews its lock and stores checkpoints as time passes, so few and many are kept alive equally long. */
const LIVE_MS = 5000;
const COSTS = ["CPU ms", "kB to stores", "heap kB", "kB to model"];
/** V8 would drop the code that has not run since the start, some 5 MB, in the middle of whichever case makes most garbage. */
const KEEP_CODE = ["--no-flush-bytecode"];
const STEADY_WITHIN_KB = 4;

/** The last case's data outlives its turns by a moment, so this waits until two collections in a row agree. */
async function steadyHeapKb(stage: Session["stage"]): Promise<number> {
  let heapKb = Number.POSITIVE_INFINITY;
  await until("a steady heap", async () => {
    const before = heapKb;
    heapKb = (await stage.usage("collect")).heapMb * 1024;
    return Math.abs(heapKb - before) < STEADY_WITHIN_KB;
  });
  return heapKb;
}

/** What the work costs. The model stops before its last words, so that what the turns then hold can be weighed. */
async function cost({ stage, time }: Session, work: [Room, Errand][], holdMs = 0): Promise<Figures> {
  const gate = Promise.withResolvers<void>();
  let waiting = 0;
  for (const [, { steps }] of work) {
    const { text = "", chunkChars = 1 } = steps.at(-1) as Script;
    const pauseAfterChunks = {
      count: Math.floor((text.length - 3) / chunkChars),
      get until() {
        waiting++;
        return gate.promise;
      },
    };
    Object.assign(steps.at(-1) as Script, { pauseAfterChunks });
  }
  const sends = await Promise.all(work.map(([room, { question }]) => room.write(question)));
  const idleKb = await steadyHeapKb(stage);
  let weighingMs = 0;
  const figures = await time(async (startedAt) => {
    const weigh = async () => {
      await until("the model's last words", () => waiting === work.length, 20);
      await sleep(Math.max(50, startedAt + holdMs - performance.now()));
      const before = await stage.usage();
      const full = await stage.usage("collect");
      weighingMs = full.cpuMs - before.cpuMs;
      gate.resolve();
      return { "heap kB": full.heapMb * 1024 - idleKb };
    };
    // Spread out, as a burst that outruns the processor would be refused and sent again.
    const sent = sends.map((send, index) => sleep((0.6 * holdMs * index) / sends.length).then(send));
    const [held] = await Promise.all([weigh(), stage.answered(work.length), ...sent]);
    return held;
  });
  for (const [room, task] of work) await confirm(room, task);
  assert(
    Number(figures["heap kB"]) > 0,
    `Live turns cannot hold ${figures["heap kB"]} kB of heap: the baseline is wrong.`,
  );
  const promptBytes = work.reduce((sum, [, { asked }]) => sum + asked.bytes, 0);
  return { ...figures, "CPU ms": Number(figures["CPU ms"]) - weighingMs, "kB to model": promptBytes / 1000 };
}

async function grow(title: string, rounds: number, cases: Record<string, (scale: number) => Promise<Figures>>) {
  const rows: Record<string, Figures> = {};
  for (const [name, run] of Object.entries(cases)) {
    const sizes = { small: () => run(1), large: () => run(10) };
    const { small = {}, large = {} } = await medians(rounds, sizes, { small: sizes.small });
    const columns = COSTS.flatMap((key) => [
      [key, small[key]],
      [`${key}, 10x`, large[key]],
      [`${key}, ratio`, Number(large[key]) / Number(small[key])],
    ]);
    rows[name] = Object.fromEntries(columns);
  }
  printTable(title, rows, (column) => column.split(", ")[1] ?? column);
}

async function growEach(session: Session): Promise<void> {
  const { stage, web, inRoom } = session;
  const on = (name: Parameters<typeof inRoom>[0], task: (scale: number) => Errand) => (scale: number) =>
    inRoom(name, (room) => cost(session, [[room, task(scale)]]));
  const everywhere = (task: (scale: number) => Errand) => ({
    Slack: on("Slack", task),
    Discord: on("Discord", task),
    "Web, with a tab": on("Web", task),
    useChat: (scale: number) => cost(session, [[chatRoom(web, "stream"), task(scale)]]),
  });
  await grow(
    "An answer of 10,000 characters",
    1,
    everywhere((scale) => errand([answerOf(10_000 * scale, PACE)])),
  );
  await grow("20 calls in one step", 3, {
    ...everywhere((scale) => toolErrand("look_up", { calls: 20 * scale })),
    // These end at different moments, so fewer of them share a checkpoint.
    "Slack, by MCP": on("Slack", (scale) => toolErrand("mcp_look_up_order", { calls: 20 * scale })),
  });
  await grow(
    "20 calls, one a step",
    1,
    everywhere((scale) => toolErrand("look_up", { calls: 20 * scale, isSerial: true })),
  );

  const live = (room: () => Room) => (scale: number) =>
    cost(
      session,
      Array.from({ length: 100 * scale }, () => [room(), errand()]),
      LIVE_MS,
    );
  await grow("100 live turns", 1, {
    Slack: live(() => platformRoom(stage.origin, stage.slack)),
    Discord: live(() => platformRoom(stage.origin, stage.discord)),
    useChat: live(() => chatRoom(web, "stream")),
  });
}

/** With room for all the live turns of one person. */
export const growth = withSession(growEach, KEEP_CODE, { MAX_TURNS: "5000" });
