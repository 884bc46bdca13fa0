import type { LanguageModelV4, SharedV4ProviderOptions as ProviderOptions } from "@ai-sdk/provider";
import type { ToolSet } from "ai";
import type { StepReport } from "../../store/run.ts";

const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Later options win, at every depth. */
export function mergeOptions<Options>(earlier: Options, later: Options | undefined): Options {
  if (!isPlain(earlier) || !isPlain(later)) return later === undefined ? earlier : later;
  const merged = Object.entries(later).map(([key, value]) => [key, mergeOptions(earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(merged) };
}

const isClaude = ({ provider, modelId }: LanguageModelV4) => /anthropic|claude/i.test(`${provider} ${modelId}`);

/** These refuse their own reasoning if the tools or the messages before it have changed. */
export const bindsReasoning = ({ modelId }: LanguageModelV4): boolean =>
  /claude-(?:(?:opus|sonnet)-5[-.][5-9]|fable-5[-.][1-9]|[a-z]+-[6-9])(?!\d)/.test(modelId);

/** Code that Anthropic runs for the model goes on only in the container in which it began. */
export function sameContainer(reports: (StepReport | undefined)[]): ProviderOptions | undefined {
  const containers = reports.map((report) => report?.providerMetadata?.anthropic?.container as { id?: string } | null);
  const id = containers.findLast((container) => container?.id)?.id;
  return id ? { anthropic: { container: { id } } } : undefined;
}

/** What the loop needs of a provider. The agent's own options override it. */
export function neededOptions(model: LanguageModelV4, tools: ToolSet = {}): ProviderOptions | undefined {
  // Pings are the only sign of life while Claude thinks.
  if (isClaude(model)) return { anthropic: { includePings: true } };
  const asksForApprovals = Object.values(tools).some(
    ({ id, args }) => id === "openai.mcp" && (args?.requireApproval ?? "never") !== "never",
  );
  // OpenAI takes an approval only for a request that it has stored.
  return asksForApprovals ? { openai: { store: true } } : undefined;
}
