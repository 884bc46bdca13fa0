import type { AssistantContent, ModelMessage, StepResult, ToolResultPart, ToolSet } from "ai";
import type { Attachment } from "../contract/attachment.ts";
import type { Content } from "../contract/content.ts";
import type { Author, Json } from "../contract/message.ts";
import type { Task } from "../contract/page.ts";
import type { ReplyPart, RequestKind, RequestStatus } from "../contract/reply.ts";
import type { KeyOrder } from "../support/key-order.ts";
import type { Payer } from "./budgets.ts";
import type { StoredRun } from "./checkpoints.ts";

export type AssistantParts = Exclude<AssistantContent, string>;
export type ToolOutput = ToolResultPart["output"];
export type Source = Extract<ReplyPart, { type: "source" }>;

export interface AttachedFile {
  id: string;
  name: string;
  mimeType: string;
}

/** Something that only a person can settle, or a job. */
export interface Request {
  id: string;
  kind: RequestKind;
  status: RequestStatus;
  expiresAt: number;
  /** Left out: the platform's default. */
  approvers?: string[] | undefined;
  /** Only the requester may decide it, whoever decides other approvals. */
  isConfirmation?: boolean | undefined;
  /** An earlier call of the same tool has an unknown outcome. */
  isRepeat?: boolean;
  /** The input as the tool will get it, after its schema has dropped and filled in fields. */
  input?: unknown;
  decidedBy?: Author;
  decidedAt?: number;
  answer?: string | undefined;
  /** The platform message that shows it. */
  cardId?: string | undefined;
}

/** Its `answer` is its result, until that has become the call's output. */
export interface JobRequest extends Request {
  kind: "job";
  title: string;
  askedAt: number;
  /** The reference of the turn in which the wait began. Missing while the tool still runs. */
  turn?: string;
}

export type CallEvent =
  | { kind: "running" | "request" }
  | { kind: "result"; result: unknown; durationMs: number }
  | { kind: "error"; error: unknown; durationMs: number };

/** What people are shown of a call. */
export interface CallDisplay {
  /** The reference of the turn that shows it. */
  turn: string;
  post?: Content;
  task?: Task;
  title?: string;
  text?: string;
  files?: AttachedFile[];
}

export interface Call {
  /** Made of the run's id and the call's place in it, because providers reuse theirs. It is the idempotency key. */
  id: string;
  toolCallId: string;
  toolName: string;
  displayName: string;
  input: unknown;
  /** It has side effects and was begun, so it is never run again. */
  started?: boolean;
  output?: ToolOutput;
  isUnknown?: boolean;
  /** It was not allowed to run. */
  isRefused?: boolean;
  /** `activeTools` left its tool out of that step. */
  isInactive?: boolean | undefined;
  /** Later steps get only the start of its output. */
  isShrunk?: boolean;
  /** That of `output`. */
  keyOrder?: KeyOrder;
  /** The provider runs it, once the next request has approved it under this id. */
  approvalId?: string | undefined;
  /** A request with that approval may have reached the provider. */
  isApprovalSent?: boolean;
  request?: Request;
  /** Its tool has made one, after any approval. */
  job?: JobRequest | undefined;
  /** The steps of the agent that it delegated to. */
  delegate?: { agent: string; steps: ToolStep[] };
  display?: CallDisplay;
}

/** A call that the provider ran by itself. It is kept only to be shown. */
export interface ProviderCall extends Call {
  /** The step of the run in which it began. */
  step: number;
}

/** What the provider said about a step, beside its content. */
export type StepReport = Pick<
  StepResult<ToolSet>,
  "model" | "finishReason" | "rawFinishReason" | "usage" | "providerMetadata" | "warnings" | "sources"
> & {
  performance: Omit<StepResult<ToolSet>["performance"], "stepTimeMs" | "toolExecutionMs">;
  response: { id: string; modelId: string; at: number };
};

/** A model step, with the calls that it asked for. */
export interface ToolStep {
  text: string;
  content: AssistantParts;
  calls: Call[];
  /** That of `content`. */
  keyOrder?: KeyOrder;
  /** Missing in a step of format 1. */
  report?: StepReport | undefined;
  /** Which fallback wrote it, counted from 1. Missing for the agent's own model. */
  fallback?: number | undefined;
  /** The size of the tools on offer, by which a change of them shows. */
  toolTokens?: number;
  /** What came before it has changed, so its provider would refuse its reasoning. */
  dropsReasoning?: boolean;
}

/** A file that a stored prompt held, and where: in which of its messages, and as which part. */
export interface StoredFile extends Attachment {
  messageId: string;
  at: [message: number, part: number];
}

