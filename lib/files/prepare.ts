import type { Attachment, Reading } from "../contract/attachment.ts";
import { FileUnavailable } from "../contract/errors.ts";
import type { Busy } from "../support/limiter.ts";
import { attachLinks } from "./attach-links.ts";
import { explain, isPassing, withDeadline } from "./attempt.ts";
import { contentOf } from "./content.ts";
import type { Carrier, Content, InlineFile, Item, MediaRequest } from "./contract.ts";
import {
  AT_ONCE,
  EARLIER_BYTES,
  EARLIER_FILES,
  EARLIER_MS,
  FILE_CHARS,
  FRESH_MS,
  IMAGE_BYTES,
  INLINE_BYTES,
  MAX_FILES,
  TURN_CHARS,
} from "./limits.ts";
import { NO_ROOM, SEND_ALONE, Unreadable } from "./refusals.ts";
import { type Settings, withoutPdfs } from "./settings.ts";
import { fitText, forPrompt, isLog } from "./text.ts";

/** A shorter piece of a long text would only mislead. */
const MIN_CHARS = 1000;

const itemsOf = (carriers: Carrier[]): Item[] =>
  carriers.flatMap(({ id, attachments }) => attachments.map((attachment) => ({ attachment, messageId: id })));

const unread = (why: string, advice?: string): Reading => ({ kind: "unread", why, advice });

const sizeAsGiven = ({ reading, size = 0 }: Attachment) => (reading?.kind === "inline" && reading.copyBytes) || size;

/** Photos that would not fit together share the room. */
function pictureBytesFor(items: Item[]): number {
  const sizes = items.flatMap(({ attachment: { mimeType, size = 0 } }) =>
    mimeType?.startsWith("image/") ? [size] : [],
  );
  const fit = sizes.reduce((sum, size) => sum + size, 0) <= INLINE_BYTES;
  return fit ? IMAGE_BYTES : Math.min(IMAGE_BYTES, INLINE_BYTES / sizes.length);
}

/** Groups files that may be in memory together: many small ones, or one large one. */
function batchesOf(items: Item[]): Item[][] {
  const batches: Item[][] = [];
  let bytes = 0;
  for (const item of items) {
    const size = item.attachment.size ?? INLINE_BYTES / AT_ONCE;
    const last = batches.at(-1);
    const fits = last && last.length < AT_ONCE && bytes + size <= INLINE_BYTES;
    if (fits) last.push(item);
    else batches.push([item]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}

/** One turn's files, and what is left of its budgets. They are spent in the files' order, not that of arrival. */
class Intake {
  readonly files = new Map<Attachment, InlineFile>();
  readonly #request: MediaRequest;
  #bytesLeft = INLINE_BYTES;
  #charsLeft = TURN_CHARS;

  constructor(request: MediaRequest) {
    this.#request = request;
  }

  #read(
    items: Item[],
    ms: number,
    settings: Settings,
    take: (attachment: Attachment, result: PromiseSettledResult<Content>) => void,
  ) {
    return withDeadline(ms, this.#request.signal, async (signal) => {
      for (const batch of batchesOf(items)) {
        const results = await Promise.allSettled(
          batch.map((item) =>
            contentOf(
              item,
              { ...settings, room: this.#bytesLeft },
              { ...this.#request, signal },
              forPrompt(item.attachment.name),
            ),
          ),
        );
        this.#request.signal.throwIfAborted();
        for (const [index, result] of results.entries()) take((batch[index] as Item).attachment, result);
      }
    });
  }

  #admit(attachment: Attachment, content: Content): Reading {
    if ("file" in content) {
      if (content.size > this.#bytesLeft) return unread(NO_ROOM, SEND_ALONE);
      this.#bytesLeft -= content.size;
      // Later turns choose by size before they download.
      if (content.size && !content.isCopy) attachment.size = content.size;
      this.files.set(attachment, content.file);
      return { kind: "inline", copyBytes: content.isCopy ? content.size : undefined, loss: content.loss };
    }
    const { text, ...more } = content;
    if (this.#charsLeft < Math.min(text.length, MIN_CHARS)) return unread(NO_ROOM, SEND_ALONE);
    const reading = fitText(text, Math.min(FILE_CHARS, this.#charsLeft), isLog(attachment.name));
    this.#charsLeft -= reading.text.length;
    return { ...reading, ...more };
  }

  #failure(attachment: Attachment, error: unknown): Reading {
    const { busy } = Object(error) as { busy?: Busy };
    if (busy) this.#request.onBusy?.(attachment, busy);
    const cause = (error instanceof FileUnavailable && error.cause) || error;
    const advice = error instanceof Unreadable ? error.advice : undefined;
    return { kind: "unread", why: explain(error, this.#request.log), advice, mayPass: isPassing(cause) || undefined };
  }

  async readFresh(settings: Settings): Promise<void> {
    const wanted: Item[] = [];
    for (const [index, item] of itemsOf(this.#request.fresh).entries()) {
      // A turn that runs again keeps what it found, and above all that the model refused a file.
      const { reading } = item.attachment;
      if (reading?.kind === "text") this.#charsLeft -= reading.text.length;
      if (reading && reading.kind !== "inline") continue;
      if (index < MAX_FILES) wanted.push(item);
      else item.attachment.reading = unread(`only ${MAX_FILES} files are read at a time`, SEND_ALONE);
    }
    await this.#read(wanted, FRESH_MS, { ...settings, pictureBytes: pictureBytesFor(wanted) }, (attachment, result) => {
      attachment.reading =
        result.status === "fulfilled"
          ? this.#admit(attachment, result.value)
          : this.#failure(attachment, result.reason);
    });
  }

  async readEarlier(settings: Settings): Promise<void> {
    this.#bytesLeft = Math.min(this.#bytesLeft, EARLIER_BYTES);
    let room = this.#bytesLeft;
    const wanted: Item[] = [];
    for (const item of itemsOf(this.#request.earlier).reverse()) {
      const size = sizeAsGiven(item.attachment);
      if (item.attachment.reading?.kind !== "inline" || size > room || wanted.length === EARLIER_FILES) continue;
      room -= size;
      wanted.push(item);
    }
    // What went to the model as a file once is not paid for again as OCR or a transcript.
    await this.#read(
      wanted,
      EARLIER_MS,
      { ...settings, ocr: undefined, transcript: undefined },
      (attachment, result) => {
        if (result.status === "rejected") {
          const why = explain(result.reason, this.#request.log);
          if (result.reason instanceof FileUnavailable && why !== NO_ROOM) attachment.reading = unread(why);
        } else if ("file" in result.value) this.#admit(attachment, result.value);
      },
    );
  }
}

export async function prepare(usual: Settings, request: MediaRequest): Promise<Map<Attachment, InlineFile>> {
  const settings = request.refusesPdfs ? withoutPdfs(usual) : usual;
  if (settings.links.length) await attachLinks(settings, request);
  const intake = new Intake(request);
  await intake.readFresh(settings);
  await intake.readEarlier(settings);
  return intake.files;
}
