import type { TypingChunk } from "../../config/options.ts";
import type { Platform } from "../../config/platforms.ts";
import type { Content } from "../../contract/content.ts";
import type { Log } from "../../contract/host.ts";
import type { Message } from "../../contract/message.ts";
import type { Call, CallDisplay, CallEvent } from "../../store/run.ts";
import type { Delivery } from "../delivery.ts";

/** The turn in which a run is shown. */
export interface ViewOptions {
  platform: Platform;
  delivery: Delivery;
  question: Message;
  reference: string;
  /** Shown until the first words. */
  placeholder: string | undefined;
  contextWindow: number | undefined;
  /** Keeps its posts apart from those of the turn's own run. */
  prefix: string;
  log: Log;
  /** The turn has its outcome, or is no longer this process's. */
  isOver(): boolean;
}

/** Shows a run: its text as it is written, and its calls as they go. All it shows follows from the run's state. */
export interface RunView {
  /** The current step's text so far. */
  written: string;
  /** The model is about to be asked. */
  begin(): void;
  onText(text: string): void;
  onReasoning?(text: string): void;
  /** Drops the current step's text, which is void or has become a step of the run. */
  rewind(): void;
  onCall(call: Call, event: CallEvent): void;
  display(call: Call, change: Omit<CallDisplay, "turn">): void;
  /** Closes the reply with this text, or with a reason that replaces the step's text. */
  end(closing: string | Content): void;
  /** The run is put off. `note` says why, for a view that has a place for that. */
  pause(note: string | undefined): void;
  signal(chunk: TypingChunk): void;
}