/** A prompt that waits. Files are fetched again, so that nothing keeps a copy of one that was deleted. */
export interface StoredPrompt {
  /** The instructions come first. */
  prompt: ModelMessage[];
  files?: StoredFile[] | undefined;
  stubs?: string[] | undefined;
}

/** An agent's work on one question. It outlasts its turn when it waits for a person or a job. */
export interface Run extends StoredRun {
  /** The format in which it is stored. Missing in format 1. */
  version?: number;
  /** The reference of the turn that began it. */
  id: string;
  agent: string;
  /** The name of the model that its caller picked in place of the agent's. */
  model?: string | undefined;
  requester: Author;
  payer?: Payer | undefined;
  asked: { id: string; text: string };
  /** Its question was edited, and these tools, or with `*` any, ran for it before. They need an approval. */
  tookEffect?: string[] | undefined;
  /** Several people are talking, so the agent may stay silent. */
  maySkip?: boolean | undefined;
  steps: ToolStep[];
  providerCalls?: ProviderCall[];
  sources?: Source[];
  /** The files that a model made, each with the reference of the turn that shows it. */
  files?: (AttachedFile & { turn: string })[];
  /** A sentence for each that could not be had. */
  lostFiles?: string[];
  /** The text so far of a step that the host's time limit cut off. The model goes on from it. */
  begun?: string | undefined;
  usage: { inputTokens: number; outputTokens: number; lastInputTokens: number; cachedTokens?: number };
  /** Words that it needs were deleted while it waited, so it must not go on. */
  isWithdrawn?: boolean;
  /** Set when it waits: what a later turn needs in order to go on as if nothing had come between. */
  paused?: StoredPrompt & { requestContext: [string, Json | undefined][]; shownSteps: number };
}

/** Those of sub-agents included. */
export const allCalls = (steps: ToolStep[]): Call[] =>
  steps.flatMap((step) => step.calls.flatMap((call) => [call, ...allCalls(call.delegate?.steps ?? [])]));

export interface Asking {
  call: Call;
  request: Request;
}

export const requestsOf = ({ steps }: { steps: ToolStep[] }): Asking[] =>
  allCalls(steps).flatMap((call) => [call.request, call.job].flatMap((request) => (request ? { call, request } : [])));

export const openRequestsOf = (run: { steps: ToolStep[] }): Asking[] =>
  requestsOf(run).filter(({ request }) => request.status === "open");

/** What the audit record says of how a request was settled. */
export const decisionOf = ({ id, kind, status, decidedBy, decidedAt, answer }: Request) => ({
  ...{ id, status, decidedAt },
  answer: kind === "question" ? answer : undefined,
  decidedBy: decidedBy?.userId,
  decidedByName: decidedBy?.name,
});

/** The tools that were started and never reported back. */
export const toolsInDoubt = ({ steps }: { steps: ToolStep[] }): string[] =>
  allCalls(steps).flatMap((call) => (call.isUnknown || (call.started && !call.output) ? [call.toolName] : []));

/** The tools with side effects that ran to their end. */
export const toolsThatRan = ({ steps }: { steps: ToolStep[] }): string[] =>
  allCalls(steps).flatMap((call) => (call.started && call.output && !hasFailed(call) ? [call.toolName] : []));

/** Those that a sub-agent ran before it failed, so that no answer reports them. */
export const toolsUnreported = (run: Run): string[] =>
  allCalls(run.steps).flatMap((call) => (call.delegate && hasFailed(call) ? toolsThatRan(call.delegate) : []));

/** The agent that made a call. */
export const callerOf = (run: Run, call: Call): string =>
  allCalls(run.steps).find(({ delegate }) => delegate?.steps.some(({ calls }) => calls.includes(call)))?.delegate
    ?.agent ?? run.agent;

/** All the files that go with the reply. */
export const filesOf = (run: Run): AttachedFile[] => [
  ...allCalls(run.steps).flatMap((call) => call.display?.files ?? []),
  ...(run.files ?? []).map(({ id, name, mimeType }) => ({ id, name, mimeType })),
];

export const hasFailed = ({ output }: Call): boolean => Boolean(output?.type.startsWith("error"));

export const hasFiles = (output: ToolOutput | undefined): boolean =>
  output?.type === "content" && output.value.some(({ type }) => type !== "text");

/** A file is only named. */
export function outputText(output: ToolOutput | undefined): string {
  if (!output || !("value" in output)) return "";
  if (output.type === "content")
    return output.value
      .map((part) => (part.type === "text" ? part.text : `[${("mediaType" in part && part.mediaType) || "file"}]`))
      .join("\n");
  return typeof output.value === "string" ? output.value : JSON.stringify(output.value);
}
