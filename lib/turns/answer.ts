import type { LanguageModelV4Prompt } from "@ai-sdk/provider";
import { ModelError } from "../agent/model-error.ts";
import { withoutFiles } from "../agent/prompt.ts";
import { type Closing, runAgent } from "../agent/run.ts";
import { allCalls, callsWithRequests, type Run, toolsThatRan, toolsUnreported } from "../agent/state.ts";
import { MAX_STEP_CHARS } from "../agent/step.ts";
import { inert } from "../agent/tags.ts";
import type { Context } from "../config/options.ts";
import { OutOfTime } from "../contract/host.ts";
import { closeFence } from "../support/fences.ts";
import { fail } from "./fail.ts";
import { Material } from "./material.ts";
import { alsoRanNote, CUT_NOTES, MAY_STAY_SILENT, STOPPED, waitingNote } from "./notices.ts";
import { CHECKPOINT_ANSWER_WITHIN_MS, decide, doubts, sideEffects, withdrawRequests } from "./outcome.ts";
import { isSilence, SILENCE, withoutSilence } from "./silence.ts";
import { Stopped, type Turn } from "./turn.ts";
import { type RunView, viewOf } from "./view.ts";
import { agentOf, equip, promptOf, workbenchOf } from "./workbench.ts";

const LONG_LINE_CHARS = 300;

/** A model goes on more surely from the end of a line, or failing that of a word, than from the middle of one. */
function wholeLines(text: string): string {
  const lineEnd = text.lastIndexOf("\n") + 1;
  return text.slice(0, text.length - lineEnd < LONG_LINE_CHARS ? lineEnd : text.lastIndexOf(" ") + 1) || text;
}

const withNotes = (text: string, notes: string[]) =>
  notes.length ? [closeFence(text), ...notes].filter((each) => each.trim()).join("\n\n") : text;

function conclude(turn: Turn, run: Run, view: RunView, { text, cutBy, content }: Closing, unread: string[]): void {
  const isSilent = run.maySkip && isSilence(text);
  const unreported = isSilent ? toolsThatRan(run) : toolsUnreported(run);
  const closing = withNotes(isSilent ? "" : run.maySkip ? withoutSilence(text) : text, [
    ...(cutBy ? [CUT_NOTES[cutBy]] : []),
    ...(unreported.length ? [alsoRanNote(unreported)] : []),
    ...doubts(run),
    ...(isSilent ? [] : unread),
  ]);
  withdrawRequests(turn, run, view);
  view.end(closing);
  // A model that wrote its answer beside its last tool call may have nothing to add.
  const answer = closing.trim() || (isSilent ? undefined : run.steps.at(-1)?.text.trim());
  decide(turn, { status: answer ? "answered" : "skipped", answer, hideQuestion: false }, content);
}

/** Ends the turn, so that no lock and no process is held while a person makes up their mind. */
async function pause(
  turn: Turn,
  run: Run,
  view: RunView,
  prompt: LanguageModelV4Prompt,
  context: Context,
  unread: string[],
) {
  const isFirstPause = !run.paused;
  run.paused = {
    prompt: withoutFiles(prompt),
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
  if (!turn.channel.adapter.typing?.stop) return;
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

/** Works until the answer ends or waits. A prompt that the provider refuses is tried again with less in it. */
async function work(turn: Turn, run: Run, view: RunView, context: Context): Promise<void> {
  const { journal, log } = turn;
  const material = run.paused ? undefined : new Material(turn);
  const usual = agentOf(turn, run.agent);
  const picked = turn.bot.models.get(run.model ?? "");
  const agent = picked ? { ...usual, model: picked } : usual;
  const [{ toolbox, notes }] = await Promise.all([equip(turn, agent, context), material?.gather()]);
  if (run.maySkip) notes.push(MAY_STAY_SILENT(SILENCE));
  const { ids } = turn.question.given ?? {};
  if (ids) notes.push(`This message came with these ids: ${inert(JSON.stringify(ids))}`);
  const bench = workbenchOf(turn, run, context, view);
  const onToolStep = () => {
    run.begun = undefined;
    const step = run.steps.at(-1);
    if (step && run.maySkip) step.text = withoutSilence(step.text);
    journal.commitWithin(CHECKPOINT_ANSWER_WITHIN_MS, true);
    view.rewind();
  };
  const hooks = {
    onToolStep,
    onText: view.onText,
    onReasoning: view.onReasoning,
    onRestart: view.rewind,
    mayGoOn: turn.mayGoOn,
  };

  for (;;) {
    const prompt = material
      ? await promptOf(turn, agent, context, { ...material.input, notes })
      : (run.paused?.prompt ?? []);
    try {
      const closing = await runAgent(
        { ...hooks, id: run.id, steps: run.steps, begun: run.begun, agent, prompt, toolbox },
        bench,
      );
      material?.record(true);
      const unread = material?.unread ?? [];
      return closing
        ? conclude(turn, run, view, closing, unread)
        : await pause(turn, run, view, prompt, context, unread);
    } catch (error) {
      if (!(error instanceof ModelError && material?.shed(error))) throw error;
      log.warn("The model failed, so it is asked again with less", { error });
      view.rewind();
    }
  }
}

/** Lets the agent work on the turn's run. Whatever the model does, the turn has its outcome afterwards. */
export async function answer(turn: Turn, run: Run, context: Context): Promise<void> {
  const { journal, signal, workSignal } = turn;
  journal.state.run = run;
  const view = viewOf(turn, run);
  try {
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
