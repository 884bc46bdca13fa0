import type { OutputInterface } from "ai";
import type { Agent } from "../../config/agents.ts";
import { failedNote } from "../../reply/notices.ts";
import { type Call, hasFailed } from "../../store/run.ts";

/** The agent's `output`, if that is anything but text. */
export const structuredOutputOf = ({ output }: Agent): OutputInterface | undefined =>
  output?.name === "text" ? undefined : output;

/** A value as Markdown: a string as it is, and anything else as JSON in a code block. */
export function asMarkdown(value: unknown): string {
  if (typeof value === "string") return value;
  return `\`\`\`json\n${JSON.stringify(value, undefined, 2).replaceAll("```", "\\u0060``")}\n\`\`\``;
}

/** Any other tool's input is for that tool, and may hold what the person is not meant to see. */
const NAMED_AS_ANSWER = /answer|reply|respon[ds]/i;

/** How a reply ends when its run stops at a step with calls. That step's own text has been shown. */
export function lastWords(text: string, calls: Call[], known: Call | undefined): string {
  const answer = known ?? calls.findLast((call) => NAMED_AS_ANSWER.test(call.toolName) && !hasFailed(call));
  const values = Object.values(answer?.input ?? {});
  const failed = calls.filter(hasFailed).map(({ toolName }) => toolName);
  const words = values.length === 1 && typeof values[0] === "string" ? values[0] : answer?.input;
  const closing = [...(values.length ? [asMarkdown(words)] : []), ...(failed.length ? [failedNote(failed)] : [])];
  return closing.join("\n\n") || (text.trim() ? "" : "Done.");
}
