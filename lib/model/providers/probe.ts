import type { LanguageModelV4 } from "@ai-sdk/provider";
import { fromBase64 } from "../../support/bytes.ts";

/** What every version of a transcription model has in common. */
export interface Transcriber {
  doGenerate(call: { audio: Uint8Array; mediaType: string; abortSignal: AbortSignal }): PromiseLike<{ text: string }>;
}

/** The least that every provider accepts. */
const MAX_OUTPUT_TOKENS = 16;
/** Of a WAV file with one second of 16-bit sound at 8 kHz. */
const WAV = { header: "UklGRqQ+AABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YYA+AAA=", bytes: 16_044 };

/** The cheapest request that shows whether a model answers. It throws what the provider says. */
export async function askOnce(model: LanguageModelV4, abortSignal?: AbortSignal): Promise<void> {
  const { stream } = await model.doStream({
    prompt: [{ role: "user", content: [{ type: "text", text: "Reply with OK." }] }],
    maxOutputTokens: MAX_OUTPUT_TOKENS,
    abortSignal,
  });
  for await (const part of stream) if (part.type === "error") throw part.error;
}

export async function transcribeSilence(transcriber: Transcriber, abortSignal: AbortSignal): Promise<void> {
  const audio = new Uint8Array(WAV.bytes);
  audio.set(fromBase64(WAV.header));
  await transcriber.doGenerate({ audio, mediaType: "audio/wav", abortSignal });
}
