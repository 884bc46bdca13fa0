import type { LanguageModelV4CallOptions, LanguageModelV4Message } from "@ai-sdk/provider";
import { estimateTokens } from "../support/text.ts";
import { FILE_TOKENS, fileTokens } from "./file-tokens.ts";

/** Code and tables have more tokens than the estimate gives them. */
export const MARGIN = 1.25;
/** Reserved for a call's output at first. Every provider takes a cap below it. */
export const OUTPUT_TOKENS = 4096;

type Part = Exclude<LanguageModelV4Message["content"], string>[number];

const ofJson = (value: unknown) => estimateTokens(JSON.stringify(value) ?? "");

function ofPart(part: Part): number {
  if (part.type === "text" || part.type === "reasoning") return estimateTokens(part.text);
  if (part.type === "tool-call") return ofJson(part.input);
  if (part.type === "file") return fileTokens(part);
  if (part.type !== "tool-result") return FILE_TOKENS;
  const { output } = part;
  if (output.type !== "content") return ofJson(output);
  return output.value.reduce((sum, each) => sum + (each.type === "text" ? estimateTokens(each.text) : FILE_TOKENS), 0);
}

const ofMessage = ({ content }: LanguageModelV4Message): number =>
  typeof content === "string" ? estimateTokens(content) : content.reduce((sum, part) => sum + ofPart(part), 0);

const sizes = new WeakMap<object, number>();

function ofTool(tool: object): number {
  const tokens = sizes.get(tool) ?? ofJson(tool);
  sizes.set(tool, tokens);
  return tokens;
}

/** A call's input tokens, and those of them that every call of its agent has. */
export function estimateInput({ prompt, tools }: LanguageModelV4CallOptions) {
  const [first, ...rest] = prompt.map(ofMessage);
  const ofTools = tools?.reduce((sum, tool) => sum + ofTool(tool), 0) ?? 0;
  const total = rest.reduce((sum, tokens) => sum + tokens, ofTools + (first ?? 0));
  return { total, fixed: ofTools + (prompt[0]?.role === "system" ? (first ?? 0) : 0) };
}

/** Not rounded, as output arrives in small pieces. */
export const estimateOutput = (piece: string): number =>
  /\P{ASCII}/u.test(piece) ? estimateTokens(piece) : piece.length / 4;
