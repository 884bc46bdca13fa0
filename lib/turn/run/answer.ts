import type { Frame } from "../../agent/context.ts";
import { Corrections } from "../../agent/corrections.ts";
import { type Closing, runAgent } from "../../agent/loop.ts";
import { sourceList } from "../../agent/output/sources.ts";
import { readyAgent } from "../../agent/ready.ts";
import { MAX_STEP_CHARS } from "../../agent/step/model-call.ts";
import { openRun } from "../../agent/stored-run.ts";
import { agentOf, hasFixedInstructions } from "../../config/agents.ts";
import type { Context } from "../../config/options.ts";
import { OutOfTime, Stopped } from "../../contract/host.ts";
import type { TextMessage } from "../../contract/message.ts";
import { ModelError } from "../../model/error.ts";
import { mustWait } from "../../policy/hold.ts";
import type { Meter } from "../../policy/meter.ts";
import { FreshPrompt } from "../../prompt/fresh.ts";
import { takeApart } from "../../prompt/recipe.ts";
import { ResumedPrompt } from "../../prompt/stored.ts";
import { inert } from "../../prompt/tags.ts";
import {
  alsoRanNote,
  CUT_NOTES,
  HANDED_OFF,
  NOTHING_TO_SAY,
  STOPPED,
  sentNote,
  waitingNote,
  withNotes,
} from "../../reply/notices.ts";
import { isUnseen, MAY_STAY_SILENT, mayBeSilence, saysNothing, withoutMarker } from "../../reply/silence.ts";
import type { RunView } from "../../reply/view/view.ts";
import { allCalls, filesOf, openRequestsOf, type Run, toolsThatRan, toolsUnreported } from "../../store/run.ts";
import { Busy, HOLD_MS } from "../../support/limiter.ts";
import { unlessAborted } from "../../support/time.ts";
import { mayGoOn, type Turn } from "../claim.ts";
import { type FailParts, failed } from "../fail.ts";
import { doubts, type Outcome, sideEffects } from "../outcome.ts";
import { type AgentParts, readyingOf, runContextOf } from "./agent-inputs.ts";
import type { Budget } from "./budget.ts";
import { CorrectionInbox, type CorrectionParts } from "./corrections.ts";
import { fetchEarlier } from "./earlier-messages.ts";
import { readFilesOf } from "./read-files.ts";

const LONG_LINE_CHARS = 300;

export type AnswerParts = AgentParts & FailParts & CorrectionParts;

/** A model goes on more surely from the end of a line, or failing that of a word, than from the middle of one. */
function wholeLines(text: string): string {
  const lineEnd = text.lastIndexOf("\n") + 1;
  return text.slice(0, text.length - lineEnd < LONG_LINE_CHARS ? lineEnd : text.lastIndexOf(" ") + 1) || text;
}

function answered(turn: Turn, run: Run, view: RunView, { text, cutBy, content }: Closing, unread: string[]): Outcome {
  // A model that wrote its answer beside its last tool call may have nothing to add.
  const beside = run.steps.at(-1)?.text.trim();
  const isSilent = saysNothing(run, text) || Boolean(run.maySkip && !text.trim() && !beside);
  const unreported = isSilent ? toolsThatRan(run) : toolsUnreported(run);
  const sources = !isSilent && sourceList(text, run.sources);
  const said = run.maySkip ? withoutMarker(text) : text;
  const closing = withNotes(isSilent ? (run.maySkip ? "" : NOTHING_TO_SAY) : said, [
    ...(sources ? [sources] : []),
    ...(isSilent && isUnseen(run) ? [] : new Set(run.lostFiles)),
    ...(cutBy && !(isSilent && text) ? [CUT_NOTES[cutBy]] : []),
    ...(unreported.length ? [alsoRanNote(unreported)] : []),
    ...doubts(run),
    ...(isSilent ? [] : unread),
  ]);
  const words = closing.trim() || (isSilent ? undefined : beside);
  const files = filesOf(run).map(({ name }) => name);
  const handedOff = turn.journal.state.changes?.isHandedOff ? HANDED_OFF : undefined;
  const answer = words || (files.length ? sentNote(files) : handedOff);
  return {
    status: answer ? "answered" : "skipped",
    answer,
    hideQuestion: false,
    closing: { view, text: !words && isUnseen(run) ? undefined : closing, content },
  };
}

/** The turn ends, so that no lock and no process is held while a person makes up their mind or a job runs. */
function waiting(run: Run, view: RunView, paused: Run["paused"], unread: string[]): Outcome {
  const open = openRequestsOf(run);
  const answer = run.paused
    ? undefined
    : waitingNote(open.map(({ call, request }) => [request.kind, call.toolName, request.input ?? call.input]));
  return { status: "waiting", answer, hideQuestion: false, paused, closing: { view, text: unread.join("\n") } };
}

function stopped(run: Run, view: RunView): Outcome {
  const text = withNotes(mayBeSilence(run, view.written) ? "" : view.written, [STOPPED, ...sideEffects(run)]);
  return { status: "stopped", answer: text.trim(), hideQuestion: false, closing: { view, text } };
}

function viewingNote({ channelId, link }: NonNullable<TextMessage["viewing"]>): string {
  const [subject, what] = link ? ["a thread", link] : [`the channel ${channelId}`, "channel"];
  return `They have ${subject} open beside this chat. If they mean it, as by "this", use read_conversation with "${what}". You can read only channels that you were added to.`;
}

