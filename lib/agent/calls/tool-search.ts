import type { LanguageModelV4 } from "@ai-sdk/provider";
import { generateText, type Tool, toolSearch } from "ai";
import { clip } from "../../support/text.ts";

/** About 1,500 tokens. Names let the model see at a glance whether a search is worth a step. */
const MAX_NAMES_CHARS = 6000;

const search = toolSearch({ maxResults: 8 });

export const searchFor = (names: string[]): Tool => ({
  ...search,
  title: "Find tools",
  description: `Loads more tools, by name or by keywords from their descriptions. You can call them in your next step. There are ${names.length}: ${clip(names.join(" "), MAX_NAMES_CHARS)}`,
});

/** A model that asks for one search and nothing else. */
const asking = (input: unknown): LanguageModelV4 => ({
  specificationVersion: "v4",
  provider: "threadline",
  modelId: "tool-search",
  supportedUrls: {},
  doStream: () => Promise.reject(new Error("It does not stream.")),
  doGenerate: async () => ({
    content: [{ type: "tool-call", toolCallId: "search", toolName: "", input: JSON.stringify(input) }],
    finishReason: { unified: "tool-calls", raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
    warnings: [],
  }),
});

/** The AI SDK runs a `toolSearch()` only inside a generation, so this makes one. No provider is called. */
export async function runSearch(tool: Tool, input: unknown, candidates: [string, Tool][], abortSignal: AbortSignal) {
  const deferred = candidates.map(([name, { description, inputSchema }]) => [
    name,
    { description: typeof description === "string" ? description : undefined, inputSchema, deferLoading: true },
  ]);
  const { content } = await generateText({
    model: asking(input),
    tools: { ...Object.fromEntries(deferred), "": { ...tool, needsApproval: false } },
    prompt: "Search.",
    telemetry: { isEnabled: false },
    abortSignal,
  });
  for (const part of content) {
    if (part.type === "tool-error") throw part.error;
    if (part.type !== "tool-result") continue;
    // Their descriptions come with the tools themselves in the next step.
    return { tools: (part.output as { tools: { name: string }[] }).tools.map(({ name }) => ({ name })) };
  }
  return { tools: [] };
}
