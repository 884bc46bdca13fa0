import type { GivenFiles } from "./build.ts";
import { restorePrompt, type StoredPrompt } from "./stored.ts";
import type { PromptSource } from "../agent/ready.ts";
import type { Turn } from "../turn/claim.ts";

/** The prompt with which a run began to wait, and its files as the platform has them now. */
export class ResumedPrompt implements PromptSource {
  readonly #turn: Turn;
  readonly #stored: StoredPrompt;
  readonly #files: GivenFiles = new Map();

  constructor(turn: Turn, stored: StoredPrompt) {
    this.#turn = turn;
    this.#stored = stored;
  }

  async gather(): Promise<void> {
    const { bot, channel, question, log, workSignal: signal } = this.#turn;
    const { files = [] } = this.#stored;
    if (!files.length) return;
    const fresh = files.map((file) => ({ id: file.messageId, text: "", attachments: [{ ...file }] }));
    const download = channel.adapter.files?.download?.bind(channel.adapter.files, question);
    const fetched = await bot.media.prepare({ fresh, earlier: [], download, signal, log });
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
