import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { AssistantModelMessage, ToolContent, ToolModelMessage } from "ai";
import { stubOf } from "../prompt/results.ts";
import { type AssistantParts, type Call, hasFailed, outputText, type ToolOutput, type ToolStep } from "../store/run.ts";
import { clip } from "../support/text.ts";
import { MAX_RESULT_CHARS } from "./calls/tool-output.ts";

export type ResponseMessage = AssistantModelMessage | ToolModelMessage;

/** Nine letters or digits, which is the strictest form that a provider asks for. */
const callId = (step: number, call: number) => `c${String(step).padStart(4, "0")}${String(call).padStart(4, "0")}`;

/**
 * A step as another model than its own can take it. Reasoning is signed for its own provider, metadata points at
 * items that only that one has stored, and what a provider's own tools found can be passed on only as text.
 */
function portable({ text, content, calls }: ToolStep, index: number): ToolStep {
  const renamed = calls.map((call, place) => ({ ...call, toolCallId: callId(index, place), approvalId: undefined }));
  const words = content.flatMap((part): AssistantParts => {
    if (part.type === "tool-result")
      return [{ type: "text", text: `[${part.toolName}: ${clip(outputText(part.output), MAX_RESULT_CHARS)}]` }];
    return part.type === "text" && part.text ? [{ type: "text", text: part.text }] : [];
  });
  const asked = renamed.map(({ toolCallId, toolName, input }) => ({
    type: "tool-call" as const,
    toolCallId,
    toolName,
    input: typeof input === "object" ? input : {},
  }));
  return { text, content: [...words, ...asked], calls: renamed };
}

const shrunk = (call: Call): ToolOutput => ({
  type: hasFailed(call) ? "error-text" : "text",
  value: stubOf(call.id, outputText(call.output)),
});

export function messagesOf({ content, calls, dropsReasoning }: ToolStep): ResponseMessage[] {
  const results = calls.flatMap((call): ToolContent => {
    const { toolCallId, toolName, output, approvalId } = call;
    if (!output) return [];
    if (approvalId)
      return [{ type: "tool-approval-response", approvalId, approved: !hasFailed(call), providerExecuted: true }];
    const asked = content.find((part) => part.type === "tool-call" && part.toolCallId === toolCallId);
    const providerOptions = asked?.type === "tool-call" ? asked.providerOptions : undefined;
    return [
      { type: "tool-result", toolCallId, toolName, output: call.isShrunk ? shrunk(call) : output, providerOptions },
    ];
  });
  const kept = dropsReasoning ? content.filter(({ type }) => type !== "reasoning") : content;
  return [
    { role: "assistant", content: kept },
    ...(results.length ? [{ role: "tool" as const, content: results }] : []),
  ];
}

/** The steps from `from` on, as messages for this model. `readAfter` gives what came after so many of them. */
export function transcript<Between = never>(
  steps: ToolStep[],
  model: LanguageModelV4,
  fallback?: number,
  from = 0,
  readAfter: (steps: number) => Between[] = () => [],
): (ResponseMessage | Between)[] {
  return steps.slice(from).flatMap((step, index) => {
    const isOwn = step.fallback === fallback && (step.report?.model.provider ?? model.provider) === model.provider;
    // An approval that the provider may have acted on must not be given again.
    const isInDoubt = step.calls.some((call) => call.approvalId && call.isUnknown);
    return [...messagesOf(isOwn && !isInDoubt ? step : portable(step, from + index)), ...readAfter(from + index + 1)];
  });
}
