import type { OutputInterface } from "ai";
import type { Agent } from "../../config/agents.ts";
import type { SdkStep } from "./step-result.ts";

/** The agent's `output`, if that is anything but text. */
export const structuredOutputOf = ({ output }: Agent): OutputInterface | undefined =>
  output?.name === "text" ? undefined : output;

/** A value as Markdown: a string as it is, and anything else as JSON in a code block. */
export function asMarkdown(value: unknown): string {
  if (typeof value === "string") return value;
  return `\`\`\`json\n${JSON.stringify(value, undefined, 2).replaceAll("```", "\\u0060``")}\n\`\`\``;
}

/** What a model said through the call that ended its run, such as `finalAnswer({ answer })`. */
export function answerIn({ toolCalls }: SdkStep): string {
  const { input = {} } = toolCalls.at(-1) ?? {};
  const values = Object.values(input ?? {});
  return values.length ? asMarkdown(values.length === 1 && typeof values[0] === "string" ? values[0] : input) : "Done.";
}
