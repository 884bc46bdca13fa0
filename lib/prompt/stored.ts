import type { ModelMessage } from "ai";
import type { Attachment } from "../contract/attachment.ts";
import type { StoredFile, StoredPrompt } from "../store/run.ts";
import type { GivenFiles, Prompt, PromptSource, ReadFiles } from "./build.ts";

const PLACEHOLDER = "[You saw this file earlier.]";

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
      if (file) files.push({ ...file, messageId: file.messageId ?? messageIdOf(file), at: [index, place] });
      return { type: "text" as const, text: PLACEHOLDER };
    });
    return { ...message, content };
  });
  return { prompt, files, stubs };
}

/** `given` holds those of its files that could be fetched again. */
function restorePrompt({ prompt, files = [], stubs = [] }: StoredPrompt, given: GivenFiles): Prompt {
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

/** The prompt with which a run began to wait, and its files as the platform has them now. */
export class ResumedPrompt implements PromptSource {
  readonly #readFiles: ReadFiles;
  readonly #stored: StoredPrompt;
  readonly #files: GivenFiles = new Map();

  constructor(stored: StoredPrompt, readFiles: ReadFiles) {
    this.#readFiles = readFiles;
    this.#stored = stored;
  }

  async gather(): Promise<void> {
    const { files = [] } = this.#stored;
    if (!files.length) return;
    const fresh = files.map((file) => ({ id: file.messageId, text: "", attachments: [{ ...file }] }));
    const fetched = await this.#readFiles(fresh, []);
    for (const [index, file] of files.entries()) {
      const given = fresh[index]?.attachments.map((copy) => fetched.get(copy))[0];
      if (given) this.#files.set(file, given);
    }
  }

  conversation(): undefined {}

  stored() {
    return restorePrompt(this.#stored, this.#files);
  }

  /** Only its files can give way. */
  shed(): boolean {
    const hadFiles = this.#files.size > 0;
    this.#files.clear();
    return hadFiles;
  }
}
