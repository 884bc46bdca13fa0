import { OWN_CODE_MS } from "../../config/settings.ts";
import { Stopped } from "../../contract/host.ts";
import { CUT_NOTES, STOPPED, sentNote, withNotes } from "../../reply/notices.ts";
import type { RunView } from "../../reply/view/view.ts";
import type { Run } from "../../store/run.ts";
import { unlessAborted, within } from "../../support/time.ts";
import type { Cut } from "../step/finish-reason.ts";
import { MAX_STEP_CHARS } from "../step/model-call.ts";
import { Collector } from "../step/response.ts";
import type { Archive } from "./artifacts.ts";
import { attachGenerated, recordCall } from "./artifacts.ts";
import { partOf } from "./foreign-stream.ts";
import { generatedFilesIn, withoutSandboxLinks } from "./generated-files.ts";
import { ProviderCalls } from "./provider-calls.ts";
import { sourceList, withSourcesOf } from "./sources.ts";

/** Gives the stream's chunks, with bytes as text, until the turn's work is stopped or the stream stays silent. */
async function* chunksOf(stream: AsyncIterable<unknown>, signal: AbortSignal): AsyncGenerator<unknown> {
  const iterator = stream[Symbol.asyncIterator]();
  const decoder = new TextDecoder();
  try {
    for (;;) {
      const { done, value } = await unlessAborted(
        within(OWN_CODE_MS, "The posted stream's next chunk", iterator.next()),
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
async function show(
  archive: Archive,
  run: Run,
  view: RunView,
  stream: AsyncIterable<unknown>,
): Promise<Cut | undefined> {
  const calls = new ProviderCalls({
    run,
    onCall: (...args) => view.onCall(...args),
    recordCall: (detail) => recordCall(archive, detail),
  });
  const collector = new Collector();
  let stepStart = { chars: 0, parts: 0 };
  let cutBy: Cut | undefined;
  for await (const chunk of chunksOf(stream, archive.signal)) {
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
  for (const file of generatedFilesIn(collector.content)) await attachGenerated(archive, run, file);
  return cutBy;
}

/** Shows another framework's answer as it comes. Returns its text, for the history. */
export async function postStream(archive: Archive, run: Run, view: RunView, stream: AsyncIterable<unknown>) {
  let closing: string;
  view.rewind();
  view.begin();
  try {
    const cutBy = await show(archive, run, view, stream);
    const text = withoutSandboxLinks(view.written);
    // The AI SDK's `textStream` ends without a word when its model fails.
    if (!text.trim() && !run.files?.length && !cutBy) throw new Error("The posted stream had no text.");
    const notes = [sourceList(text, run.sources), ...(run.lostFiles ?? []), cutBy && CUT_NOTES[cutBy]];
    closing = withNotes(
      text,
      notes.filter((note) => note !== undefined),
    );
  } catch (error) {
    if (!(archive.signal.reason instanceof Stopped)) throw error;
    closing = withNotes(view.written, [STOPPED]);
  }
  view.end(closing);
  return closing.trim() || sentNote((run.files ?? []).map(({ name }) => name));
}
