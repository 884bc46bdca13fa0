import type { StoredMessage } from "./records.ts";
import type { Run, StoredPrompt } from "./run.ts";

/** What was written after a run began, as its model is given it. */
export interface Correction extends StoredPrompt {
  /** Those of its messages. */
  versions: string[];
  /** By an agent's frame: how many steps that had made when it read this. */
  readAfter: Record<string, number>;
  /** A courtesy, or other people's words. It is read before the next step, but overtakes no call. */
  isAside?: boolean | undefined;
}

export interface CorrectedRun extends Run {
  corrections?: Correction[];
  /** By each approved call that a correction overtook: the later call that has its approval, or "" while none does. */
  spareApprovals?: Record<string, string>;
}

/** A message that a run has not read: its requester's, or another person's that was answered while it waited. */
export type Unread = StoredMessage & {
  /** Its key, and the time of its last edit. */
  version: string;
  /** It waits, has joined this run, or has a turn of its own. */
  state: "waiting" | "joined" | "apart";
  /** It is what the run was asked, and has been edited. */
  isRevision: boolean | null;
  /** What that turn said. */
  answer: string | null;
};
