import type { StoryEvent, TurnStatus } from "../../store/timeline.ts";

export interface StoryTurn {
  reference: string;
  status: TurnStatus;
  reason?: string | undefined;
  agent?: string | undefined;
  startedAt: number;
  finishedAt?: number | undefined;
  firstTextMs?: number | undefined;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  costUsd?: number | undefined;
  events: StoryEvent[];
  /** Left out for a DM, unless the operator has switched that on. */
  answer?: string | undefined;
  /** What started it, if not the message itself: a person's decision on a request, or the operator. */
  cause?: "decision" | "resend" | "rerun" | undefined;
  /** The tools with side effects that ran, or may have. */
  sideEffects?: string[] | undefined;
  /** For one that left its question unanswered: the turn that made up for that, or `operator` if they dismissed it. */
  dealtWithBy?: string | undefined;
  /** What the person has of an answer, which a resend or a rerun adds to. With `needsForce`, it is a whole one. */
  received?: { sentence: string; needsForce: boolean } | undefined;
  canResend: boolean;
  canRerun: boolean;
}

/** What became of one message. */
export interface Story {
  outcome: TurnStatus | "ignored" | "queued" | "unknown";
  /** One or two sentences that answer the question, with the fix if there is one. */
  summary: string;
  message?: {
    adapter: string;
    workspaceId: string;
    channelId: string;
    id: string;
    author?: { userId: string; name?: string | undefined } | undefined;
    /** A group DM counts. */
    isDM: boolean;
    /** Its words are left out for now, as its platform could not be asked whether it is a group DM. */
    mayBeDM?: boolean | undefined;
    sentAt?: number | undefined;
    storedAt?: number | undefined;
    /** Left out for a DM, unless the operator has switched that on. */
    text?: string | undefined;
  };
  /** Oldest first: its own turn, those that went on after a wait, and any that sent or ran it again. */
  turns: StoryTurn[];
}
