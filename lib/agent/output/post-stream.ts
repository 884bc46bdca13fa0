import { OWN_CODE_MS } from "../../config/settings.ts";
import { Stopped } from "../../contract/host.ts";
import { CUT_NOTES, doubtNote, ranNote, STOPPED, sentNote, withNotes } from "../../reply/notices.ts";
import type { RunView } from "../../reply/view/view.ts";
import type { Call, Run } from "../../store/run.ts";
import { withoutSandboxLinks } from "../../support/sandbox-links.ts";
import { unlessAborted, within } from "../../support/time.ts";
import type { Cut } from "../step/finish-reason.ts";
import { MAX_STEP_CHARS } from "../step/model-call.ts";
import { Collector } from "../step/response.ts";
import { type Archive, attachGenerated, recordCall } from "./artifacts.ts";
import { partOf } from "./foreign-stream.ts";
import { generatedFilesIn } from "./generated-files.ts";
import { ProviderCalls } from "./provider-calls.ts";
import { sourceList, withSourcesOf } from "./sources.ts";

/** The body of a UI message response, which would show people the tools' results. */
const EVENTS_START = /^data: ?\{/;
const EVENTS_START_CHARS = 7;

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
  calls: ProviderCalls,
  stream: AsyncIterable<unknown>,
): Promise<Cut | undefined> {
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
      if (added && view.written.length < EVENTS_START_CHARS && EVENTS_START.test(view.written + added))
        throw new TypeError(
          "The posted stream holds server-sent events. Read them with the AI SDK's parseJsonEventStream.",
        );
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

/** Shows another framework's answer as it comes. `keep` hears its text, for the history. */
export async function postStream(
  archive: Archive,
  run: Run,
  view: RunView,
  stream: AsyncIterable<unknown>,
  keep: (text: string) => void,
): Promise<void> {
  const calls = new ProviderCalls({
    run,
    onCall: (...args) => view.onCall(...args),
    recordCall: (detail) => recordCall(archive, detail),
  });
  function end(closing: string): void {
    view.end(closing);
    keep(closing.trim() || sentNote((run.files ?? []).map(({ name }) => name)));
  }
  view.rewind();
  view.begin();
  try {
    const cutBy = await show(archive, run, view, calls, stream);
    const text = withoutSandboxLinks(view.written);
    // The AI SDK's `textStream` ends without a word when its model fails.
    if (!text.trim() && !run.files?.length && !cutBy) throw new Error("The posted stream had no text.");
    const notes = [sourceList(text, run.sources), ...(run.lostFiles ?? []), cutBy && CUT_NOTES[cutBy]];
    end(
      withNotes(
        text,
        notes.filter((note) => note !== undefined),
      ),
    );
  } catch (error) {
    const { aborted, reason } = archive.signal;
    if (aborted && !(reason instanceof Stopped)) throw error;
    // Whoever is asked to try again must know what has been done.
    const { ran = [], unsure = [] } = Object.groupBy(run.providerCalls ?? [], ({ output }) =>
      output ? "ran" : "unsure",
    );
    const names = (some: Call[]) => some.map(({ toolName }) => toolName);
    const warnings = [
      ...(ran.length ? [ranNote(names(ran))] : []),
      ...(unsure.length ? [doubtNote(names(unsure))] : []),
    ];
    calls.abandon();
    if (aborted) return end(withNotes(view.written, [STOPPED, ...warnings]));
    if (warnings.length) end(["The answer broke off.", ...warnings].join(" "));
    throw error;
  }
}
