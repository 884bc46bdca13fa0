import { MB } from "../../lib/files/limits.ts";
import { request, sentenceOf } from "../chat/api.ts";
import type { Draft, FileRef, Session } from "../protocol.ts";
import { DraftSaver } from "./draft-saver.ts";
import { Transfer, uploadPathOf } from "./upload.ts";

/** A channel that is opened again this soon may have been read from the server before its draft got there. */
const TRUSTED_MS = 10_000;

export interface Attachment {
  key: string;
  name: string;
  size: number | undefined;
  /** Missing for a file from a saved draft. */
  source?: { file: File; transfer: Transfer };
  percent: number;
  /** Set once the server has all of it. */
  stored?: FileRef;
  failure?: string | undefined;
  /** Why the bot will not read it. It can still be sent, for colleagues or for a tool. */
  problem?: string | undefined;
}

interface State {
  text: string;
  attachments: Attachment[];
  error: string | undefined;
  isUnsaved: boolean;
}

type Limits = Pick<Session, "maxFileBytes" | "maxFiles" | "maxTextChars">;
export type Send = (message: { text: string; files: FileRef[] }) => Promise<void>;

const storedFiles = (attachments: Attachment[]) => attachments.flatMap(({ stored }) => stored ?? []);

/** The message that is being written in one channel. It outlives the composer, so an upload goes on out of sight. */
export class Composition {
  state: State;
  readonly #channelPath: string;
  readonly #limits: Limits;
  readonly #saver: DraftSaver;
  readonly #listeners = new Set<() => void>();
  #changedAt = Date.now();
  #sends = 0;
  /** Files go one after another. */
  #uploads: Promise<void> = Promise.resolve();

  constructor(channelPath: string, limits: Limits, { text, files }: Draft, isEdited: boolean) {
    this.#channelPath = channelPath;
    this.#limits = limits;
    this.#saver = new DraftSaver(channelPath, (isSaved) => this.#update({ isUnsaved: !isSaved }));
    const attachments = files.map((stored) => ({
      key: stored.id,
      name: stored.name,
      size: stored.size,
      percent: 100,
      stored,
    }));
    this.state = { text, attachments, error: undefined, isUnsaved: false };
    if (isEdited) this.#keep();
    for (const { id } of files) this.#check(id, id);
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  get isUploading(): boolean {
    return this.state.attachments.some(({ stored, failure }) => !stored && !failure);
  }

  get isEmpty(): boolean {
    return !this.state.text.trim() && this.state.attachments.length === 0;
  }

  /** Whether it holds anything that the server's draft may lack. */
  get isAhead(): boolean {
    const isUnfinished = this.#sends > 0 || this.#saver.isBehind || this.obstacle !== undefined;
    return isUnfinished || Date.now() - this.#changedAt < TRUSTED_MS;
  }

  /** Why it cannot be sent as it is. */
  get obstacle(): string | undefined {
    const { text, attachments } = this.state;
    const { maxTextChars, maxFiles } = this.#limits;
    if (text.length > maxTextChars) {
      return `A message can have ${maxTextChars.toLocaleString()} characters, and this one has ${text.length.toLocaleString()}.`;
    }
    if (attachments.length > maxFiles) return `A message can have ${maxFiles} files.`;
    if (attachments.some(({ failure }) => failure)) return "Retry or remove the failed upload to send.";
    return this.isUploading ? "Waiting for the upload…" : undefined;
  }

  setText(text: string): void {
    if (text === this.state.text) return;
    this.#update({ text });
    this.#keep();
  }

  setError(error: string | undefined): void {
    this.#update({ error });
  }

  saveAtOnce(): void {
    this.#saver.saveAtOnce();
  }

  attach(files: File[]): void {
    const refusals = files.flatMap((file) => {
      const refusal = this.#refusalOf(file);
      if (refusal) return refusal;
      const source = { file, transfer: new Transfer(this.#channelPath, file) };
      const attachment = { key: String(Math.random()), name: file.name, size: file.size, source, percent: 0 };
      this.#update({ attachments: [...this.state.attachments, attachment] });
      this.upload(attachment);
      return [];
    });
    this.setError([...new Set(refusals)].join(" ") || undefined);
  }

  /** Starts an attachment's upload, or takes it up again. */
  upload({ key, source }: Attachment): void {
    this.#change(key, { failure: undefined });
    this.#uploads = this.#uploads.then(async () => {
      try {
        const stored = await source?.transfer.run((fraction) => {
          const percent = Math.floor(fraction * 100);
          if (this.state.attachments.some((each) => each.key === key && each.percent !== percent)) {
            this.#change(key, { percent });
          }
        });
        this.#change(key, { stored });
        if (stored) this.#check(key, stored.id);
        this.#keep();
      } catch (error) {
        this.#change(key, { failure: sentenceOf(error) });
      }
    });
  }

  remove({ key, source, stored }: Attachment): void {
    source?.transfer.cancel();
    this.#update({ attachments: this.state.attachments.filter((each) => each.key !== key) });
    this.#keep();
    const id = stored?.id ?? source?.transfer.id;
    // If this fails, the file is only left unused.
    if (id) request("DELETE", uploadPathOf(this.#channelPath, id)).catch(() => {});
  }

  /** Empties itself and the saved draft at once, and takes the message back if the server did not get it. */
  async send(onSend: Send): Promise<void> {
    if (this.isEmpty || this.obstacle) return;
    const { text, attachments } = this.state;
    this.#update({ text: "", attachments: [], error: undefined });
    this.#sends += 1;
    // The first line keeps its indentation.
    const sending = onSend({ text: text.replace(/^\s*\n/, "").trimEnd(), files: storedFiles(attachments) });
    this.#keep();
    void this.#saver.save();
    try {
      await sending;
    } catch (error) {
      this.#update({
        text: [text, this.state.text].filter(Boolean).join("\n"),
        attachments: [...attachments, ...this.state.attachments],
        error: `Your message was not sent. ${sentenceOf(error)}`,
      });
      this.#keep();
      void this.#saver.save();
    } finally {
      this.#sends -= 1;
    }
  }

  /** If this fails, the answer says what was not read. */
  #check(key: string, id: string): void {
    request<{ problem?: string }>("GET", `${uploadPathOf(this.#channelPath, id)}/check`).then(
      ({ problem }) => problem && this.#change(key, { problem }),
      () => {},
    );
  }

  #refusalOf({ name, size }: File): string | undefined {
    const { maxFileBytes, maxFiles } = this.#limits;
    if (maxFileBytes === 0) return "This bot has no place to keep files, so none can be attached.";
    if (size === 0) return `${name} is empty.`;
    if (size > maxFileBytes)
      return `${name} is too large. A file can be at most ${+(maxFileBytes / MB).toFixed(1)} MB.`;
    return this.state.attachments.length < maxFiles ? undefined : `A message can have ${maxFiles} files.`;
  }

  #keep(): void {
    const { text, attachments } = this.state;
    const fileIds = storedFiles(attachments).map(({ id }) => id);
    const { maxTextChars, maxFiles } = this.#limits;
    this.#saver.set({ text: text.slice(0, maxTextChars), fileIds: fileIds.slice(0, maxFiles) });
  }

  #change(key: string, change: Partial<Attachment>): void {
    this.#update({
      attachments: this.state.attachments.map((each) => (each.key === key ? { ...each, ...change } : each)),
    });
  }

  #update(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    this.#changedAt = Date.now();
    for (const listener of this.#listeners) listener();
  }
}
