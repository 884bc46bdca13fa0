import type { LanguageModelV4Content, LanguageModelV4StreamPart } from "@ai-sdk/provider";

type Part = LanguageModelV4StreamPart;

const OPEN = "<think>";
const CLOSE = "</think>";
const id = "think";

/** How many characters at the end of `text` may be the beginning of the closing tag. */
function unfinishedTag(text: string): number {
  const start = text.lastIndexOf("<");
  return start >= 0 && CLOSE.startsWith(text.slice(start)) ? text.length - start : 0;
}

/**
 * Turns the `<think>…</think>` with which a reply opens into reasoning. The SDK's own middleware would also cut the
 * tag out of an answer that only mentions it, and costs a `TransformStream` for every chunk.
 */
export class ThinkingSplitter {
  #state: "opening" | "thinking" | "closed" | "answer" = "opening";
  /** Text that may yet turn out to be part of a tag. */
  #held = "";
  /** The parts that go out as they are, unless the reply opens with the tag. */
  #waiting: Part[] = [];

  /** From here on every part passes unchanged. */
  get isDone(): boolean {
    return this.#state === "answer";
  }

  take(part: Part): Part[] {
    if (part.type === "text-delta") return this.#read(part);
    if (part.type === "text-start" && this.#state === "opening") {
      this.#waiting.push(part);
      return [];
    }
    const isBreak = ["text-end", "tool-input-start", "tool-call", "error", "finish"].includes(part.type);
    return isBreak ? [...this.end(), part] : [part];
  }

  /** Gives up what it holds. A thought that was cut off stays a thought. */
  end(): Part[] {
    const parts = this.#state === "thinking" ? this.#close(this.#held) : this.#waiting.splice(0);
    if (this.#held.trim() || this.#state !== "opening") this.#state = "answer";
    return parts;
  }

  #close(delta: string): Part[] {
    this.#state = "closed";
    const last: Part[] = delta ? [{ type: "reasoning-delta", id, delta }] : [];
    return [...last, { type: "reasoning-end", id }, ...this.#waiting.splice(0)];
  }

  #read(part: Extract<Part, { type: "text-delta" }>): Part[] {
    if (this.#state === "closed") {
      const delta = part.delta.trimStart();
      if (delta) this.#state = "answer";
      return delta || part.providerMetadata ? [{ ...part, delta }] : [];
    }
    this.#held += part.delta;
    if (this.#state === "opening") {
      this.#waiting.push(part);
      const text = this.#held.trimStart();
      if (!text.startsWith(OPEN)) return OPEN.startsWith(text) ? [] : this.end();
      this.#state = "thinking";
      this.#held = "";
      this.#waiting = this.#waiting.filter(({ type }) => type === "text-start");
      return [{ type: "reasoning-start", id }, ...this.#read({ ...part, delta: text.slice(OPEN.length) })];
    }
    const text = this.#held;
    const end = text.indexOf(CLOSE);
    if (end >= 0)
      return [...this.#close(text.slice(0, end)), ...this.#read({ ...part, delta: text.slice(end + CLOSE.length) })];
    const delta = text.slice(0, text.length - unfinishedTag(text));
    this.#held = text.slice(delta.length);
    return delta ? [{ type: "reasoning-delta", id, delta }] : [];
  }
}

/** The same for a reply that came whole. */
export function splitThinking(content: LanguageModelV4Content[]): LanguageModelV4Content[] {
  const first = content.find((part) => part.type === "text");
  const [whole, thought = ""] = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s.exec(first?.text ?? "") ?? [];
  if (!first || !whole) return content;
  const answer = { ...first, text: first.text.slice(whole.length) };
  return content.toSpliced(content.indexOf(first), 1, { type: "reasoning", text: thought }, answer);
}
