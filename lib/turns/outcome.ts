import { partsOf } from "../agent/parts.ts";
import { allCalls, callsWithRequests, type Run, toolsInDoubt, toolsThatRan } from "../agent/state.ts";
import { ModelError } from "../agent/step.ts";
import type { AssistantContent } from "../agent/step-content.ts";
import { RequestContext } from "../contract/request-context.ts";
import { labelOf } from "../observe/label.ts";
import { Halt } from "../policy/halt.ts";
import { type Content, toContent } from "../reply/content.ts";
import { gist } from "../support/gist.ts";
import { safeMessage } from "../support/log.ts";
import { clip } from "../support/text.ts";
import { within } from "../support/time.ts";
import type { Outcome } from "./journal.ts";
import { doubtNote, REASONS, ranNote, WHY } from "./notices.ts";
import { uncountChatter } from "./spending.ts";
import { threadOf } from "./thread.ts";
import type { Turn } from "./turn.ts";
import { type RunView, viewOf } from "./view.ts";

/** Most answers are delivered and their turn finished sooner, which makes the checkpoint needless. */
export const CHECKPOINT_ANSWER_WITHIN_MS = 250;
const FORMAT_ERROR_WITHIN_MS = 5000;
const MAX_GIST_CHARS = 300;

type Failure = "model" | "fault" | "interrupted" | "stale";

export function doubts(run: Run | undefined): string[] {
  const tools = run ? toolsInDoubt(run) : [];
  return tools.length ? [doubtNote(tools)] : [];
}

/** Settles all that the turn will say. Only delivery is left afterwards. */
export function decide(turn: Turn, outcome: Outcome, closing?: AssistantContent): void {
  const { state } = turn.journal;
  const { run } = state;
  const trace = run && {
    run: run.id,
    agent: run.agent,
    parts: partsOf(run, closing, turn.bot.agents.get(run.agent)?.contextWindow),
    artifacts: allCalls(run.steps).flatMap((call) => call.display?.files ?? []),
  };
  const reason = outcome.reason ?? (outcome.status === "skipped" ? WHY.silent : undefined);
  if (outcome.status === "skipped") uncountChatter(turn);
  state.outcome = { ...outcome, reason, trace };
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

async function reasonFor(turn: Turn, reason: Failure, error: Error): Promise<Content> {
  const { bot, channel, claim, journal, log } = turn;
  const { reference } = claim.turn;
  const { handoff, run } = journal.state;
  if (channel.formatError) {
    try {
      const requestContext = new RequestContext(run?.paused?.requestContext ?? handoff?.requestContext);
      const formatting = Promise.resolve(channel.formatError(Object.assign(error, { reference }), { requestContext }));
      const content = toContent(await within(FORMAT_ERROR_WITHIN_MS, "formatError", formatting));
      if (content.text.trim()) return content;
    } catch (failure) {
      log.error("formatError failed, so the default sentence is used", { error: failure });
    }
  }
  return { text: REASONS[reason](bot.userName, reference) };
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

/** Ends the turn with a visible reason. */
export async function fail(turn: Turn, failure: Failure, cause: unknown): Promise<void> {
  turn.signal.throwIfAborted();
  if (cause instanceof Halt) return (await import("./refusals.ts")).halt(turn, cause.obstacle);
  const error = cause instanceof Error ? cause : new Error(String(cause));
  turn.log.error("The turn failed", { reason: failure, error });
  const content = await reasonFor(turn, failure, error);
  // A message that the provider refuses would otherwise fail every later turn of its thread.
  const hideQuestion =
    failure === "stale" || failure === "fault" || (error instanceof ModelError && error.refusedPrompt);
  endEarly(turn, content, {
    status: "failed",
    reason: WHY[failure](labelOf(error), gist(clip(safeMessage(error), MAX_GIST_CHARS))),
    hideQuestion,
  });
}
