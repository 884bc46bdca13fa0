import type { ModelMessage } from "ai";
import type { Attachment } from "../contract/message.ts";
import type { GivenFiles, Prompt } from "./build.ts";

const PLACEHOLDER = "[You saw this file earlier.]";

/** A file that a stored prompt held, and where: in which of its messages, and as which part. */
export interface StoredFile extends Attachment {
  messageId: string;
  at: [message: number, part: number];
}

/** A prompt that waits. Files are fetched again, so that nothing keeps a copy of one that was deleted. */
export interface StoredPrompt {
  /** The instructions come first. */
  prompt: ModelMessage[];
  files?: StoredFile[] | undefined;
  stubs?: string[] | undefined;
}

export function storePrompt(
  { system, messages, stubs }: Prompt,
  given: GivenFiles,
  messageIdOf: (file: Attachment) => string,
): StoredPrompt {
  const files: StoredFile[] = [];
  const prompt = [...system, ...messages].map((message, index): ModelMessage => {
    if (message.role !== "user" || typeof message.content === "string") return message;
    const content = message.content.map((part, place) => {
      if (part.type === "text") return part;
      const [file] = [...given].find(([, { data }]) => "data" in part && data === part.data) ?? [];
      if (file) files.push({ ...file, messageId: messageIdOf(file), at: [index, place] });
      return { type: "text" as const, text: PLACEHOLDER };
    });
    return { ...message, content };
  });
  return { prompt, files, stubs };
}

/** `given` holds those of its files that could be fetched again. */
export function restorePrompt({ prompt, files = [], stubs = [] }: StoredPrompt, given: GivenFiles): Prompt {
  const all = structuredClone(prompt);
  for (const file of files) {
    const [index, place] = file.at;
    const { role, content } = all[index] ?? {};
    const fetched = given.get(file);
    if (!fetched || role !== "user" || !Array.isArray(content)) continue;
    // An erasure may have rewritten the prompt.
    const part = content[place];
    if (part?.type === "text" && part.text === PLACEHOLDER)
      content[place] = { type: "file", filename: file.name, ...fetched };
  }
  const system = all.filter((message) => message.role === "system");
  return { system, messages: all.filter(({ role }) => role !== "system"), repeated: [], stubs };
}
