import { type Closing, runAgent } from "../../agent/loop.ts";
import { MAX_STEP_CHARS } from "../../agent/step/model-call.ts";
import { ModelError } from "../../model/error.ts";
import { sourceList } from "../../agent/output/sources.ts";
import { allCalls, callsWithRequests, type Run, toolsThatRan, toolsUnreported } from "../../store/run.ts";
import { openRun } from "../../agent/stored-run.ts";
import type { Context } from "../../config/options.ts";
import { OutOfTime } from "../../contract/host.ts";
import type { StoredPrompt } from "../../prompt/stored.ts";
import { inert } from "../../prompt/tags.ts";
import { fail } from "../fail.ts";
import { agentOf, readyAgent } from "../../agent/ready.ts";
import { FreshPrompt } from "../../prompt/fresh.ts";
import { alsoRanNote, CUT_NOTES, MAY_STAY_SILENT, STOPPED, sentNote, waitingNote, withNotes } from "../../reply/notices.ts";
import { CHECKPOINT_ANSWER_WITHIN_MS, decide, doubts, sideEffects, withdrawRequests } from "../outcome.ts";
import { ResumedPrompt } from "../../prompt/resumed.ts";
import { runContextOf } from "./run-context.ts";
import { isSilence, SILENCE, withoutSilence } from "../../reply/silence.ts";
import { Stopped, type Turn } from "../claim.ts";
import { type RunView, viewOf } from "../../reply/view/view.ts";

const LONG_LINE_CHARS = 300;

/** A model goes on more surely from the end of a line, or failing that of a word, than from the middle of one. */
function wholeLines(text: string): string {
  const lineEnd = text.lastIndexOf("\n") + 1;
  return text.slice(0, text.length - lineEnd < LONG_LINE_CHARS ? lineEnd : text.lastIndexOf(" ") + 1) || text;
}

function conclude(turn: Turn, run: Run, view: RunView, { text, cutBy, content }: Closing, unread: string[]): void {
  const isSilent = run.maySkip && isSilence(text);
  const unreported = isSilent ? toolsThatRan(run) : toolsUnreported(run);
  const sources = !isSilent && sourceList(text, run.sources);
  const closing = withNotes(isSilent ? "" : run.maySkip ? withoutSilence(text) : text, [
    ...(sources ? [sources] : []),
    ...new Set(run.lostFiles),
    ...(cutBy ? [CUT_NOTES[cutBy]] : []),
    ...(unreported.length ? [alsoRanNote(unreported)] : []),
    ...doubts(run),
    ...(isSilent ? [] : unread),
  ]);
  withdrawRequests(turn, run, view);
  view.end(closing);
  // A model that wrote its answer beside its last tool call may have nothing to add.
  const words = closing.trim() || (isSilent ? undefined : run.steps.at(-1)?.text.trim());
  const answer = words || (run.files?.length ? sentNote(run.files.map(({ name }) => name)) : undefined);
  decide(turn, { status: answer ? "answered" : "skipped", answer, hideQuestion: false }, content);
}

/** Ends the turn, so that no lock and no process is held while a person makes up their mind. */
async function pause(turn: Turn, run: Run, view: RunView, prompt: StoredPrompt, context: Context, unread: string[]) {
  const isFirstPause = !run.paused;
  run.paused = {
    ...prompt,
    requestContext: [...context.requestContext],
    shownSteps: run.paused?.shownSteps ?? 0,
  };
  if (typeof turn.channel.toolDisplay === "string") {
    for (const call of allCalls(run.steps)) if (call.delegate && !call.output) view.onCall(call, { kind: "request" });
  }
  view.end(unread.join("\n"));
  const open = callsWithRequests(run).filter(({ request }) => request.status === "open");
  const answer = isFirstPause
    ? waitingNote(open.map((call) => [call.request.kind, call.toolName, call.request.input ?? call.input]))
    : undefined;
  decide(turn, { status: "waiting", answer, hideQuestion: false });
  // After the card, because a new message clears the status.
  await turn.delivery.settled();
  // Nobody can judge a request of which a part was not shown.
  if (turn.delivery.wasRefused) {
    withdrawRequests(turn, run, view);
    return view.end("");
  }
  // A sign that has no words and cannot be cleared would only suggest that the bot is still writing.
  if (!turn.channel.adapter.lifecycle?.typing?.stop) return;
  const approval = open.find(({ request }) => request.kind === "approval");
  if (approval)
    view.signal({
      type: "tool-call-approval",
      payload: { toolName: approval.toolName, toolCallId: approval.toolCallId },
    });
  turn.delivery.keepsStatus = Boolean(approval);
}

