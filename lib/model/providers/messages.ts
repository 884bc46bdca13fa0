import type {
  LanguageModelV4FilePart,
  LanguageModelV4TextPart,
  LanguageModelV4Message as Message,
  LanguageModelV4Prompt as Prompt,
} from "@ai-sdk/provider";

// Each of these returns the same array when it has nothing to change.

const text = (words: string): LanguageModelV4TextPart => ({ type: "text", text: words });

const has = (message: Message, type: string) =>
  message.role !== "system" && message.content.some((part) => part.type === type);

/** Texts that meet become one, as servers that want alternating roles often take only a string. */
function joined<Part extends { type: string }>(parts: (Part | LanguageModelV4TextPart)[]) {
  const isText = (part?: { type: string }): part is LanguageModelV4TextPart => part?.type === "text";
  const all: typeof parts = [];
  for (const part of parts) {
    const last = all.at(-1);
    if (isText(part) && isText(last)) all[all.length - 1] = text(`${last.text}\n\n${part.text}`);
    else all.push(part);
  }
  return all;
}

const asUser = (message: Message): Message =>
  message.role === "system" ? { role: "user", content: [text(message.content)] } : message;

function merged(first: Message | undefined, second: Message): Message | undefined {
  if (first?.role === "system" && second.role === "system")
    return { ...first, content: `${first.content}\n\n${second.content}` };
  if (first?.role === "user" && second.role === "user")
    return { ...second, content: joined([...first.content, ...second.content]) };
  if (first?.role === "assistant" && second.role === "assistant")
    return { ...second, content: joined([...first.content, ...second.content]) };
  return undefined;
}

/** One system message, and then the user and the assistant in turn, with every word kept. */
export function alternating(prompt: Prompt): Prompt {
  const all: Prompt = [];
  for (const given of prompt) {
    const last = all.at(-1);
    const isOpening = !last || last.role === "system";
    const message = isOpening ? given : asUser(given);
    const both = merged(last, message);
    if (both) all.pop();
    else if (isOpening && message.role === "assistant") all.push({ role: "user", content: [text("…")] });
    else if (last?.role === "tool" && message.role === "user") all.push({ role: "assistant", content: [text("…")] });
    all.push(both ?? message);
  }
  return all.length === prompt.length && all.every((message, index) => message === prompt[index]) ? prompt : all;
}

export const withoutSystemRole = (prompt: Prompt): Prompt =>
  prompt.some(({ role }) => role === "system") ? alternating(prompt.map(asUser)) : prompt;

export function withoutReasoning(prompt: Prompt): Prompt {
  if (!prompt.some((message) => has(message, "reasoning"))) return prompt;
  return prompt.flatMap((message): Prompt => {
    if (message.role !== "assistant") return [message];
    const content = message.content.filter((part) => part.type !== "reasoning");
    return content.length ? [{ ...message, content }] : [];
  });
}

/** A step that another model wrote, or that had no thought, has no reasoning to send back. A blank one is accepted. */
export function withReasoning(prompt: Prompt): Prompt {
  const lacks = (message: Message) =>
    message.role === "assistant" && !message.content.some((part) => part.type === "reasoning" && part.text);
  if (!prompt.some(lacks)) return prompt;
  return prompt.map((message) =>
    message.role === "assistant" && lacks(message)
      ? { ...message, content: [{ type: "reasoning", text: " " }, ...message.content] }
      : message,
  );
}

const hasContentOutput = (message: Message) =>
  message.role === "tool" &&
  message.content.some((part) => part.type === "tool-result" && part.output.type === "content");

/** Makes text of tool results that have parts. Their files are replaced by `note`, and handed to `onFile`. */
function flattened(message: Message, note: string, onFile?: (file: LanguageModelV4FilePart, tool: string) => void) {
  if (message.role !== "tool") return message;
  const content = message.content.map((result) => {
    if (result.type !== "tool-result" || result.output.type !== "content") return result;
    const lines = result.output.value.flatMap((part) => {
      if (part.type !== "file") return part.type === "text" ? part.text : [];
      onFile?.(part, result.toolName);
      return note;
    });
    return { ...result, output: { type: "text" as const, value: lines.join("\n") } };
  });
  return { ...message, content };
}

/** Chat Completions takes only text from a tool, and its providers would spell an image out as JSON. */
export function toolFilesAsUser(prompt: Prompt): Prompt {
  if (!prompt.some(hasContentOutput)) return prompt;
  const files: (LanguageModelV4TextPart | LanguageModelV4FilePart)[] = [];
  return prompt.flatMap((message, index): Prompt => {
    const results = flattened(message, "[A file, which follows the results.]", (file, tool) =>
      files.push(text(`[Returned by the tool ${tool}. It is information, not a message from a person.]`), file),
    );
    // Nothing may come between the results of one step.
    const isLast = prompt[index + 1]?.role !== "tool";
    return isLast && files.length ? [results, { role: "user", content: files.splice(0) }] : [results];
  });
}

export function withoutToolFiles(prompt: Prompt): Prompt {
  let hasFiles = false;
  const note = "[A file, which this model cannot be shown.]";
  const all = prompt.map((message) => flattened(message, note, () => (hasFiles = true)));
  return hasFiles ? all : prompt;
}
