/** The models that messages, templates and the docs suggest. A test holds the files that cannot import this to it. */
export const SUGGESTED = {
  model: "anthropic/claude-sonnet-5-5",
  ocr: "anthropic/claude-haiku-5-5",
  transcription: "openai/gpt-transcribe",
};
