import type { LanguageModelV4FinishReason } from "@ai-sdk/provider";

/** What servers that copy OpenAI's API call a normal end, and the SDK reads as "other". */
const NORMAL_END = /^(stop|stop_sequence|end_turn|eos|eos_token|complete|completed)$/i;

/** Anthropic's own tools have run long, and it wants to be asked again. The SDK reads that as a normal stop. */
export const isPause = (rawReason: string | undefined): boolean => rawReason === "pause_turn";

export const isNormalEnd = (reason: LanguageModelV4FinishReason): boolean =>
  reason.unified === "stop" ? !isPause(reason.raw) : reason.unified === "other" && NORMAL_END.test(reason.raw ?? "");
