import { partsOf } from "../agent/parts.ts";
import { allCalls, callsWithRequests, type Run, toolsInDoubt, toolsThatRan } from "../agent/state.ts";
import { ModelError } from "../agent/step.ts";
import type { AssistantContent } from "../agent/step-content.ts";
import { RequestContext } from "../contract/request-context.ts";
import { type Content, toContent } from "../reply/content.ts";
import { safeMessage } from "../support/log.ts";
import { clip } from "../support/text.ts";
import { within } from "../support/time.ts";
import type { Outcome } from "./journal.ts";
import { doubtNote, REASONS, ranNote, WHY } from "./notices.ts";
import type { Turn } from "./turn.ts";
import { type RunView, viewOf } from "./view.ts";

/** Most answers are delivered and their turn finished sooner, which makes the checkpoint needless. */
export const CHECKPOINT_ANSWER_WITHIN_MS = 250;
const FORMAT_ERROR_WITHIN_MS = 5000;
const MAX_REASON_CHARS = 300;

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
  state.outcome = { ...outcome, reason, trace };
  turn.journal.commitWithin(CHECKPOINT_ANSWER_WITHIN_MS, true);
}

/** Ends the turn with a sentence of the bot's own, or with none. The message stays out of later prompts. */
export function say(turn: Turn, text: string | undefined, whySilent = WHY.wordless): void {
  if (text) turn.delivery.set("notice", { text, plain: false }, true);
  decide(turn, { status: text ? "answered" : "skipped", reason: text ? undefined : whySilent, hideQuestion: true });
}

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

async function reasonFor(turn: Turn, reason: keyof typeof REASONS, error: Error): Promise<Content> {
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

/** Ends the turn with a visible reason, which replaces any part of an answer that was shown. */
export async function fail(turn: Turn, reason: keyof typeof REASONS, cause: unknown): Promise<void> {
  turn.signal.throwIfAborted();
  const { run } = turn.journal.state;
  const error = cause instanceof Error ? cause : new Error(String(cause));
  turn.log.error("The turn failed", { reason, error });
  const content = await reasonFor(turn, reason, error);
  if (run) {
    const view = viewOf(turn, run);
    withdrawRequests(turn, run, view);
    view.end(content);
  } else {
    turn.delivery.set("notice", content, true);
  }
  const warning = sideEffects(run).join("\n");
  if (warning) turn.delivery.set("side-effects", { text: warning }, true);
  // A message that the provider refuses would otherwise fail every later turn of its thread.
  const hideQuestion = reason === "stale" || reason === "fault" || (error instanceof ModelError && error.refusedPrompt);
  const answer = warning ? `I could not finish my answer. ${warning}` : undefined;
  const why = clip(`${reason === "model" ? "The model failed: " : ""}${safeMessage(error)}`, MAX_REASON_CHARS);
  decide(turn, { status: "failed", reason: why, answer, hideQuestion: hideQuestion && !warning });
}
