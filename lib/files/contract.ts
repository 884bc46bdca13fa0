import type { SharedV4FileData } from "@ai-sdk/provider";
import type { Environment } from "../config/environment.ts";
import type { ChannelOptions, MediaOptions } from "../config/options.ts";
import type { Attachment } from "../contract/attachment.ts";
import type { Fetch, Log } from "../contract/host.ts";
import type { ModelWatch } from "../model/watch.ts";
import type { Meter } from "../policy/meter.ts";

export interface MediaServices extends Pick<ChannelOptions, "inlineMedia" | "inlineLinks"> {
  options: MediaOptions;
  environment: Environment;
  fetch: Fetch;
  log: Log;
  modelWatch?: ModelWatch;
}

/** A message that may carry files and links. */
export interface Carrier {
  id: string;
  text: string;
  attachments: Attachment[];
}

export interface MediaRequest {
  /** The turn's own messages, then those of the thread that were read for it. Their links become attachments. */
  fresh: Carrier[];
  /** History, oldest first. Its attachments have their readings already. */
  earlier: Carrier[];
  /** Missing where the platform cannot give files. */
  download: ((attachment: Attachment, messageId: string, signal: AbortSignal) => Promise<Response>) | undefined;
  /** Counts text recognition and transcription against the budgets. */
  meter?: Meter | undefined;
  signal: AbortSignal;
  log: Log;
}

/** Throws a `Halt` if the meter has no room for it. */
export type ToText = (bytes: Uint8Array, mediaType: string, signal: AbortSignal, meter?: Meter) => Promise<string>;

export interface Media {
  maxFileBytes: number;
  /** Missing without a transcription model. */
  transcribe: ToText | undefined;
  /**
   * Gives every fresh attachment its `reading`, and returns the files that go to the model in this turn: the fresh
   * ones and, within a budget, the latest earlier ones. An earlier file that is lost for good gets a new reading.
   * It rejects only when the signal aborts.
   */
  prepare(request: MediaRequest): Promise<Map<Attachment, { data: SharedV4FileData; mediaType: string }>>;
}
