import type { CallEvent } from "../../agent/context.ts";
import type { Call, CallDisplay, Run } from "../../store/run.ts";
import type { TypingChunk } from "../../config/options.ts";
import type { Content } from "../content.ts";
import { PartsView } from "./parts.ts";
import { PostsView } from "./posts.ts";
import type { Turn } from "../../turn/claim.ts";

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
  signal(chunk: TypingChunk): void;
}

/** `prefix` keeps its posts apart from those of the turn's own run. */
export const viewOf = (turn: Turn, run: Run, prefix = ""): RunView =>
  turn.channel.adapter.traits?.showsParts ? new PartsView(turn, run, prefix) : new PostsView(turn, run, prefix);
