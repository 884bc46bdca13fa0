import type { StoredMessage } from "./records.ts";
import type { Run, StoredPrompt } from "./run.ts";

/** What the requester wrote after a run began, as its model is given it. */
export interface Correction extends StoredPrompt {
  /** Those of its messages. */
  versions: string[];
  /** By an agent's frame: how many steps that had made when it read this. */
  readAfter: Record<string, number>;
}

export interface CorrectedRun extends Run {
  corrections?: Correction[];
  /** By each approved call that a correction overtook: the later call that has its approval, or "" while none does. */
  spareApprovals?: Record<string, string>;
}

/** A message of a run's requester that the run has not read. */
export type Unread = StoredMessage & {
  /** Its key, and the time of its last edit. */
  version: string;
  /** It waits, has joined this run, or has a turn of its own. */
  state: "waiting" | "joined" | "apart";
  /** What that turn said. */
  answer: string | null;
};
