import { partsOf } from "../reply/parts.ts";
import {
  type AssistantParts,
  callsWithRequests,
  filesOf,
  type Run,
  toolsInDoubt,
  toolsThatRan,
} from "../store/run.ts";
import { isRemembered } from "../tools/index.ts";
import type { Content } from "../reply/content.ts";
import type { Outcome } from "./checkpoint.ts";
import { doubtNote, ranNote, WHY } from "../reply/notices.ts";
import { uncountChatter } from "./run/budget.ts";
import { threadOf } from "./run/thread.ts";
import type { Turn } from "./claim.ts";
import { type RunView, viewOf } from "../reply/view/view.ts";

/** Most answers are delivered and their turn finished sooner, which makes the checkpoint needless. */
export const CHECKPOINT_ANSWER_WITHIN_MS = 750;

const MAX_REMEMBERED_CALLS = 20;

export function doubts(run: Run | undefined): string[] {
  const tools = run ? toolsInDoubt(run) : [];
  return tools.length ? [doubtNote(tools)] : [];
}

/** The latest calls whose results the asker's later prompts get. Only their ids are kept with the answer. */
function resultsOf({ steps, requester }: Run): Outcome["results"] {
  const ids = steps
    .flatMap((step) => step.calls)
    .filter(({ toolName, output, approvalId }) => output && !approvalId && isRemembered(toolName))
    .slice(-MAX_REMEMBERED_CALLS)
    .map(({ id }) => id);
  return ids.length ? { userId: requester.userId, ids } : undefined;
}

/** Settles all that the turn will say. Only delivery is left afterwards. */
export function decide(turn: Turn, outcome: Outcome, closing?: AssistantParts): void {
  const { state } = turn.journal;
  const { run } = state;
  const trace = run && {
    run: run.id,
    agent: run.agent,
    parts: partsOf(run, closing, turn.bot.agents.get(run.agent)?.contextWindow),
    artifacts: filesOf(run),
  };
  const reason = outcome.reason ?? (outcome.status === "skipped" ? WHY.silent : undefined);
  if (outcome.status === "skipped") uncountChatter(turn);
  state.outcome = {
    ...outcome,
    reason,
    trace,
    results: run && outcome.status !== "waiting" ? resultsOf(run) : undefined,
  };
  turn.journal.commitWithin(CHECKPOINT_ANSWER_WITHIN_MS, true);
}

/** Ends the turn with a sentence of the bot's own, or with none. The message stays out of later prompts. */
export function say(turn: Turn, text: string | undefined, whySilent = WHY.wordless): void {
  if (text) turn.delivery.set("notice", { text, plain: false }, true);
  decide(turn, { status: text ? "answered" : "skipped", reason: text ? undefined : whySilent, hideQuestion: true });
}

/** Returns the sentence if it could not be private. These give nothing away, so they are then better than silence. */
export const tellPrivately = (turn: Turn, sentence: string): Promise<string | undefined> =>
  threadOf(turn, "refusal")
    .whisper(sentence)
    .then(
      () => undefined,
      () => sentence,
    );

/** Takes down the cards of a run that ends without them. */
export function withdrawRequests(turn: Turn, run: Run, view: RunView): void {
  for (const call of callsWithRequests(run)) {
    if (call.request.status !== "open") continue;
    call.request.status = "cancelled";
    turn.adoptCard(call.request);
    view.display(call, {});
  }
}

/** What a person must know before they ask again after an answer that did not come to its end. */
export function sideEffects(run: Run | undefined): string[] {
  const tools = run ? toolsThatRan(run) : [];
  return [...(tools.length ? [ranNote(tools)] : []), ...doubts(run)];
}

/** Ends the turn with content that replaces any part of an answer that was shown, and says which tools have run. */
export function endEarly(turn: Turn, content: Content, outcome: Outcome): void {
  const { run } = turn.journal.state;
  if (run) {
    const view = viewOf(turn, run);
    withdrawRequests(turn, run, view);
    view.end(content);
  } else {
    turn.delivery.set("notice", content, true);
  }
  const warning = sideEffects(run).join("\n");
  if (warning) turn.delivery.set("side-effects", { text: warning }, true);
  const answer = warning ? `I could not finish my answer. ${warning}` : undefined;
  decide(turn, { ...outcome, answer, hideQuestion: outcome.hideQuestion && !warning });
}
