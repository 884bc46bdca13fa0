import type { TypingChunk, TypingStatusFunction } from "./options.ts";

export const defaultTypingStatus = ({ type, payload }: TypingChunk, _ctx?: Parameters<TypingStatusFunction>[1]) => {
  if (type === "tool-call") return `is calling ${payload.toolName}…`;
  if (type === "tool-call-approval") return "is waiting for approval…";
  return type === "start" || type === "text-delta" ? "is typing…" : undefined;
};
