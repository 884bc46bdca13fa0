import type { Attachment, Author, Message, Quote, Written } from "../contract/message.ts";
import type { Accounts, Amounts, Reservation, Spend, Standing } from "./budgets.ts";
import type { PartChanges } from "./checkpoints.ts";
import type { Fact } from "./facts.ts";

export interface HistoryWindow {
  maxMessages: number;
  ttlMs?: number | undefined;
  /** False leaves out what tools returned. */
  hasResults?: boolean;
}

export type Control =
  "stop" | "help" | "new" | "mute" | "unmute" | "pin" | "unpin" | "memories" | "forget" | "schedules" | "unschedule";

export interface IncomingMessage extends Message {
  /** Replies may have been written, and ignored, before it made the bot follow its thread. */
  maybeOvertaken?: boolean;
  control?: Control | undefined;
  /** Missing if it was put in its lane directly, as a scheduled one is. Its turn then judges it. */
  standing?: Standing | undefined;
  reserve?: Reservation | undefined;
}

export interface StoredMessage extends IncomingMessage {
  key: string;
  /** It made the bot follow its thread. */
  opens: boolean;
  /** A stop or its deletion came before its turn did. */
  isCancelled?: boolean;
  /** An expiry that was brought forward, because a person withdrew its request. */
  isWithdrawal?: boolean;
}

export interface ContextMessage extends Written {
  gapAfter?: boolean;
}

/** What a tool returned in an earlier turn. */
export interface PastResult {
  id: string;
  toolName: string;
  /** The start of its input, as JSON. */
  input: string | null;
  /** The start of the result. */
  text: string;
  chars: number;
  isError: boolean;
}

export interface HistoryEntry {
  role: "user" | "assistant" | "context";
  text: string;
  key?: string;
  turnId?: number;
  id?: string | null;
  author?: Author | null;
  attachments?: Attachment[] | null;
  quotes?: Quote[] | null;
  gapAfter?: boolean | null;
  ageMs?: number;
  /** For an answer whose run was made by the sender of this turn. */
  results?: PastResult[] | null;
}

export interface Fenced {
  laneId: string;
  fence: number;
}

/** The right to run one turn, with all that the turn needs. */
export interface Claim extends Fenced {
  turn: {
    reference: string;
    attempts: number;
    checkpoint: unknown;
    startedAt: number;
    ageMs: number;
    isStopped: boolean;
  };
  conversation: {
    id: string;
    adapter: string;
    channelId: string;
    memoryThreadId: string | null;
    resourceId: string | null;
    /** Whatever the bot wrote after this position belongs to this turn. */
    shownUpTo: string;
    audience: string;
    hasOwner: boolean;
    summary: string | null;
    summaryUpTo: number | null;
    summaryVersion: number;
    muted: boolean;
    pinnedAgent: string | null;
    /** The first person who spoke, and whether another has since. */
    speaker: string | null;
    isCrowded: boolean;
    /** Turns for other bots since a person last wrote. */
    botTurns: number;
  };
  /** Those of the sender, or of the conversation's owner. */
  facts: Fact[];
  openRequests: { id: string; kind: "approval" | "question"; requester: string; askedAt: number }[];
  messages: [StoredMessage, ...StoredMessage[]];
  history: HistoryEntry[];
  /** For a mention in a thread, which may read that: the messages there that the access policy refused. */
  refusedIds?: string[] | null;
  /** The names of what is paused. */
  pauses: string[];
  /** What was set aside for its first model call, in the units that have a budget. */
  reserved?: Partial<Amounts> | undefined;
  /** `performance.now()` before the claim was asked for, from which its lease counts. */
  askedAt: number;
  /** The turn had another owner before. */
  isResumed?: boolean;
}

export interface Arrival {
  key: string;
  adapter: string;
  conversationId: string;
  laneId: string;
  audience: string;
  /** The conversation that the message would have if a thread took its id. Edits and deletions look there too. */
  ownThreadId: string;
  /** Left out when resolvers will pick it. */
  resourceId?: string | undefined;
  alone: boolean;
  /** The limits on messages that count it. */
  rates?: Accounts | undefined;
  message: IncomingMessage;
}

export interface Accepted {
  outcome: "stored" | "duplicate" | "ignored";
  claim?: Claim | undefined;
  /** The message asked this lane's running turn to stop. */
  stops?: Fenced | null;
}

export interface Progress {
  checkpoint?: { revision: number };
  parts?: PartChanges;
  /** The checkpoint holds work that no later attempt will repeat, so attempts are counted afresh. */
  progressed?: boolean;
  /** Gives the turn up, to be taken again after this long. */
  releaseMs?: number;
  /** The attempt is not counted. */
  blameless?: boolean;
}

export interface ConversationChanges {
  muted?: boolean;
  /** Empty removes the pin. */
  pinnedAgent?: string | undefined;
  /** Later prompts leave out all that came before. */
  forgets?: boolean;
  /** The ids of open requests to withdraw. */
  withdraws?: string[];
}

export interface RunEnding {
  id: string;
  /** Kept while the run waits. */
  state: object | undefined;
  requests: object[];
  /** The message that each open request's expiry becomes. */
  expiry: Message;
}

export interface Ending {
  status: "answered" | "waiting" | "skipped" | "stopped" | "refused" | "failed" | "undeliverable";
  /** Why it was refused, skipped or failed, for the operator. It never holds what people wrote. */
  reason?: string | undefined;
  /** What the policy settles when the turn ends. */
  spend?: Spend | undefined;
  trace?: object | undefined;
  run?: RunEnding | undefined;
  changes?: ConversationChanges | undefined;
  /** Attachments with their readings, by their message's key. */
  files?: Pick<HistoryEntry, "key" | "attachments">[] | undefined;
  answer?: string | undefined;
  /** The calls behind the answer, and the one person whose prompts may hold their results. */
  results?: { userId: string; ids: string[] } | undefined;
  hideQuestion: boolean;
  /** What a handler passed to the agent in place of the person's words. */
  questionText?: string | undefined;
  author?: Author | undefined;
  context?: ContextMessage[] | undefined;
  shownIds: string[];
}

export interface OpenLane extends Fenced {
  dueInMs: number;
  /** Since the owner's last stamp. Null when it released the turn. */
  silentMs: number | null;
}
