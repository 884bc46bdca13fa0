import type { ReplyPart } from "../../lib/contract/reply.ts";

export const stepsIn = (parts: ReplyPart[]) => parts.flatMap((part) => (part.type === "chain" ? part.steps : []));

/** With each delegate's own parts in its place. */
export const flatParts = (parts: ReplyPart[]): ReplyPart[] =>
  parts.flatMap((part) => (part.type === "subagent" ? flatParts(part.parts) : [part]));
