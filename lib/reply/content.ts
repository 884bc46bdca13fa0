import type { CardElement } from "chat";
import type { Panel, Ping, Progress } from "../contract/page.ts";
import type { ShownReply } from "../contract/reply.ts";
import { joinLines, wellFormed } from "../support/text.ts";

/** What a handler may post. A string is Markdown, and `raw` is sent as written. */
export type Postable = string | { markdown: string } | { raw: string } | CardElement | { card: CardElement };

export interface Content {
  /** With a card, a panel or a file, what is shown if the platform refuses that. */
  text: string;
  /** Left out, the adapter's `textFormat` decides. */
  plain?: boolean;
  card?: CardElement;
  panel?: Panel;
  /** A stored artifact to upload. */
  file?: { id: string; name: string };
  progress?: Progress | undefined;
  ping?: Ping | undefined;
  reply?: ShownReply | undefined;
}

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
  throw new TypeError("A message must be a string, { markdown }, { raw } or a card.");
}
