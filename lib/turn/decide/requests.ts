import type { Agents } from "../../config/agents.ts";
import { rulesFor } from "../../config/tool-rules.ts";
import { type Author, type Click, isOneToOne } from "../../contract/message.ts";
import { triggerOf } from "../../contract/trigger.ts";
import { REFUSALS } from "../../reply/notices.ts";
import { APPROVE, adoptCard, choicesOf, DENY } from "../../reply/view/cards.ts";
import { type Asking, type Call, callerOf, openRequestsOf, type Request, type Run } from "../../store/run.ts";
import type { Records } from "../../store/run-records.ts";
import { untilStored, within } from "../../support/time.ts";
import type { Turn } from "../claim.ts";
import { namedAgent } from "./addressing.ts";

const NAME_WITHIN_MS = 1000;

type Decision = Pick<Request, "status" | "answer">;

export interface RequestParts {
  agents: Agents;
  records: Pick<Records, "pausedRun" | "noteDecision">;
}

export type Found = Asking & { run: Run };

type Asked = Pick<Request, "kind" | "approvers">;

async function maySettle(turn: Turn, { requester }: Run, { kind, approvers }: Asked, person: Author) {
  if (person.isBot) return false;
  const isRequester = person.userId === requester.userId;
  if (kind === "question") return isRequester || Boolean(requester.isBot);
  if (approvers) return turn.people.isAmong(person, approvers);
  if (triggerOf(requester)) return false;
  return turn.platform.adapter.traits?.defaultApprovers === "managers" ? Boolean(person.isManager) : isRequester;
}

/** False where a request could only expire: in a DM, when it is up to a bot, or when a trigger's has no approver. */
export async function canBeSettled(turn: Turn, run: Run, asked: Asked): Promise<boolean> {
  if (asked.kind === "approval" && triggerOf(run.requester)) return Boolean(asked.approvers);
  const isUpToRequester =
    asked.kind === "approval" && !asked.approvers && turn.platform.adapter.traits?.defaultApprovers !== "managers";
  return isOneToOne(turn.question) || isUpToRequester ? maySettle(turn, run, asked, run.requester) : true;
}

function decisionOf(
  call: Call,
  { kind }: Request,
  { choice = "", answer: typed }: Partial<Click>,
): Decision | undefined {
  if (kind === "job") return undefined;
  if (kind === "approval")
    return choice === APPROVE ? { status: "approved" } : choice === DENY ? { status: "denied" } : undefined;
  const answer = /^\d+$/.test(choice) ? choicesOf(call)[Number(choice)] : typed;
  return answer ? { status: "answered", answer } : undefined;
}

/** Records a decision in the run, which this turn then takes up. */
export async function settle(turn: Turn, { run, call, request }: Found, decision: Decision, by?: Author) {
  if (by) await within(NAME_WITHIN_MS, "The name", turn.people.learn(by)).catch(() => {});
  const decidedBy = by && { userId: by.userId, name: turn.people.named(by).name };
  Object.assign(request, decision, { decidedBy, decidedAt: by ? turn.question.storedAt : Date.now() });
  // Whoever has answered the agent's question is owed its reply.
  if (request.kind === "question" && by) run.maySkip = undefined;
  call.display = { turn: turn.claim.turn.reference };
  adoptCard(turn.delivery, { call, request });
  turn.journal.takeUp(run);
  await turn.journal.commit();
  turn.log.info("A request was settled", { request: request.id, status: decision.status, by: by?.userId });
  return run;
}

/** Closes a request and ends its run. An attempt that takes over from here must not go on with it either. */
export async function withdraw(turn: Turn, found: Found): Promise<void> {
  found.run.isWithdrawn = true;
  await settle(turn, found, { status: "cancelled" });
}

/** For the sender's own decision. The turn's end stores its audit record too, but a slow tool may come first. */
async function settleFor({ records }: RequestParts, turn: Turn, found: Found, decision: Decision) {
  const run = await settle(turn, found, decision, turn.question.author);
  turn.host.waitUntil(records.noteDecision(found.request).catch(() => {}));
  return run;
}

/** Only this conversation's runs can be found, so a forged button reaches no other. */
export async function findOpen(
  { records }: RequestParts,
  { claim, signal, log }: Turn,
  requestId: string,
): Promise<Found | undefined> {
  const read = () => records.pausedRun(claim.conversation.id, requestId.split("-")[0] ?? "");
  const run = (await untilStored("A waiting run could not be read", read, signal, log)) as Run | undefined;
  const asking = run && openRequestsOf(run).find(({ request }) => request.id === requestId);
  return run && asking && { run, ...asking };
}

/** Applies a click or an expiry. Returns the run to go on with, or else what to tell the person privately. */
export async function applyClick(
  parts: RequestParts,
  turn: Turn,
  found: Found | undefined,
): Promise<Run | string | undefined> {
  const { click, kind, author, sentAt, isCancelled, isWithdrawal } = turn.question;
  if (!found) return kind === "click" ? REFUSALS.closed : undefined;
  const { run, call, request } = found;
  if (isWithdrawal || run.isWithdrawn) return settle(turn, found, { status: "cancelled" });
  if (kind === "expiry" || (request.kind !== "job" && sentAt > request.expiresAt))
    return settle(turn, found, { status: "expired" });
  const decision = decisionOf(call, request, click ?? {});
  if (!decision) return REFUSALS.closed;
  if (isCancelled) return REFUSALS.stopped;
  // A deploy may have changed who may decide since the card was posted.
  const agent = parts.agents.get(callerOf(run, call));
  const byDefault = call.request?.isConfirmation ? [run.requester.userId] : turn.platform.approvers;
  const approvers = (agent && rulesFor(agent, call.toolName)?.approvers) ?? byDefault;
  if (await maySettle(turn, run, { kind: request.kind, approvers }, author))
    return settleFor(parts, turn, found, decision);
  turn.log.info("A click was refused", { request: request.id, by: author.userId });
  return REFUSALS[request.kind === "approval" ? "approval" : "question"];
}

/** Takes typed words as the answer to the oldest question that is open to their sender. They are never an approval. */
export async function applyTypedAnswer(parts: RequestParts, turn: Turn, text: string): Promise<Run | undefined> {
  const { author, isForOthers, sentAt, control } = turn.question;
  const words = text.trim().toLowerCase();
  if (
    isForOthers ||
    turn.question.proactive ||
    !words ||
    (parts.agents.size > 1 && namedAgent(parts.agents, turn.claim))
  )
    return undefined;
  for (const { id, kind, askedAt } of turn.claim.openRequests) {
    // Words written before the question was asked cannot be its answer.
    const found = kind === "question" && askedAt <= sentAt && (await findOpen(parts, turn, id));
    if (!found || !(await maySettle(turn, found.run, found.request, author))) continue;
    if (control && !choicesOf(found.call).some((choice) => choice.toLowerCase() === words)) continue;
    return settleFor(parts, turn, found, { status: "answered", answer: text });
  }
  return undefined;
}