function notesFor({ settings }: AnswerParts, { question }: Turn, run: Run): string[] {
  const { ids } = question.given ?? {};
  return [
    ...(run.maySkip ? [MAY_STAY_SILENT[question.isAutomatic ? "post" : "reply"]] : []),
    ...(question.viewing && settings.hasMemoryTools ? [viewingNote(question.viewing)] : []),
    ...(ids ? [`This message came with these ids: ${inert(JSON.stringify(ids))}`] : []),
  ];
}

function promptSourceOf(parts: AnswerParts, turn: Turn, { paused }: Run, meter: Meter): FreshPrompt | ResumedPrompt {
  const { claim, journal, workSignal: signal } = turn;
  const readFiles = readFilesOf(parts, turn, paused ? undefined : meter);
  if (paused) return new ResumedPrompt(paused, readFiles);
  return new FreshPrompt({
    claim,
    settings: parts.settings,
    text: journal.state.handoff?.text,
    withheld: journal.state.handoff?.withheld,
    async earlier() {
      const context = journal.state.context ?? (await unlessAborted(fetchEarlier(parts, turn), signal));
      journal.noteReading({ context });
      return context;
    },
    readFiles,
    onRead: (read) => journal.noteReading(read),
  });
}

/** Works until the answer ends or waits. */
async function work(
  parts: AnswerParts,
  turn: Turn,
  run: Run,
  view: RunView,
  context: Context,
  budget: Budget,
  onReady: (frame: Frame) => void,
): Promise<Outcome> {
  const source = promptSourceOf(parts, turn, run, budget.meter);
  const fresh = source instanceof FreshPrompt ? source : undefined;
  const extra = { notes: notesFor(parts, turn, run), picked: parts.models.byName.get(run.model ?? "") };
  const readying = readyingOf(parts, turn, run, context, budget.meter);
  const readied = await readyAgent(readying, agentOf(parts.agents, run.agent), source, extra);
  const frame = Object.assign(readied, {
    ...{ id: run.id, steps: run.steps, begun: run.begun, mayGoOn: () => mayGoOn(turn) },
    ...{ onText: view.onText, onReasoning: view.onReasoning, onRestart: view.rewind },
    isSilence: (text: string) => (text.trim() ? saysNothing(run, text) : Boolean(run.maySkip)),
    onToolStep() {
      run.begun = undefined;
      turn.journal.noteWaiting(undefined);
      const step = run.steps.at(-1);
      if (step && run.maySkip) step.text = withoutMarker(step.text);
      turn.journal.commitSoon();
      view.rewind();
    },
    smallerPrompt: async (error: ModelError) => ((await source.shed(error)) ? readied.rebuild() : undefined),
  });
  onReady(frame);
  const inbox = new CorrectionInbox(parts, turn, run, context, readFilesOf(parts, turn, budget.meter));
  await inbox.open();
  const needs = runContextOf(parts, turn, run, readying, view, budget);
  const closing = await runAgent(frame, { ...needs, corrections: new Corrections(needs, inbox) });
  const unread = fresh?.leftOut(turn.journal.state.spans ?? []) ?? [];
  fresh?.record(true);
  if (closing) return { ...answered(turn, run, view, closing, unread), answeredBy: frame };

  if (typeof turn.platform.toolDisplay === "string") {
    for (const call of allCalls(run.steps)) if (call.delegate && !call.output) view.onCall(call, { kind: "request" });
  }
  const prompt = run.paused ?? (fresh as FreshPrompt).store(frame.prompt);
  const paused = { ...prompt, requestContext: [...context.requestContext], shownSteps: run.paused?.shownSteps ?? 0 };
  return { ...waiting(run, view, paused, unread), answeredBy: frame };
}

/** Spares a turn that was put off from fetching its files and tools only to be turned away. */
function stopIfStillLimited({ capacity }: AnswerParts, { journal }: Turn): void {
  const { limit } = journal.state.waiting ?? {};
  const retryAfterMs = limit ? capacity.rateLimits.waitMs(limit) : 0;
  if (retryAfterMs > HOLD_MS / 5) throw Object.assign(new Busy("model"), { limit, retryAfterMs });
}

function promptOf({ claim }: Turn, { firstCall, agent, setting }: Frame): Outcome["prompt"] {
  return firstCall && takeApart(firstCall, claim, setting, hasFixedInstructions(agent));
}

/** Lets the agent work on a run. Whatever the model does, there is an outcome, unless the turn is aborted. */
export async function answer(
  parts: AnswerParts,
  turn: Turn,
  run: Run,
  context: Context,
  budget: Budget,
): Promise<Outcome> {
  const { journal, signal, workSignal } = turn;
  journal.takeUp(run);
  const view = turn.viewOf(run);
  let frame: Frame | undefined;
  const withPrompt = (outcome: Outcome) => ({ ...outcome, prompt: frame && promptOf(turn, frame) });
  try {
    openRun(run);
    if (turn.question.isWithdrawal || run.isWithdrawn) turn.abort(new Stopped());
    workSignal.throwIfAborted();
    stopIfStillLimited(parts, turn);
    view.begin();
    const onReady = (ready: Frame) => {
      frame = ready;
    };
    return withPrompt(await work(parts, turn, run, view, context, budget, onReady));
  } catch (error) {
    if (!signal.aborted && workSignal.reason instanceof Stopped) return withPrompt(stopped(run, view));
    const isInterrupted = signal.reason instanceof OutOfTime || mustWait(error);
    const kept = isInterrupted && view.written.length < MAX_STEP_CHARS ? wholeLines(view.written) : "";
    if (kept.length > (run.begun?.length ?? 0)) {
      run.begun = kept;
      journal.commitWithin(0, true);
    }
    const outcome = await failed(parts, turn, error instanceof ModelError ? "model" : "fault", error);
    return outcome.putOff ? { ...outcome, closing: { view, text: "" } } : withPrompt(outcome);
  }
}
