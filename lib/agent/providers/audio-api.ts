import type { Fetch } from "../../contract/host.ts";
import { fileToSend } from "../../support/bytes.ts";
import type { Transcriber } from "../model.ts";

/** The API tells the format by the file's name. */
const EXTENSIONS: Record<string, string> = { mpeg: "mp3", mp4: "m4a" };

/** OpenAI's transcription endpoint, which many servers copy. The compatible provider lacks it, and OpenAI's own is large. */
export function createTranscriber(
  model: string,
  { apiKey, baseURL = "https://api.openai.com/v1", fetch }: { apiKey?: string; baseURL?: string; fetch: Fetch },
): Transcriber {
  return {
    async doGenerate({ audio, mediaType, abortSignal: signal }) {
      const [, format = ""] = mediaType.split("/");
      const body = new FormData();
      body.set("model", model);
      body.set("file", fileToSend(audio, `audio.${EXTENSIONS[format] ?? format}`, mediaType));
      const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
      const url = `${baseURL}/audio/transcriptions`;
      const response = await fetch(url, { method: "POST", headers, body, signal });
      const answer = await response.text();
      const { text, usage } = JSON.parse(response.ok ? answer : "{}");
      if (typeof text === "string") return { text, usage };
      throw Object.assign(new Error(`No transcript came (HTTP ${response.status})`), { statusCode: response.status });
    },
  };
}
