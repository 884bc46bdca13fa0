import type { LanguageModelV4FinishReason } from "@ai-sdk/provider";
import { BrokenStream } from "../../model/error.ts";
import { isNormalEnd, isPause } from "../../model/finish-reason.ts";
import { generatedFilesIn } from "../output/generated-files.ts";
import { type Content, callsIn } from "./response.ts";

/** Why a model's text is not whole. `provider` is any reason of the provider's own. */
export type Cut = "length" | "content-filter" | "budget" | "provider" | "steps";

/** Nothing, for a response that is whole. It throws for one that is worth another try. */
export function cutOf(
  { text, content }: { text: string; content: Content },
  reason: LanguageModelV4FinishReason | undefined,
  cap: "length" | "budget",
  mayBeEmpty = false,
): Cut | undefined {
  const unified = reason?.unified;
  // A connection that closes early ends the stream with no reason from the provider.
  if (!unified || unified === "error" || unified === "interrupted" || (unified === "other" && !reason.raw)) {
    throw new BrokenStream("The model's stream ended before its answer did");
  }
  if (unified === "content-filter") return unified;
  const hasAnswer = text.trim() || generatedFilesIn(content).length;
  if (unified === "length" && hasAnswer) return cap;
  if (callsIn(content).length) return undefined;
  if (isPause(reason.raw)) return "provider";
  if (!hasAnswer && !(mayBeEmpty && isNormalEnd(reason))) throw new Error(`The model returned nothing (${unified})`);
  const ranOwnTools = unified === "tool-calls" && content.some(({ type }) => type === "tool-call");
  return isNormalEnd(reason) || ranOwnTools ? undefined : "provider";
}
