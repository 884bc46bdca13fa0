// The events with which each provider streams the answer "Hello".
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
export const CHAT = [{ choices: [{ index: 0, delta: { content: "Hello" }, finish_reason: "stop" }] }];
export const ANTHROPIC = [
  { type: "message_start", message: { id: "m", usage: { input_tokens: 1 } } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Hello" } },
  { type: "content_block_stop", index: 0 },
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
];
export const OPENAI = [
  { type: "response.output_item.added", output_index: 0, item: { type: "message", id: "m" } },
  { type: "response.output_text.delta", item_id: "m", delta: "Hello" },
  { type: "response.completed", response: { usage: { input_tokens: 1, output_tokens: 1 } } },
];
export const GOOGLE = [
  { candidates: [{ content: { role: "model", parts: [{ text: "Hello" }] }, finishReason: "STOP" }] },
];
export const GATEWAY = [
  { type: "text-delta", id: "0", delta: "Hello" },
  { type: "finish", finishReason: { unified: "stop", raw: "stop" }, usage },
];
