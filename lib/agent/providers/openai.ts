import { OpenAIResponsesLanguageModel } from "@ai-sdk/openai/internal";
import type { Fetch } from "../../contract/host.ts";

interface Connection {
  apiKey?: string | undefined;
  baseURL?: string | undefined;
  fetch: Fetch;
}

/** Only the text model. The package's own factory brings speech, images and realtime along, which a Worker pays for. */
export const createOpenAI =
  ({ apiKey, baseURL = "https://api.openai.com/v1", fetch }: Connection) =>
  (name: string) =>
    new OpenAIResponsesLanguageModel(name, {
      provider: "openai.responses",
      url: ({ path }) => baseURL + path,
      headers: () => ({ authorization: `Bearer ${apiKey}` }),
      fetch,
      fileIdPrefixes: ["file-"],
    });
