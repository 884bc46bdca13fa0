import type { Attachment, Reading } from "../contract/attachment.ts";
import type { InlineFile } from "../files/contract.ts";
import type { GivenFiles } from "./build.ts";

/** A provider does not say which file it refuses, so of several that go together nothing more is known. */
export const refusal = (files: number) => ({
  why: files > 1 ? "the model did not accept the files that it came with, or this one" : "the model did not accept it",
  advice: files > 1 ? "Send them one at a time." : "Send it in another format, or write what matters in it.",
});

interface Held {
  file: Attachment;
  given: InlineFile;
  reading: Reading | undefined;
}

/** Finds the one file that a model refuses among several, by leaving out each in turn. */
export class Suspects {
  readonly #cleared = new Set<Attachment>();
  #held: Held | undefined;

  /** The prompt was refused without the file that is held back, so that one returns. */
  clear(files: GivenFiles): void {
    if (!this.#held) return;
    const { file, given, reading } = this.#held;
    file.reading = reading;
    files.set(file, given);
    this.#cleared.add(file);
    this.#held = undefined;
  }

  /** Holds back the next of the candidates. Nothing, when each has been tried. */
  next(files: GivenFiles, candidates: Attachment[]): Held | undefined {
    this.clear(files);
    const file = candidates.findLast((each) => files.has(each) && !this.#cleared.has(each));
    if (!file || files.size < 2) return undefined;
    this.#held = { file, given: files.get(file) as InlineFile, reading: file.reading };
    file.reading = { kind: "unread", ...refusal(1) };
    files.delete(file);
    return this.#held;
  }
}
