import type { ToolStep } from "./state.ts";
import type { AssistantContent } from "./step-content.ts";

/** Nine letters or digits, which is the strictest form that a provider asks for. */
const callId = (step: number, call: number) => `c${String(step).padStart(4, "0")}${String(call).padStart(4, "0")}`;

/**
 * A step as another model than its own can take it. Reasoning is signed for its own provider, metadata points at
 * items that only that one has stored, and what a provider's own tools found can be passed on only as text.
 */
export function portable({ text, content, calls }: ToolStep, index: number): ToolStep {
  const renamed = calls.map((call, place) => ({ ...call, toolCallId: callId(index, place) }));
  const words = content.flatMap((part): AssistantContent => {
    if (part.type === "tool-result")
      return [{ type: "text", text: `[${part.toolName}: ${JSON.stringify(part.output)}]` }];
    return part.type === "text" ? [{ type: "text", text: part.text }] : [];
  });
  const asked = renamed.map(({ toolCallId, toolName, input }) => ({
    type: "tool-call" as const,
    toolCallId,
    toolName,
    input,
  }));
  return { text, content: [...words, ...asked], calls: renamed };
}
