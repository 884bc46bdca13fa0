import type { ReplyPart } from "../../lib/contract/reply.ts";

const tides = { type: "source", url: "https://tides.example/a_(b)?c=1&d=2", title: "<b>Tides</b> [a](b)" } as const;

/** Four sources. One is found by the agent and cited by its delegate, and one has an address that is no page's. */
export const SOURCES: ReplyPart[] = [
  { type: "source", url: "https://found.example/", isCited: false },
  { ...tides, isCited: false },
  { type: "subagent", agent: "checker", task: "Check", parts: [{ ...tides, isCited: true }] },
  { type: "source", filename: "Handbook.pdf", mediaType: "application/pdf", isCited: true },
  { type: "source", url: "javascript:void(0)", title: "Click me", isCited: false },
];
