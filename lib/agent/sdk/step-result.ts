import {
  type ContentPart,
  DefaultGeneratedFile,
  type GenerateTextEndEvent,
  type LanguageModelUsage,
  type StepResult,
  type ToolSet,
} from "ai";
import { type Call, hasFailed, outputText, type ToolOutput, type ToolStep } from "../../store/run.ts";
import { messagesOf } from "../transcript.ts";

// Steps in the AI SDK's own shape, for `prepareStep`, `stopWhen`, callbacks and telemetry. They are made from what is
// stored, so that they are there after a crash or an approval too.

export type SdkStep = StepResult<ToolSet>;
type Part = ContentPart<ToolSet>;

/** What a tool returned or threw, while the process that ran it lasts. */
export type Returned = ({ output: unknown } | { error: unknown }) & { ms: number };

type Identity = Pick<SdkStep, "callId" | "stepNumber" | "runtimeContext" | "toolsContext" | "model">;

const plainValue = (output: ToolOutput) => (output.type === "json" ? output.value : outputText(output));

function contentOf({ content, calls, report }: ToolStep, returned: Map<string, Returned>): Part[] {
  const written = content.flatMap((part): object[] => {
    if (part.type === "tool-approval-request") return [];
    const { providerOptions: providerMetadata, ...rest } = part;
    if (part.type === "file" || part.type === "reasoning-file") {
      const file = new DefaultGeneratedFile({ data: part.data as string, mediaType: part.mediaType });
      return [{ type: part.type, file, providerMetadata }];
    }
    if (part.type !== "tool-result") return [{ ...rest, providerMetadata }];
    return [{ ...rest, output: plainValue(part.output), providerExecuted: true, providerMetadata }];
  });
  const resultOf = (call: Call): object[] => {
    const { toolCallId, toolName, input, output, request } = call;
    const toolCall = { type: "tool-call", toolCallId, toolName, input };
    if (!output) return request ? [{ type: "tool-approval-request", approvalId: request.id, toolCall }] : [];
    const own = returned.get(call.id);
    if (hasFailed(call))
      return [{ ...toolCall, type: "tool-error", error: own && "error" in own ? own.error : outputText(output) }];
    return [{ ...toolCall, type: "tool-result", output: own && "output" in own ? own.output : plainValue(output) }];
  };
  return [...written, ...(report?.sources ?? []), ...calls.flatMap(resultOf)] as Part[];
}

/** The lists that a step and a whole run both have. */
function listsOf(content: Part[]) {
  const toolCalls = content.filter((part) => part.type === "tool-call");
  const toolResults = content.filter((part) => part.type === "tool-result");
  return {
    content,
    files: content.flatMap((part) => (part.type === "file" ? part.file : [])),
    sources: content.filter((part) => part.type === "source"),
    toolCalls,
    staticToolCalls: toolCalls.filter((call) => !call.dynamic),
    dynamicToolCalls: toolCalls.filter((call) => call.dynamic === true),
    toolResults,
    staticToolResults: toolResults.filter((result) => !result.dynamic),
    dynamicToolResults: toolResults.filter((result) => result.dynamic === true),
  };
}

function totalUsage(usages: LanguageModelUsage[]): LanguageModelUsage {
  const sum = (pick: (usage: LanguageModelUsage) => number | undefined) =>
    usages.some((usage) => pick(usage) !== undefined)
      ? usages.reduce((total, usage) => total + (pick(usage) ?? 0), 0)
      : undefined;
  return {
    inputTokens: sum((usage) => usage.inputTokens),
    outputTokens: sum((usage) => usage.outputTokens),
    totalTokens: sum((usage) => usage.totalTokens),
    inputTokenDetails: {
      noCacheTokens: sum((usage) => usage.inputTokenDetails.noCacheTokens),
      cacheReadTokens: sum((usage) => usage.inputTokenDetails.cacheReadTokens),
      cacheWriteTokens: sum((usage) => usage.inputTokenDetails.cacheWriteTokens),
    },
    outputTokenDetails: {
      textTokens: sum((usage) => usage.outputTokenDetails.textTokens),
      reasoningTokens: sum((usage) => usage.outputTokenDetails.reasoningTokens),
    },
  };
}

export function toSdkStep(step: ToolStep, identity: Identity, returned: Map<string, Returned>): SdkStep {
  const { report, calls } = step;
  const { response = { id: "", modelId: identity.model.modelId, at: Date.now() } } = report ?? {};
  const content = contentOf(step, returned);
  const reasoning = step.content.filter((part) => part.type === "reasoning");
  const toolMs = calls.map(({ id, toolCallId }) => [toolCallId, returned.get(id)?.ms ?? 0] as const);
  const responseTimeMs = report?.performance.responseTimeMs ?? 0;
  return {
    ...identity,
    ...listsOf(content),
    model: report?.model ?? identity.model,
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    reasoning,
    reasoningText: reasoning.map(({ text }) => text).join("") || undefined,
    finishReason: report?.finishReason ?? (calls.length ? "tool-calls" : "length"),
    rawFinishReason: report?.rawFinishReason,
    usage: report?.usage ?? totalUsage([]),
    performance: {
      ...{ effectiveOutputTokensPerSecond: 0, effectiveTotalTokensPerSecond: 0, responseTimeMs },
      ...{ outputTokensPerSecond: undefined, inputTokensPerSecond: undefined, timeToFirstOutputMs: undefined },
      ...report?.performance,
      stepTimeMs: responseTimeMs + Math.max(0, ...toolMs.map(([, ms]) => ms)),
      toolExecutionMs: Object.fromEntries(toolMs),
    },
    warnings: report?.warnings,
    request: {},
    response: {
      id: response.id,
      modelId: response.modelId,
      timestamp: new Date(response.at),
      messages: messagesOf(step),
    },
    providerMetadata: report?.providerMetadata,
  };
}

export function toSdkEnd(steps: SdkStep[], finalStep: SdkStep): GenerateTextEndEvent {
  const usage = totalUsage(steps.map((step) => step.usage));
  return {
    ...finalStep,
    ...listsOf(steps.flatMap((step) => step.content)),
    usage,
    totalUsage: usage,
    warnings: steps.flatMap((step) => step.warnings ?? []),
    responseMessages: steps.flatMap((step) => step.response.messages),
    steps,
    finalStep,
  };
}
