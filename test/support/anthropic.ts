import { createAnthropic } from "@ai-sdk/anthropic";

// Anthropic's Messages API, for the real provider package to talk to.

export const text = (words, citations = []) => [
  { type: "text", text: "" },
  ...citations.map((citation) => ({ type: "citations_delta", citation })),
  { type: "text_delta", text: words },
];
export const thinking = (words, signature = "signed") => [
  { type: "thinking", thinking: "" },
  { type: "thinking_delta", thinking: words },
  { type: "signature_delta", signature },
];
export const toolUse = (name, input, more = {}) => [
  { type: "tool_use", id: `toolu_${name}_${crypto.randomUUID().slice(0, 8)}`, name, input: {}, ...more },
  { type: "input_json_delta", partial_json: JSON.stringify(input) },
];

export function events(blocks, ending = {}) {
  const stop_reason = blocks.some(([{ type }]) => type === "tool_use") ? "tool_use" : "end_turn";
  return [
    { type: "message_start", message: { id: "m", usage: { input_tokens: 100, cache_read_input_tokens: 900 } } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason, ...ending }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
}

export const refusal = (message) =>
  Response.json({ type: "error", error: { type: "invalid_request_error", message } }, { status: 400 });

/** `reply` gives a response, or its events, which may come over time. */
export function claude(reply, modelId = "claude-sonnet-5-5") {
  const requests = [];
  async function fetch(_url, { body }) {
    const answer = await reply(JSON.parse(body), requests.push(JSON.parse(body)) - 1);
    if (answer instanceof Response) return answer;
    const lines = ReadableStream.from(answer).pipeThrough(
      new TransformStream({ transform: (event, out) => out.enqueue(`data: ${JSON.stringify(event)}\n\n`) }),
    );
    return new Response(lines.pipeThrough(new TextEncoderStream()));
  }
  const anthropic = createAnthropic({ apiKey: "key", fetch });
  return { model: anthropic(modelId), tools: anthropic.tools, requests };
}

export const withoutMarks = (value) =>
  JSON.stringify(value, (key, each) => (key === "cache_control" ? undefined : each));
