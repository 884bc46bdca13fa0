import type { LanguageModelV4ToolResultOutput } from "@ai-sdk/provider";
import type { ModelMessage, Tool } from "ai";
import { createToolModelOutput, mapToolResultOutput, parseToolCall } from "ai/internal";
import type { ToolContext } from "../config/options.ts";
import { clip } from "../support/text.ts";
import { abortingAfter, unlessAborted } from "../support/time.ts";
import { type Call, outputText } from "./state.ts";

/** About 8,000 tokens. */
const MAX_RESULT_CHARS = 32_000;

export interface Invocation {
  toolCallId: string;
  messages: ModelMessage[];
  context: ToolContext;
}

/** Returns the input as the tool's schema reads it, or throws what is wrong with it. */
export async function validInput(call: Call, tool: Tool, messages: ModelMessage[]): Promise<unknown> {
  const { toolCallId, toolName } = call;
  const input = typeof call.input === "string" ? call.input : JSON.stringify(call.input);
  const toolCall = { type: "tool-call" as const, toolCallId, toolName, input };
  const tools = { [toolName]: tool };
  const parsed = await parseToolCall({ toolCall, tools, messages, repairToolCall: undefined, instructions: undefined });
  if (parsed.invalid) throw parsed.error;
  return parsed.input;
}

async function lastResult(tool: Tool, input: unknown, options: Invocation & { abortSignal: AbortSignal }) {
  const result = await tool.execute?.(input, options);
  if (typeof result?.[Symbol.asyncIterator] !== "function") return result;
  let last: unknown;
  for await (const output of result) last = output;
  return last;
}

export async function execute(
  tool: Tool,
  input: unknown,
  invocation: Invocation,
  timeoutMs: number,
  signal: AbortSignal,
) {
  return abortingAfter(timeoutMs, signal, async ({ signal: abortSignal }) => {
    abortSignal.throwIfAborted();
    return unlessAborted(lastResult(tool, input, { ...invocation, abortSignal }), abortSignal);
  });
}

export async function toOutput(call: Call, tool: Tool, input: unknown, result: unknown) {
  const output = await createToolModelOutput({
    toolCallId: call.toolCallId,
    input,
    output: result,
    tool,
    errorMode: "none",
  });
  // What the model sees now must be what a checkpoint would give it later.
  return JSON.parse(
    JSON.stringify(mapToolResultOutput({ output, downloadedAssets: {} })),
  ) as LanguageModelV4ToolResultOutput;
}

/** Images that a tool made for the model are left whole, as their size says nothing about their tokens. */
export function cutForModel(output: LanguageModelV4ToolResultOutput): LanguageModelV4ToolResultOutput {
  const hasFile = output.type === "content" && output.value.some((part) => part.type === "file");
  const text = outputText(output);
  if (hasFile || text.length <= MAX_RESULT_CHARS) return output;
  const note = `[Cut: these are the first ${MAX_RESULT_CHARS} of ${text.length} characters.]`;
  return {
    type: output.type.startsWith("error") ? "error-text" : "text",
    value: `${clip(text, MAX_RESULT_CHARS)}\n${note}`,
  };
}
