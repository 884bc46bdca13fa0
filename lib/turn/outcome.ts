import type { Readied } from "../agent/ready.ts";
import type { Agents } from "../config/agents.ts";
import type { Content } from "../contract/content.ts";
import { ratesFor } from "../policy/admission.ts";
import type { Policy } from "../policy/index.ts";
import type { Delivery } from "../reply/delivery.ts";
import { doubtNote, ranNote, WHY } from "../reply/notices.ts";
import { partsOf } from "../reply/parts.ts";
import { adoptCard } from "../reply/view/cards.ts";
import type { RunView } from "../reply/view/view.ts";
import type { Ending } from "../store/records.ts";
import { type AssistantParts, filesOf, openRequestsOf, type Run, toolsInDoubt, toolsThatRan } from "../store/run.ts";
import { isRemembered } from "../tools/index.ts";
import type { Turn } from "./claim.ts";

/** All that a turn will say. Whichever step ends the turn returns one, and `conclude` puts it into effect. */
export interface Outcome extends Pick<Ending, "status" | "answer" | "hideQuestion" | "reason" | "changes" | "prompt"> {
  /** How the run's reply closes: with its last words, or with a reason in their place. A silent one has no text. */
  closing?: { view: RunView; text: string | Content | undefined; content?: AssistantParts | undefined } | undefined;
  /** Posts of the bot's own, by key. */
  posts?: Record<string, Content | undefined>;
  /** What the run keeps while it waits for a person. */
  paused?: Run["paused"];
  /** Nothing is decided, and a later attempt goes on. */
  putOff?: { ms: number; note: string | undefined; why: Error };
  /** The agent that answered, with the prompt that the provider now has in its cache. */
  answeredBy?: Readied;
}

const MAX_REMEMBERED_CALLS = 20;
const DELAY_NOTE = "delay";

export function doubts(run: Run | undefined): string[] {
  const tools = run ? toolsInDoubt(run) : [];
  return tools.length ? [doubtNote(tools)] : [];
}

/** The latest calls whose results the asker's later prompts get. Only their ids are kept with the answer. */
function resultsOf({ steps, requester }: Run): Ending["results"] {
  const ids = steps
    .flatMap((step) => step.calls)
    .filter(({ toolName, output, approvalId }) => output && !approvalId && isRemembered(toolName))
    .slice(-MAX_REMEMBERED_CALLS)
    .map(({ id }) => id);
  return ids.length ? { userId: requester.userId, ids } : undefined;
}

/** What a person must know before they ask again after an answer that did not come to its end. */
export function sideEffects(run: Run | undefined): string[] {
  const tools = run ? toolsThatRan(run) : [];
  return [...(tools.length ? [ranNote(tools)] : []), ...doubts(run)];
}

export const notice = (text: string | false | undefined): Outcome["posts"] =>
  text ? { notice: { text, plain: false } } : {};

/** A sentence of the bot's own, or none. The message stays out of later prompts. */
export const saying = (text: string | undefined, whySilent = WHY.wordless): Outcome => ({
  status: text ? "answered" : "skipped",
  reason: text ? undefined : whySilent,
  hideQuestion: true,
  posts: notice(text),
});

/** `content` replaces any part of an answer that was shown, and a second post says which tools have run. */
export function endingEarly({ journal, viewOf }: Turn, content: Content, outcome: Outcome): Outcome {
  const { run } = journal.state;
  if (!run) return { ...outcome, posts: { notice: content } };
  const warning = sideEffects(run).join("\n");
  return {
    ...outcome,
    closing: { view: viewOf(run), text: content },
    posts: { "side-effects": warning ? { text: warning } : undefined },
    answer: warning ? `I could not finish my answer. ${warning}` : undefined,
    hideQuestion: outcome.hideQuestion && !warning,
  };
}

/** Takes down the cards of a run that ends without them. */
function withdrawRequests(delivery: Delivery, run: Run, view: RunView): void {
  for (const { call, request } of openRequestsOf(run)) {
    request.status = "cancelled";
    adoptCard(delivery, { call, request });
    view.display(call, {});
  }
}

/** Replies that got no answer were not meant for the bot, so they are taken off the count of messages again. */
function uncountChatter(policy: Policy, { claim, question, journal }: Turn): void {
  const { standing: admission = {} } = question;
  const accounts = !admission.exhausted && ratesFor(policy, question, admission, claim.settings);
  if (!accounts || claim.messages.some(({ kind }) => kind !== "subscribed")) return;
  journal.noteSpend({ ...journal.state.spend, uncounted: { accounts, messages: claim.messages.length } });
}

/** The status comes after the cards, because a new message clears it. */
async function showWaiting({ delivery, platform }: Turn, run: Run, view: RunView): Promise<void> {
  await delivery.settled();
  // Nobody can judge a request of which a part was not shown.
  if (delivery.wasRefused) {
    withdrawRequests(delivery, run, view);
    return view.end("");
  }
  const approval = openRequestsOf(run).find(({ request }) => request.kind === "approval")?.call;
  // A sign that has no words and cannot be cleared would only suggest that the bot is still writing.
  if (!approval || !platform.adapter.lifecycle?.typing?.stop) return;
  view.signal({
    type: "tool-call-approval",
    payload: { toolName: approval.toolName, toolCallId: approval.toolCallId },
  });
  delivery.keepsStatus = true;
}

/** Nothing may stay half written while no process looks after it. */
function showDelay({ delivery, platform }: Turn, { closing, putOff }: Outcome): void {
  const note = putOff?.note;
  closing?.view.pause(note);
  const isShown = delivery.isFinal(DELAY_NOTE) || (closing && platform.adapter.traits?.showsParts);
  // A message that could not be removed would be worse than none.
  if (note && !isShown && !delivery.isScarce) delivery.set(DELAY_NOTE, { text: note }, true);
}

export interface ConcludeParts {
  agents: Agents;
  policy: Policy;
}

/** Shows and records an outcome in one go, so that no checkpoint has half of it. Only delivery is left afterwards. */
export async function conclude({ agents, policy }: ConcludeParts, turn: Turn, outcome: Outcome): Promise<void> {
  const { journal, delivery } = turn;
  const { run } = journal.state;
  const { status, answer, hideQuestion, closing, posts = {}, paused, changes } = outcome;
  if (outcome.putOff) return showDelay(turn, outcome);
  delivery.withdraw(DELAY_NOTE);
  if (run && closing) {
    if (paused) run.paused = paused;
    else withdrawRequests(delivery, run, closing.view);
    if (closing.text !== undefined) closing.view.end(closing.text);
  }
  for (const [key, content] of Object.entries(posts)) if (content) delivery.set(key, content, true);
  if (changes) journal.changeConversation(changes);
  if (status === "skipped") uncountChatter(policy, turn);
  journal.conclude({
    ...{ status, answer, hideQuestion, prompt: outcome.prompt },
    reason: outcome.reason ?? (status === "skipped" ? WHY.silent : undefined),
    trace: run && {
      run: run.id,
      agent: run.agent,
      parts: partsOf(run, closing?.content, agents.get(run.agent)?.contextWindow),
      artifacts: filesOf(run),
    },
    results: run && !paused ? resultsOf(run) : undefined,
  });
  if (run && closing && paused) await showWaiting(turn, run, closing.view);
}
