import type { Cut } from "../step/finish-reason.ts";
import { partOf } from "./foreign-stream.ts";
import { generatedFilesIn, withoutSandboxLinks } from "./generated-files.ts";
import { MAX_STEP_CHARS } from "../step/model-call.ts";
import { ProviderCalls } from "./provider-calls.ts";
import { Collector } from "../step/response.ts";
import { sourceList, withSourcesOf } from "./sources.ts";
import type { Run } from "../../store/run.ts";
import { unlessAborted, within } from "../../support/time.ts";
import { attachGenerated, recordCall } from "./artifacts.ts";
import { newRun } from "../../turn/new-run.ts";
import { CUT_NOTES, STOPPED, sentNote, withNotes } from "../../reply/notices.ts";
import { HANDLER_TIMEOUT_MS, Stopped, type Turn } from "../../turn/claim.ts";
import { type RunView, viewOf } from "../../reply/view/view.ts";

/** Gives the stream's chunks, with bytes as text, until the turn's work is stopped or the stream stays silent. */
async function* chunksOf(stream: AsyncIterable<unknown>, signal: AbortSignal): AsyncGenerator<unknown> {
  const iterator = stream[Symbol.asyncIterator]();
  const decoder = new TextDecoder();
  try {
    for (;;) {
      const { done, value } = await unlessAborted(
        within(HANDLER_TIMEOUT_MS, "The posted stream's next chunk", iterator.next()),
        signal,
      );
      if (done) return;
      yield value instanceof Uint8Array ? decoder.decode(value, { stream: true }) : value;
    }
  } finally {
    // It is not awaited, as a stream that hangs would never answer.
    Promise.resolve(iterator.return?.()).catch(() => {});
  }
}

/** Shows the stream as it comes. Returns why it is not whole, if it is not. */
async function show(turn: Turn, run: Run, view: RunView, stream: AsyncIterable<unknown>): Promise<Cut | undefined> {
  const calls = new ProviderCalls({
    run,
    onCall: (...args) => view.onCall(...args),
    recordCall: (detail) => recordCall(turn, detail),
  });
  const collector = new Collector();
  let stepStart = { chars: 0, parts: 0 };
  let cutBy: Cut | undefined;
  for await (const chunk of chunksOf(stream, turn.workSignal)) {
    const part = partOf(chunk);
    if (!part) continue;
    if (part.type === "cut") cutBy = part.cutBy;
    else if (part.type === "step") {
      collector.endParagraph();
      stepStart = { chars: view.written.length, parts: collector.content.length };
    } else if (part.type === "reset-step") {
      collector.content.length = stepStart.parts;
      run.begun = view.written.slice(0, stepStart.chars);
      view.rewind();
    } else {
      const added = collector.add(part);
      if (added) view.onText(added);
      if (part.type === "reasoning-delta") view.onReasoning?.(part.text);
      calls.hear(part);
    }
    if (view.written.length > MAX_STEP_CHARS) return "length";
  }
  await calls.recorded();
  run.sources = withSourcesOf(collector.content);
  for (const file of generatedFilesIn(collector.content)) await attachGenerated(turn, run, file);
  return cutBy;
}

/** Streams another framework's answer as a post, and keeps its text for the history. */
export async function postStream(turn: Turn, key: string, stream: AsyncIterable<unknown>): Promise<void> {
  const { journal, delivery, claim, workSignal, signal } = turn;
  // A handler runs again after a crash, and this stream was shown whole before that.
  if (journal.state.streamed?.[key] !== undefined)
    return void stream[Symbol.asyncIterator]()
      .return?.()
      .catch(() => {});
  const run = {
    ...newRun(turn, claim.messages.map(({ text }) => text).join("\n")),
    id: `${claim.turn.reference}-${key}`,
  };
  const view = viewOf(turn, run, `${key}-`);
  let closing: string;
  view.rewind();
  view.begin();
  try {
    const cutBy = await show(turn, run, view, stream);
    const text = withoutSandboxLinks(view.written);
    // The AI SDK's `textStream` ends without a word when its model fails.
    if (!text.trim() && !run.files?.length && !cutBy) throw new Error("The posted stream had no text.");
    const notes = [sourceList(text, run.sources), ...(run.lostFiles ?? []), cutBy && CUT_NOTES[cutBy]];
    closing = withNotes(
      text,
      notes.filter((note) => note !== undefined),
    );
  } catch (error) {
    if (signal.aborted || !(workSignal.reason instanceof Stopped)) throw error;
    closing = withNotes(view.written, [STOPPED]);
  }
  view.end(closing);
  journal.state.streamed = {
    ...journal.state.streamed,
    [key]: closing.trim() || sentNote((run.files ?? []).map(({ name }) => name)),
  };
  journal.commitWithin(0, true);
  await delivery.settled();
}
