import {
  asSchema,
  InvalidToolInputError,
  type ModelMessage,
  type Experimental_SandboxSession as Sandbox,
  type Tool,
} from "ai";
import type { Agent } from "../../config/agents.ts";
import type { ToolContext } from "../../config/options.ts";
import type { Call } from "../../store/run.ts";
import { abortingAfter, unlessAborted } from "../../support/time.ts";

export interface Invocation {
  toolCallId: string;
  messages: ModelMessage[];
  context: ToolContext;
  experimental_sandbox?: Sandbox | undefined;
}

/** Returns the input as the tool's schema reads it, or throws what is wrong with it. */
export async function validInput({ toolName, input }: Call, tool: Tool, agent: Agent): Promise<unknown> {
  const result = (await asSchema(tool.inputSchema).validate?.(input)) ?? { success: true, value: input };
  if (!result.success)
    throw new InvalidToolInputError({ toolName, toolInput: JSON.stringify(input), cause: result.error });
  const refine = agent.experimental_refineToolInput?.[toolName];
  return refine ? refine(result.value) : result.value;
}

/** The bot's context, with the tool's entry in `toolsContext` over it. It throws if the tool's schema refuses that. */
export async function contextFor(
  { contextSchema }: Tool,
  ours: ToolContext,
  own: object | undefined,
): Promise<ToolContext> {
  const result = contextSchema && (await asSchema<object>(contextSchema).validate?.(own ?? ours));
  if (result && !result.success)
    throw new Error("The tool's context does not match its contextSchema.", { cause: result.error });
  return own ? { ...ours, ...(result?.value ?? own) } : ours;
}

export async function lastResult(tool: Tool, input: unknown, options: Invocation & { abortSignal: AbortSignal }) {
  const result = await tool.execute?.(input, options);
  if (typeof result?.[Symbol.asyncIterator] !== "function") return result;
  let last: unknown;
  for await (const output of result) last = output;
  return last;
}

/** Gives up on a tool after its time, whether or not it heeds its signal. */
export const withinTime = (timeoutMs: number, signal: AbortSignal, work: (signal: AbortSignal) => Promise<unknown>) =>
  abortingAfter(timeoutMs, signal, async ({ signal: abortSignal }) => {
    abortSignal.throwIfAborted();
    return unlessAborted(work(abortSignal), abortSignal);
  });
