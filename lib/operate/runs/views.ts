import type { Whereabouts } from "../../store/console/views.ts";

export interface ShownCall {
  id: string;
  toolName: string;
  /** `unrecorded`: a replay's call for which there was no result. */
  status: "done" | "error" | "waiting" | "running" | "unrecorded";
  /** As JSON. It and the result are missing for a call that has not ended, or whose details have expired. */
  input?: string | undefined;
  /** Or the error, as the model was told it. */
  result?: string | undefined;
  /** There is more of either. */
  isCut?: boolean | undefined;
  durationMs?: number | undefined;
  /** How many sub-agents down it was made. */
  depth: number;
}

export interface ShownPrompt {
  model: string;
  /** Missing once they have expired. */
  instructions?: string | undefined;
  tools: { name: string; description?: string | undefined }[];
  /** `isLate`: it was written while the run was under way. */
  messages: { role: string; text: string; isLate?: boolean }[];
  /** How it differs from what the model got. */
  caveats: string[];
}

export interface RunInFull {
  /** The reference of its first turn. */
  reference: string;
  place: Whereabouts;
  /** It is from a DM, so it has neither a prompt nor calls. */
  isHidden: boolean;
  prompt?: ShownPrompt | undefined;
  /** Why there is no prompt. */
  whyNoPrompt?: string | undefined;
  calls: ShownCall[];
}

export interface Answer {
  text: string;
  model: string;
  calls: Pick<ShownCall, "toolName" | "status" | "input">[];
  inputTokens: number;
  outputTokens: number;
  /** Missing when a model's price is not known. */
  costUsd?: number | undefined;
}

export interface Replay {
  reference: string;
  place: Whereabouts;
  question: string;
  old: Answer;
  new: Answer;
  /** What makes the two less alike than they seem. */
  caveats: string[];
}

export interface Draft {
  /** In place of the instructions that the channel's settings add. Empty: none. */
  instructions?: string | undefined;
  /** One of the configured models, by name. */
  model?: string | undefined;
}
