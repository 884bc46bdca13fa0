import type { Content, Postable } from "../contract/content.ts";
import { joinLines, wellFormed } from "../support/text.ts";

const CARD_WORDS = ["title", "subtitle", "content", "label", "value", "url", "headers", "rows", "children"];

function wordsOf(node: unknown): string[] {
  if (typeof node === "string") return [node];
  if (Array.isArray(node)) return node.flatMap(wordsOf);
  if (typeof node !== "object" || !node || (node as { type?: string }).type === "button") return [];
  return CARD_WORDS.flatMap((key) => wordsOf((node as Record<string, unknown>)[key]));
}

export function toContent(message: Postable): Content {
  if (typeof message === "string") return { text: wellFormed(message), plain: false };
  if (typeof message === "object" && message) {
    if ("markdown" in message) return toContent(message.markdown);
    if ("raw" in message) return { text: wellFormed(message.raw), plain: true };
    if ("card" in message) return toContent(message.card);
    if (message.type === "card") return { text: wellFormed(joinLines(wordsOf(message))) || "Card", card: message };
  }
  throw new TypeError(
    "A message must be a string, { markdown }, { raw } or a card. thread.post also takes a stream, but not a promise of one.",
  );
}