function stop(turn: Turn, run: Run, view: RunView): void {
  withdrawRequests(turn, run, view);
  const text = withNotes(view.written, [STOPPED, ...sideEffects(run)]);
  view.end(text);
  decide(turn, { status: "stopped", answer: text.trim(), hideQuestion: false });
}

function notesFor({ question }: Turn, run: Run): string[] {
  const { ids } = question.given ?? {};
  return [
    ...(run.maySkip ? [MAY_STAY_SILENT(SILENCE)] : []),
    ...(ids ? [`This message came with these ids: ${inert(JSON.stringify(ids))}`] : []),
  ];
}

/** Works until the answer ends or waits. */
async function work(turn: Turn, run: Run, view: RunView, context: Context): Promise<void> {
  const { bot, journal } = turn;
  const source = run.paused ? new ResumedPrompt(turn, run.paused) : new FreshPrompt(turn);
  const fresh = source instanceof FreshPrompt ? source : undefined;
  const extra = { notes: notesFor(turn, run), picked: bot.models.get(run.model ?? "") };
  const readied = await readyAgent(turn, agentOf(turn, run.agent), context, source, extra);
  const frame = Object.assign(readied, {
    ...{ id: run.id, steps: run.steps, begun: run.begun, mayGoOn: turn.mayGoOn },
    ...{ onText: view.onText, onReasoning: view.onReasoning, onRestart: view.rewind },
    onToolStep() {
      run.begun = undefined;
      const step = run.steps.at(-1);
      if (step && run.maySkip) step.text = withoutSilence(step.text);
      journal.commitWithin(CHECKPOINT_ANSWER_WITHIN_MS, true);
      view.rewind();
    },
    smallerPrompt: (error: ModelError) => (source.shed(error) ? readied.rebuild() : undefined),
  });
  const closing = await runAgent(frame, runContextOf(turn, run, context, view));
  turn.answeredBy = frame;
  fresh?.record(true);
  const unread = fresh?.unread ?? [];
  if (closing) return conclude(turn, run, view, closing, unread);
  await pause(turn, run, view, run.paused ?? (fresh as FreshPrompt).store(frame.prompt), context, unread);
}

/** Lets the agent work on the turn's run. Whatever the model does, the turn has its outcome afterwards. */
export async function answer(turn: Turn, run: Run, context: Context): Promise<void> {
  const { journal, signal, workSignal } = turn;
  journal.state.run = run;
  const view = viewOf(turn, run);
  try {
    openRun(run);
    if (turn.question.isWithdrawal) turn.stop();
    workSignal.throwIfAborted();
    view.begin();
    await work(turn, run, view, context);
  } catch (error) {
    if (!signal.aborted && workSignal.reason instanceof Stopped) return stop(turn, run, view);
    const kept =
      signal.reason instanceof OutOfTime && view.written.length < MAX_STEP_CHARS ? wholeLines(view.written) : "";
    if (kept.length > (run.begun?.length ?? 0)) {
      run.begun = kept;
      journal.commitWithin(0, true);
    }
    await fail(turn, error instanceof ModelError ? "model" : "fault", error);
  }
}
