import { fixOf } from "../contract/errors.ts";
import { isText } from "../contract/message.ts";
import { Postponed, type Undeliverable } from "../reply/delivery.ts";
import { WHY } from "../reply/notices.ts";
import { cardKey } from "../reply/view/cards.ts";
import type { Claim, Ending, RequestRecord, RunEnding } from "../store/records.ts";
import { type Asking, decisionOf, hasFailed, requestsOf, toolsInDoubt, toolsThatRan } from "../store/run.ts";
import type { SavedTimeline } from "../store/timeline.ts";
import { labelOf } from "../support/label.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Turn } from "./claim.ts";
import { attentionAfter } from "./decide/manner.ts";

const WHY_UNSHOWN = {
  refusedText: "The platform refused the reply's text in every form, so a notice was shown instead.",
  forbidden: (cause: unknown) =>
    `The platform would not take the reply (${labelOf(cause)}). ${fixOf(cause) ?? "Check that the bot is in the channel and may write there."}`,
  unavailable: (cause: unknown) => `The platform took no writes for 24 hours (${labelOf(cause)}).`,
};

/** Why the platform has not taken the reply. */
export type Unshown = Undeliverable | Postponed;

export type TurnEnding = Ending & { timeline: SavedTimeline };

/** What the operator needs in order to send the answer again, or to judge whether the turn may run again. */
export function aftermath({ outcome, run }: Partial<Checkpoint>, isShown: boolean) {
  const tools = run ? [...toolsThatRan(run), ...toolsInDoubt(run)] : [];
  return {
    unseenAnswer: !isShown && outcome?.status === "answered" ? outcome.answer : undefined,
    sideEffects: tools.length ? [...new Set(tools)] : undefined,
  };
}

/** What became of an approved call, if that is settled. */
function resultOf({ call, request }: Asking, { timeline }: Turn, isWaiting: boolean): RequestRecord["result"] {
  if (request.status !== "approved") return undefined;
  if (call.isRefused) return "not_run";
  if (call.output) return call.isUnknown ? "unknown" : hasFailed(call) ? "failed" : "succeeded";
  if (isWaiting) return undefined;
  // A read-only call is not marked as started.
  const wasBegun = timeline.saved.events.some(({ kind, name }) => kind === "tool" && name === call.toolName);
  return call.started || wasBegun ? "unknown" : "not_run";
}

/** What the end of a turn stores about its run: the audit records, and the run itself if it still waits. */
function runEnding(turn: Turn, isWaiting: boolean, requestTtlMs: number): RunEnding | undefined {
  const { journal, delivery, question } = turn;
  const { run } = journal.state;
  const requests = run ? requestsOf(run) : [];
  if (!run || !requests.length) return undefined;
  for (const { call, request } of requests)
    request.cardId = delivery.firstIdOf(cardKey({ call, request })) ?? request.cardId;
  const { workspaceId, channelId, threadId, isDM, position } = question;
  // Where only a reply token reaches the asker, a job's result has no click to bring a new one.
  const needsToken =
    delivery.isScarce &&
    question.author.userId === run.requester.userId &&
    requests.some(({ request }) => request.kind === "job" && request.status === "open");
  return {
    id: run.id,
    state: isWaiting ? { ...run, paused: { ...run.paused, shownSteps: run.steps.length } } : undefined,
    requests: requests.map(({ request, call }) => ({
      ...decisionOf(request),
      result: resultOf({ call, request }, turn, isWaiting),
      kind: request.kind,
      status: request.status === "open" && !isWaiting ? "cancelled" : request.status,
      requester: run.requester.userId,
      requesterName: turn.people.named(run.requester).name,
      askedAt: request === call.job ? call.job.askedAt : request.expiresAt - requestTtlMs,
      expiresAt: request.expiresAt,
      toolName: call.toolName,
      input: request.input ?? call.input,
    })),
    expiry: {
      ...{ workspaceId, channelId, threadId, isDM, position },
      ...{ kind: "expiry", id: run.asked.id, sentAt: 0, text: "", attachments: [], quotes: [], inThread: false },
      author: run.requester,
      place: { ...delivery.place, secret: needsToken ? delivery.place.secret : undefined },
    },
  };
}

/** What is stored of a turn that has ended. */
export function endingOf(turn: Turn, failure: Unshown | undefined, requestTtlMs: number): TurnEnding {
  const { journal, delivery, question, timeline } = turn;
  const isDelivered = !failure;
  const whyUnseen = failure
    ? WHY_UNSHOWN[failure instanceof Postponed ? "unavailable" : "forbidden"](failure.cause)
    : WHY_UNSHOWN.refusedText;
  const { outcome, handoff, context, changes, files, spend, streamed } = journal.state;
  const answer = [...Object.values(streamed ?? {}), outcome?.answer].filter(Boolean).join("\n\n") || undefined;
  const isShown = isDelivered && !delivery.wasRefused;
  const isLeft = outcome?.status === "answered" && !answer && !delivery.shownIds.length && isText(question);
  const ended = isLeft ? ({ status: "skipped", reason: WHY.handled } as const) : outcome;
  return {
    status: isDelivered ? (isShown && ended?.status) || "failed" : "undeliverable",
    answer: isShown ? answer : undefined,
    results: outcome?.results,
    prompt: outcome?.prompt,
    hideQuestion: !streamed && (outcome?.hideQuestion ?? true),
    questionText: handoff?.text,
    author: turn.people.named(question.author),
    context,
    changes,
    files,
    trace: outcome?.trace,
    reason: isShown ? ended?.reason : whyUnseen,
    timeline: timeline.saved,
    ...aftermath(journal.state, isShown),
    spend,
    run: runEnding(turn, isShown && outcome?.status === "waiting", requestTtlMs),
    shownIds: delivery.shownIds,
    partIds: isShown ? undefined : delivery.answerIds,
  };
}

/** Only what answers a question counts as an answer. */
function statusOf(first: Claim["messages"][0], { status, answer, trace }: Ending): Ending["status"] {
  if (status !== "answered") return status;
  if (first.redo?.action === "resend") return "resent";
  return isText(first) || answer || trace ? status : "handled";
}

/** What the ending means for the conversation and its messages. */
export function withEffects(claim: Claim, ending: Ending): Ending {
  const [first] = claim.messages;
  // Someone who was refused has not joined the conversation. A click has the words that its handler gave it, if any.
  const hasJoined = (isText(first) || Boolean(ending.questionText)) && ending.status !== "refused";
  return {
    ...ending,
    changes: { ...attentionAfter(claim, ending), ...ending.changes },
    status: statusOf(first, ending),
    hideQuestion: ending.hideQuestion || !hasJoined,
    hidesCorrections: ending.hideQuestion || ending.status === "refused",
    speaker: hasJoined && !first.author.isBot ? first.author.userId : undefined,
    countsBotTurn: hasJoined && Boolean(first.author.isBot),
    servesStops: ending.status === "stopped",
    // A resent answer is stored as this turn's own, where its deletion finds it.
    dropsPost: first.redo?.action === "resend",
  };
}
