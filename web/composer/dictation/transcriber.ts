import type { Frame } from "./audio.ts";
import { Utterances } from "./utterances.ts";

export interface Ears {
  transcribe(frames: Frame[], signal: AbortSignal): Promise<string>;
  /** Replaces the last words that were not settled. */
  write(words: string, isSettled: boolean): void;
  onFailure(error: unknown): void;
}

/**
 * Turns speech into text with a model that takes only whole files. It asks for one thing at a time, so words
 * arrive in order, and a slow model gets fewer previews rather than a queue of them.
 */
export class Transcriber {
  readonly #ears: Ears;
  readonly #utterances = new Utterances();
  readonly #ended: Frame[][] = [];
  #preview: AbortController | undefined;
  #working: Promise<void> | undefined;
  #hasFailed = false;

  constructor(ears: Ears) {
    this.#ears = ears;
  }

  hear(frame: Frame): void {
    this.#take(this.#utterances.push(frame));
  }

  /** Resolves when all that was said has been written, or has failed. */
  async finish(): Promise<void> {
    this.#take(this.#utterances.end());
    while (this.#working) await this.#working;
  }

  #take(utterance: Frame[] | undefined): void {
    if (utterance) {
      this.#ended.push(utterance);
      this.#preview?.abort();
    }
    this.#next();
  }

  #next(): void {
    if (this.#working || this.#hasFailed) return;
    const ended = this.#ended.shift();
    const frames = ended ?? this.#utterances.preview();
    if (!frames) return;
    const request = new AbortController();
    this.#preview = ended ? undefined : request;
    this.#working = this.#ears
      .transcribe(frames, request.signal)
      .then((words) => this.#ears.write(words.replace(/\s+/g, " ").trim(), Boolean(ended)))
      .catch((error: unknown) => {
        if (request.signal.aborted) return;
        this.#hasFailed = true;
        this.#ears.onFailure(error);
      })
      .finally(() => {
        this.#working = undefined;
        this.#next();
      });
  }
}
