import type { ChainStep, ReplyPart } from "../contract/reply.ts";
import {
  type AssistantParts,
  type Call,
  hasFailed,
  outputText,
  type ProviderCall,
  type Run,
  type ToolStep,
} from "../store/run.ts";
import { clip } from "../support/text.ts";

const MAX_TERMINAL_CHARS = 4000;

const field = (call: Call, name: string): unknown => (call.input as Record<string, unknown> | null)?.[name];

const reasoningIn = (content: AssistantParts): ReplyPart[] =>
  content.flatMap((part) =>
    part.type === "reasoning" && part.text ? [{ type: part.type, text: part.text, state: "completed" }] : [],
  );

function chainStep(call: Call): ChainStep {
  const unfinished = (call.job?.turn ? call.job : call.request)?.status === "open" ? "waiting" : "running";
  const status = call.output ? (hasFailed(call) ? "error" : "done") : unfinished;
  const step = { type: "tool", id: call.id, toolName: call.toolName, displayName: call.displayName, status } as const;
  return call.isRefused ? { ...step, refusal: call.request?.status === "denied" ? "denied" : "other" } : step;
}

function partsOfCall(call: Call): ReplyPart[] {
  const { id, toolName, request, job, delegate, output } = call;
  const parts: ReplyPart[] = [];
  const command = field(call, "command");
  if (request?.kind === "approval") {
    const { input, isRepeat, status, decidedBy } = request;
    const approvers = request.isConfirmation ? undefined : request.approvers;
    parts.push({
      ...{ type: "confirmation", id, requestId: request.id, toolName, displayName: call.displayName },
      ...{ input, isRepeat, approvers, status, decidedBy: decidedBy?.userId, decidedByName: decidedBy?.name },
    });
  }
  if (request?.kind === "question") {
    const choices = (field(call, "choices") ?? []) as string[];
    parts.push({
      type: "ask_user_question",
      requestId: request.id,
      question: String(field(call, "question")),
      choices,
      status: request.status,
      answer: request.answer,
    });
  }
  if (job?.turn) parts.push({ type: "job", id, title: job.title, status: job.status, expiresAt: job.expiresAt });
  if (delegate) {
    const answer: ReplyPart[] = output ? [{ type: "text", text: outputText(output) }] : [];
    parts.push({
      type: "subagent",
      agent: delegate.agent,
      task: String(field(call, "task")),
      parts: [...partsOfSteps(delegate.steps), ...answer],
    });
  }
  if (typeof command === "string" && output)
    parts.push({ type: "terminal", id, command, output: clip(outputText(output), MAX_TERMINAL_CHARS) });
  return parts;
}

export function partsOfSteps(steps: ToolStep[], providerCalls: ProviderCall[] = []): ReplyPart[] {
  const ofProvider = (index: number) => providerCalls.filter(({ step }) => step === index).map(chainStep);
  const chain = steps.flatMap(({ text, calls }, index): ChainStep[] => [
    ...ofProvider(index),
    ...(text.trim() ? [{ type: "text" as const, text }] : []),
    ...calls.map(chainStep),
  ]);
  chain.push(...ofProvider(steps.length));
  return [
    ...steps.flatMap((step) => reasoningIn(step.content)),
    ...(chain.length ? [{ type: "chain" as const, steps: chain }] : []),
    ...steps.flatMap((step) => step.calls.flatMap(partsOfCall)),
  ];
}

/** All of a reply but its closing text, which is stored as history. */
export function partsOf(run: Run, closing: AssistantParts = [], contextWindow?: number): ReplyPart[] {
  const { inputTokens, outputTokens, cachedTokens, lastInputTokens } = run.usage;
  return [
    { type: "user_message", text: run.asked.text, sender: run.requester.name ?? run.requester.userId },
    ...partsOfSteps(run.steps, run.providerCalls),
    ...reasoningIn(closing),
    ...(run.sources ?? []),
    {
      type: "context",
      inputTokens,
      outputTokens,
      cachedTokens,
      windowShare: contextWindow && lastInputTokens / contextWindow,
    },
  ];
}
