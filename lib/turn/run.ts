import { COMMANDS } from "../commands/obey.ts";
import { wordsOf } from "../commands/parse.ts";
import type { Context } from "../config/options.ts";
import type { Settings } from "../config/settings.ts";
import { isText } from "../contract/message.ts";
import { DROPPED, NO_AGENT_HERE, WHY } from "../reply/notices.ts";
import type { Command, StoredMessage } from "../store/records.ts";
import type { Run } from "../store/run.ts";
import type { Store } from "../store/store.ts";
import type { Turn } from "./claim.ts";
import { agentsHere, newRun, pickAgent } from "./decide/addressing.ts";
import { mannerOf } from "./decide/manner.ts";
import { applyTypedAnswer, type RequestParts } from "./decide/requests.ts";
import type { Plan } from "./decide.ts";
import { failed } from "./fail.ts";
import { type ConcludeParts, conclude, notice, type Outcome, saying } from "./outcome.ts";
import { isPersonAsking, refused } from "./refusals.ts";
import { type AnswerParts, answer } from "./run/answer.ts";
import { Budget } from "./run/budget.ts";
import { openContext, ownSchedules } from "./run/context.ts";
import { runHandler } from "./run/handler.ts";
import { openThread } from "./run/open-thread.ts";
import { threadOf } from "./run/thread.ts";

export type RunParts = AnswerParts &
  ConcludeParts &
  RequestParts & { settings: Pick<Settings, "userName">; store: Pick<Store, "reserve" | "pauses"> };

async function resume(parts: RunParts, turn: Turn, waiting: Run): Promise<Outcome> {
  const context = await openContext(parts, turn, toolsThread(parts, turn), waiting);
  return answer(parts, turn, waiting, context, new Budget(parts.policy, parts.store, turn));
}

/** Tools post under keys of their own, as the handler's posts are not counted again after a crash. */
const toolsThread = (parts: RunParts, turn: Turn) => threadOf(parts, turn, `tool-${turn.claim.fence}`);

async function obey(parts: RunParts, turn: Turn, command: Command): Promise<Outcome> {
  const { settings, facts } = parts;
  const agents = agentsHere(parts.agents, turn.claim);
  const input = { claim: turn.claim, userName: settings.userName, agents, facts, schedules: ownSchedules(parts, turn) };
  const answersAll = turn.platform.adapter.traits?.answersAll;
  const [sentence, changes] = await COMMANDS[command](turn.question, { ...input, answersAll });
  return { ...saying(sentence), changes };
}

/** What the bot does with a written message when no handler does otherwise. */
async function byDefault(parts: RunParts, turn: Turn, context: Context): Promise<Outcome> {
  const { claim, journal, question, workSignal } = turn;
  const { handoff, run: begun } = journal.state;
  const text = handoff?.text ?? claim.messages.map(wordsOf).join("\n");
  const waiting = begun || !claim.openRequests.length ? undefined : await applyTypedAnswer(parts, turn, text);
  if (waiting) return resume(parts, turn, waiting);
  if (question.control) return obey(parts, turn, question.control);

  const manner = begun ? undefined : mannerOf(parts, claim);
  if (typeof manner === "object") return { status: "skipped", reason: manner.whyNot, hideQuestion: false };
  if (!begun && !pickAgent(parts.agents, turn))
    return refused(
      parts,
      turn,
      { reason: WHY.noAgentHere, sentence: manner === "answer" ? NO_AGENT_HERE : undefined },
      false,
    );
  const budget = new Budget(parts.policy, parts.store, turn);
  try {
    if (!begun) await budget.secure();
  } catch (error) {
    // A stop that ends the wait is served as any other.
    if (!workSignal.aborted) return failed(parts, turn, "fault", error);
  }
  const asked = begun ?? { ...newRun(parts.agents, turn, text), maySkip: manner === "may-answer" };
  return answer(parts, turn, asked, context, budget);
}

/** A question that a stop has dropped must not look as if it still waited. */
function tellingOfDropped(parts: RunParts, turn: Turn, outcome: Outcome): Outcome {
  const isDropped = (message: StoredMessage) =>
    isText(message) && !(message.isDeleted || message.onlyCatchesUp || message.control === "stop");
  const isOwed = outcome.reason === WHY.cancelled && turn.claim.messages.some(isDropped) && isPersonAsking(parts, turn);
  return isOwed ? { ...outcome, posts: notice(DROPPED) } : outcome;
}

/** Step 3. Carries a plan out: a handler, a bare word or the agent. */
export async function run(parts: RunParts, turn: Turn, plan: Plan): Promise<Outcome> {
  if (plan.kind === "end") return tellingOfDropped(parts, turn, plan.outcome);
  if (plan.kind === "open-thread") return openThread(parts, turn);
  if (plan.kind === "resume") return resume(parts, turn, plan.run);
  if (!plan.handler) return byDefault(parts, turn, await openContext(parts, turn, toolsThread(parts, turn)));
  return runHandler(parts, turn, plan.handler, "handler", async (context, handoff) => {
    turn.journal.passOn(handoff);
    await turn.journal.commit();
    const outcome = await byDefault(parts, turn, { ...context, thread: toolsThread(parts, turn) });
    // The handler may go on for minutes, and the answer must not wait for it.
    await conclude(parts, turn, outcome);
    return outcome;
  });
}
