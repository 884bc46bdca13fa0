import type { ModelMessage, ToolResultPart } from "ai";
import { estimateTokens } from "../support/text.ts";
import { FILE_TOKENS, fileTokens } from "./file-tokens.ts";

/** Code and tables have more tokens than the estimate gives them. */
export const MARGIN = 1.25;
/** Reserved for a call's output at first. Every provider takes a cap below it. */
export const OUTPUT_TOKENS = 4096;

/** What a model call is about to send. */
export interface Metered {
  prompt: ModelMessage[];
  toolTokens?: number | undefined;
  maxOutputTokens?: number | undefined;
}

type Part = Exclude<ModelMessage["content"], string>[number];

const ofJson = (value: unknown) => estimateTokens(JSON.stringify(value) ?? "");

/** A provider's tool returns an image as one long string, which its model is not given as text. */
const withoutBytes = (_key: string, value: unknown) =>
  typeof value === "string" && value.length > 50_000 && !/\s/.test(value.slice(0, 1000)) ? "" : value;

export function estimateToolOutput(output: ToolResultPart["output"]): number {
  if (output.type !== "content") return ofJson(output);
  return output.value.reduce((sum, each) => sum + (each.type === "text" ? estimateTokens(each.text) : FILE_TOKENS), 0);
}

function ofPart(part: Part, role: ModelMessage["role"]): number {
  if (part.type === "text" || part.type === "reasoning") return estimateTokens(part.text);
  if (part.type === "tool-call") return ofJson(part.input);
  if (part.type === "file") return fileTokens(part);
  if (part.type === "image" || part.type === "reasoning-file") return FILE_TOKENS;
  if (part.type !== "tool-result") return 0;
  return role === "tool" ? estimateToolOutput(part.output) : estimateTokens(JSON.stringify(part.output, withoutBytes));
}

const ofMessage = ({ role, content }: ModelMessage): number =>
  typeof content === "string" ? estimateTokens(content) : content.reduce((sum, part) => sum + ofPart(part, role), 0);

/** A call's input tokens, and those of them that every call of its agent has. */
export function estimateInput({ prompt, toolTokens = 0 }: Metered) {
  const [first = 0, ...rest] = prompt.map(ofMessage);
  const total = rest.reduce((sum, tokens) => sum + tokens, toolTokens + first);
  return { total, fixed: toolTokens + (prompt[0]?.role === "system" ? first : 0) };
}

/** Not rounded, as output arrives in small pieces. */
export const estimateOutput = (piece: string): number =>
  /\P{ASCII}/u.test(piece) ? estimateTokens(piece) : piece.length / 4;
