import type { SharedV4FileData } from "@ai-sdk/provider";
import type { Environment } from "../config/environment.ts";
import type { ChannelOptions, MediaOptions } from "../config/options.ts";
import type { Attachment, Reading } from "../contract/attachment.ts";
import type { Fetch, Log } from "../contract/host.ts";
import type { ModelWatch } from "../model/watch.ts";
import type { Meter } from "../policy/meter.ts";
import type { Busy } from "../support/limiter.ts";
import type { Converter } from "./convert/contract.ts";

export interface MediaServices extends Pick<ChannelOptions, "inlineMedia" | "inlineLinks"> {
  options: MediaOptions;
  environment: Environment;
  fetch: Fetch;
  log: Log;
  modelWatch?: ModelWatch;
  /** Default: a process for each file. */
  converter?: (() => Promise<Converter>) | undefined;
}

/** A message that may carry files and links. */
export interface Carrier {
  id: string;
  text: string;
  attachments: Attachment[];
}

/** An attachment, and the message that it is listed with. */
export interface Item {
  attachment: Attachment;
  messageId: string;
}

type Open<Result> = (attachment: Attachment, messageId: string, signal: AbortSignal) => Promise<Result>;

/** How one turn gets at files. */
export interface Source {
  /** Missing where the platform cannot give files. */
  download: Open<Response> | undefined;
  preview?: Open<Response | undefined> | undefined;
  /** Counts text recognition and transcription against the budgets. */
  meter?: Meter | undefined;
  signal: AbortSignal;
  log: Log;
}

export interface MediaRequest extends Source {
  /** The turn's own messages, then those of the thread that were read for it. Their links become attachments. */
  fresh: Carrier[];
  /** History, oldest first. Its attachments have their readings already. */
  earlier: Carrier[];
  /** The model has refused a PDF, so they are read as text. */
  refusesPdfs?: boolean | undefined;
  /** Hears of a fresh file that is unread only because its model, or a budget, has no room now. */
  onBusy?(file: Attachment, busy: Busy): void;
}

/** Throws a `Halt` if the meter has no room for it. */
export type ToText = (bytes: Uint8Array, mediaType: string, signal: AbortSignal, meter?: Meter) => Promise<string>;

export interface InlineFile {
  data: SharedV4FileData;
  mediaType: string;
}

export type Pieces = AsyncIterable<string> | Iterable<string>;

/** Picks from a file's text, which passes by in pieces and is never held whole. */
export interface Excerpt {
  /** It reads no further than this many characters. */
  upTo: number;
  from(pieces: Pieces): Promise<string>;
}

export type FoundText = Omit<Extract<Reading, { kind: "text" }>, "kind" | "isCut">;

export type Content = FoundText | { file: InlineFile; size: number; isCopy?: boolean; loss?: string | undefined };

export interface Media {
  maxFileBytes: number;
  /** Missing without a transcription model. */
  transcribe: ToText | undefined;
  /**
   * Gives every fresh attachment its `reading`, and returns the files that go to the model in this turn: the fresh
   * ones and, within a budget, the latest earlier ones. An earlier file that is lost for good gets a new reading.
   * It rejects only when the signal aborts.
   */
  prepare(request: MediaRequest): Promise<Map<Attachment, InlineFile>>;
  /** A part of a file's text, or a picture. Like `bytes`, it rejects with the reason. */
  read(item: Item, source: Source, excerpt: Excerpt): Promise<Content>;
  /** Why a turn would not read the file, if it would not. No model is asked. */
  check(item: Item, source: Source): Promise<string | undefined>;
  /** The file as it was sent. */
  bytes(item: Item, source: Source): Promise<Uint8Array>;
}
