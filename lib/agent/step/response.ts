import type { ContentPart, LanguageModelStreamPart, ToolSet } from "ai";
import type { AssistantParts } from "../../store/run.ts";
import { wellFormed } from "../../support/text.ts";
import { toOutput } from "../calls/tool-output.ts";

export type Content = ContentPart<ToolSet>[];
type Prose = Extract<Content[number], { type: "text" | "reasoning" }>;

/** Collects a model's stream into its content, and into the text that people read. */
export class Collector {
  readonly content: Content = [];
  text = "";
  readonly #open = new Map<string, Prose>();
  /** The block of text that was written last, unless a tool has come after it. */
  #last: Prose | undefined;
  #endsInSpace = true;
  #halfCharacter = "";

  /** Returns what the part adds to the text. */
  add(part: LanguageModelStreamPart): string {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const prose = this.#prose(part.type.startsWith("text") ? "text" : "reasoning", part.id);
        if (part.providerMetadata) prose.providerMetadata = part.providerMetadata;
        if (part.type === "text-end" && part.citations) Object.assign(prose, { citations: part.citations });
        if (part.type.endsWith("end")) this.#open.delete(prose.type + part.id);
        if (!("text" in part)) return "";
        prose.text += part.text;
        return prose.type === "text" && part.text ? this.#write(prose, part.text) : "";
      }
      case "tool-call":
      case "tool-result":
      case "tool-error":
        this.endParagraph();
        if (!("preliminary" in part && part.preliminary)) this.content.push(part);
        return "";
      case "custom":
      case "source":
      case "file":
      case "reasoning-file":
      case "tool-approval-request":
        this.content.push(part);
        return "";
      default:
        return "";
    }
  }

  endParagraph(): void {
    this.#last = undefined;
  }

  #prose(type: Prose["type"], id: string): Prose {
    const known = this.#open.get(type + id);
    if (known) return known;
    const prose = { type, text: "" } as Prose;
    this.#open.set(type + id, prose);
    this.content.push(prose);
    return prose;
  }

  /** Anthropic starts a block for each citation, in mid-sentence. Other blocks are messages of their own. */
  #write(prose: Prose, piece: string): string {
    const itemOf = (block: Prose) => Object.values(block.providerMetadata ?? {})[0]?.itemId;
    const isNew = prose !== this.#last && (!this.#last || itemOf(prose) !== itemOf(this.#last));
    const gap = isNew && !this.#endsInSpace && !piece.startsWith("\n") ? "\n\n" : "";
    this.#last = prose;
    this.#endsInSpace = /\s/.test(piece.slice(-1));
    // A character's two halves can arrive in separate pieces.
    const joined = this.#halfCharacter + gap + piece;
    this.#halfCharacter = /[\ud800-\udbff]/.test(joined.slice(-1)) ? joined.slice(-1) : "";
    const added = wellFormed(this.#halfCharacter ? joined.slice(0, -1) : joined);
    this.text += added;
    return added;
  }
}

async function toAssistantPart(part: Content[number], tools: ToolSet): Promise<AssistantParts[number] | undefined> {
  if (part.type === "tool-approval-request")
    return { type: part.type, approvalId: part.approvalId, toolCallId: part.toolCall.toolCallId };
  if (part.type === "source" || part.type === "tool-approval-response") return undefined;
  const providerOptions = part.providerMetadata;
  switch (part.type) {
    case "text":
    case "reasoning":
      return part.type === "text" && !part.text && !providerOptions
        ? undefined
        : { type: part.type, text: part.text, providerOptions };
    case "custom":
      return { type: part.type, kind: part.kind, providerOptions };
    case "file":
    case "reasoning-file":
      return { type: part.type, data: part.file.base64, mediaType: part.file.mediaType, providerOptions };
    case "tool-call": {
      const { type, toolCallId, toolName, providerExecuted } = part;
      // Providers refuse a call whose input is not an object.
      const input = part.invalid && typeof part.input !== "object" ? {} : part.input;
      return { type, toolCallId, toolName, input, providerExecuted, providerOptions };
    }
    default: {
      if (!part.providerExecuted) return undefined;
      const { toolCallId, toolName } = part;
      const output =
        part.type === "tool-error"
          ? { type: "error-json" as const, value: part.error as never }
          : await toOutput(tools[toolName], part);
      return { type: "tool-result", toolCallId, toolName, output, providerOptions };
    }
  }
}

/** The message that the next step is given. It keeps providers' metadata, without which some refuse their own words. */
export async function toAssistantParts(content: Content, tools: ToolSet = {}): Promise<AssistantParts> {
  const parts = await Promise.all(content.map((part) => toAssistantPart(part, tools)));
  return parts.filter((part) => part !== undefined);
}

/** The calls that are ours to run, or to get an approval for. */
export const callsIn = (content: Content) =>
  content.flatMap((part) => {
    if (part.type === "tool-approval-request") return { ...part.toolCall, approvalId: part.approvalId };
    return part.type === "tool-call" && !part.providerExecuted ? { ...part, approvalId: undefined } : [];
  });
