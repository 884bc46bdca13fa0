import { rulesFor } from "../../config/tool-rules.ts";
import { type Call, callerOf, callsWithRequests, type Request, type Run } from "../../store/run.ts";
import type { Author, Click } from "../../contract/message.ts";
import type { RunEnding } from "../../store/records.ts";
import { backoffMs, retrying, within } from "../../support/time.ts";
import { namedAgent } from "./addressing.ts";
import { APPROVE, choicesOf, DENY, requestKey } from "../../reply/view/cards.ts";
import { learnName, named } from "../names.ts";
import { REFUSALS } from "../../reply/notices.ts";
import { maySettle } from "../people.ts";
import type { Turn } from "../claim.ts";

const NAME_WITHIN_MS = 1000;

type Decision = Pick<Request, "status" | "answer">;

/** Only this conversation's runs can be found, so a forged button reaches no other. */
async function loadRun({ bot, claim, log, signal }: Turn, requestId: string): Promise<Run | undefined> {
  const read = () => bot.records.pausedRun(claim.conversation.id, requestId.split("-")[0] ?? "");
  function waitMs(error: unknown, failures: number): number {
    log.warn("A waiting run could not be read", { error });
    return backoffMs(failures);
  }
  return (await retrying(read, waitMs, signal)) as Run | undefined;
}

function decisionOf(
  call: Call,
  { kind }: Request,
  { choice = "", answer: typed }: Partial<Click>,
): Decision | undefined {
  if (kind === "approval")
    return choice === APPROVE ? { status: "approved" } : choice === DENY ? { status: "denied" } : undefined;
  const answer = /^\d+$/.test(choice) ? choicesOf(call)[Number(choice)] : typed;
  return answer ? { status: "answered", answer } : undefined;
}

/** Records a decision in the run, which this turn then takes up. */
async function settle(turn: Turn, run: Run, call: Call & { request: Request }, decision: Decision, by?: Author) {
  if (by) await within(NAME_WITHIN_MS, "The name", learnName(turn, by)).catch(() => {});
  const decidedBy = by && { userId: by.userId, name: named(turn, by).name };
  Object.assign(call.request, decision, { decidedBy });
  call.display = { turn: turn.claim.turn.reference };
  turn.adoptCard(call.request);
  turn.journal.state.run = run;
  await turn.journal.commit();
  turn.log.info("A request was settled", { request: call.request.id, status: decision.status, by: by?.userId });
  return run;
}

async function findOpen(turn: Turn, requestId: string) {
  const run = await loadRun(turn, requestId);
  const call =
    run && callsWithRequests(run).find(({ request }) => request.id === requestId && request.status === "open");
  return run && call && { run, call };
}

/** Applies a click or an expiry. Returns the run to go on with, or else what to tell the person privately. */
export async function applyClick(turn: Turn): Promise<Run | string | undefined> {
  const { click, kind, author, sentAt, isCancelled, isWithdrawal } = turn.question;
  const found = await findOpen(turn, click?.requestId ?? "");
  if (!found) return kind === "click" ? REFUSALS.closed : undefined;
  const { run, call } = found;
  if (isWithdrawal) return settle(turn, run, call, { status: "cancelled" });
  if (kind === "expiry" || sentAt > call.request.expiresAt) return settle(turn, run, call, { status: "expired" });
  const decision = decisionOf(call, call.request, click ?? {});
  if (!decision) return REFUSALS.closed;
  if (isCancelled) return REFUSALS.stopped;
  // A deploy may have changed who may decide since the card was posted.
  const agent = turn.bot.agents.get(callerOf(run, call));
  const approvers = (agent && rulesFor(agent, call.toolName)?.approvers) ?? turn.channel.approvers;
  if (await maySettle(turn, run, { kind: call.request.kind, approvers }, author))
    return settle(turn, run, call, decision, author);
  turn.log.info("A click was refused", { request: call.request.id, by: author.userId });
  return REFUSALS[call.request.kind];
}

/** Takes typed words as the answer to the oldest question that is open to their sender. They are never an approval. */
export async function applyTypedAnswer(turn: Turn, text: string): Promise<Run | undefined> {
  const { author, isForOthers, sentAt, control } = turn.question;
  const words = text.trim().toLowerCase();
  if (isForOthers || turn.question.proactive || !words || (turn.bot.agents.size > 1 && namedAgent(turn)))
    return undefined;
  for (const { id, kind, askedAt } of turn.claim.openRequests) {
    // Words written before the question was asked cannot be its answer.
    const found = kind === "question" && askedAt <= sentAt && (await findOpen(turn, id));
    if (!found || !(await maySettle(turn, found.run, found.call.request, author))) continue;
    if (control && !choicesOf(found.call).some((choice) => choice.toLowerCase() === words)) continue;
    return settle(turn, found.run, found.call, { status: "answered", answer: text }, author);
  }
  return undefined;
}

/** What the end of a turn stores about its run: the audit records, and the run itself if it still waits. */
export function runEnding(turn: Turn, isWaiting: boolean): RunEnding | undefined {
  const { journal, delivery, question } = turn;
  const { run } = journal.state;
  const calls = run ? callsWithRequests(run) : [];
  if (!run || !calls.length) return undefined;
  for (const { request } of calls) request.cardId = delivery.firstIdOf(requestKey(request.id)) ?? request.cardId;
  const { workspaceId, channelId, threadId, isDM, position } = question;
  return {
    id: run.id,
    state: isWaiting ? { ...run, paused: { ...run.paused, shownSteps: run.steps.length } } : undefined,
    requests: calls.map(({ request, toolName, input }) => ({
      id: request.id,
      kind: request.kind,
      status: request.status === "open" && !isWaiting ? "cancelled" : request.status,
      requester: run.requester.userId,
      decidedBy: request.decidedBy?.userId,
      askedAt: request.expiresAt - turn.bot.requestTtlMs,
      expiresAt: request.expiresAt,
      toolName,
      input: request.input ?? input,
    })),
    expiry: {
      ...{ workspaceId, channelId, threadId, isDM, position },
      ...{ kind: "expiry", id: run.asked.id, sentAt: 0, text: "", attachments: [], quotes: [], inThread: false },
      author: run.requester,
      place: { ...delivery.place, secret: undefined },
    },
  };
}
