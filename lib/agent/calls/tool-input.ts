import type { LanguageModelStreamPart, ModelMessage, ToolSet } from "ai";
import { unlessAborted } from "../../support/time.ts";
import type { RunContext } from "../context.ts";
import type { Callbacks } from "../sdk/callbacks.ts";

/** Tells tools of their input while the model writes it. Nothing, if none of them listens. */
export function toolInputCallbacks(
  tools: ToolSet,
  turn: RunContext,
  callbacks: Callbacks,
  messages: () => ModelMessage[],
) {
  if (!Object.values(tools).some((tool) => tool.onInputStart || tool.onInputDelta || tool.onInputAvailable))
    return undefined;
  const names = new Map<string, string>();
  const optionsFor = (toolCallId: string, name: string) => ({
    toolCallId,
    messages: messages(),
    abortSignal: turn.signal,
    context: { ...turn.context, ...callbacks.contexts.toolsContext[name] },
  });

  async function tell(part: LanguageModelStreamPart): Promise<void> {
    if (part.type === "tool-input-start") {
      names.set(part.id, part.toolName);
      await tools[part.toolName]?.onInputStart?.(optionsFor(part.id, part.toolName));
    } else if (part.type === "tool-input-delta") {
      const name = names.get(part.id) ?? "";
      await tools[name]?.onInputDelta?.({ ...optionsFor(part.id, name), inputTextDelta: part.delta });
    } else if (part.type === "tool-call" && !part.invalid) {
      await tools[part.toolName]?.onInputAvailable?.({
        ...optionsFor(part.toolCallId, part.toolName),
        input: part.input as never,
      });
    }
  }
  return (part: LanguageModelStreamPart) =>
    part.type.startsWith("tool-") ? unlessAborted(tell(part), turn.signal) : undefined;
}
