import type { LanguageModelV4Prompt, LanguageModelV4ToolResultOutput } from "@ai-sdk/provider";
import type { Task } from "../contract/adapter.ts";
import type { Author, Json } from "../contract/message.ts";
import type { RequestStatus } from "../contract/reply.ts";
import type { Content } from "../reply/content.ts";
import type { Payer } from "../store/budgets.ts";
import type { AssistantContent } from "./step-content.ts";

/** Something that only a person can settle. */
export interface Request {
  id: string;
  kind: "approval" | "question";
  status: RequestStatus;
  expiresAt: number;
  /** Left out: the platform's default. */
  approvers?: string[] | undefined;
  /** An earlier call of the same tool has an unknown outcome. */
  isRepeat?: boolean;
  /** The input as the tool will get it, after its schema has dropped and filled in fields. */
  input?: unknown;
  decidedBy?: Author;
  answer?: string | undefined;
  /** The platform message that shows it. */
  cardId?: string | undefined;
}

/** What people are shown of a call. */
export interface CallDisplay {
  /** The reference of the turn that shows it. */
  turn: string;
  post?: Content;
  task?: Task;
  title?: string;
  text?: string;
  files?: { id: string; name: string; mimeType: string }[];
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
  output?: LanguageModelV4ToolResultOutput;
  isUnknown?: boolean;
  /** It was not allowed to run. */
  isRefused?: boolean;
  request?: Request;
  /** The steps of the agent that it delegated to. */
  delegate?: { agent: string; steps: ToolStep[] };
  display?: CallDisplay;
}

/** A model step that asked for tools. */
export interface ToolStep {
  text: string;
  content: AssistantContent;
  calls: Call[];
  /** Which fallback wrote it, counted from 1. Missing for the agent's own model. */
  fallback?: number | undefined;
}

/** An agent's work on one question. It outlasts its turn when it waits for a person. */
export interface Run {
  /** The reference of the turn that began it. */
  id: string;
  agent: string;
  /** The name of the model that its caller picked in place of the agent's. */
  model?: string | undefined;
  requester: Author;
  payer?: Payer | undefined;
  asked: { id: string; text: string };
  /** Several people are talking, so the agent may stay silent. */
  maySkip?: boolean | undefined;
  steps: ToolStep[];
  /** The text so far of a step that the host's time limit cut off. The model goes on from it. */
  begun?: string | undefined;
  usage: { inputTokens: number; outputTokens: number; lastInputTokens: number };
  /** Set when it waits: what a later turn needs in order to go on as if nothing had come between. */
  paused?: { prompt: LanguageModelV4Prompt; requestContext: [string, Json | undefined][]; shownSteps: number };
}

/** Those of sub-agents included. */
export const allCalls = (steps: ToolStep[]): Call[] =>
  steps.flatMap((step) => step.calls.flatMap((call) => [call, ...allCalls(call.delegate?.steps ?? [])]));

export const callsWithRequests = (run: Run) =>
  allCalls(run.steps).filter((call): call is Call & { request: Request } => Boolean(call.request));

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

export const hasFailed = ({ output }: Call): boolean => Boolean(output?.type.startsWith("error"));

export function outputText(output: LanguageModelV4ToolResultOutput | undefined): string {
  if (!output || !("value" in output)) return "";
  return typeof output.value === "string" ? output.value : JSON.stringify(output.value);
}
