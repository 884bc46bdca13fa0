import type { Platform } from "../config/platforms.ts";
import type { Attachment } from "../contract/attachment.ts";
import type { Author, Message, Quote, Written } from "../contract/message.ts";
import type { RequestKind, RequestStatus } from "../contract/reply.ts";
import type { Accounts, Admission, Amounts, Reservation, Spend } from "./budgets.ts";
import type { PartChanges, StoredCheckpoint } from "./checkpoints.ts";
import type { Fact } from "./facts.ts";
import type { GivenPrompt, Recipe } from "./prompts.ts";
import type { SettingsInForce } from "./setting-records.ts";
import type { erasures } from "./tables/erasures.ts";
import type { SavedTimeline, TurnStatus } from "./timeline.ts";
import type { EntryWrite, Viewer } from "./web-records.ts";

export interface HistoryWindow {
  maxMessages: number;
  ttlMs?: number | undefined;
  /** False leaves out what tools returned. */
  hasResults?: boolean;
}

export type Command =
  "stop" | "help" | "new" | "mute" | "unmute" | "pin" | "unpin" | "memories" | "forget" | "schedules" | "unschedule";

/** Marks a message that the operator put in a lane, to send an answer or to ask a question again. */
export interface Redo {
  action: "resend" | "rerun";
  /** The reference of the question's first turn. */
  of: string;
  /** The platform's ids of the messages whose words it repeats. */
  ids: string[];
  /** For a resend: the turn that wrote the answer, and the messages that show a part of it, which are completed. */
  answerOf?: string | undefined;
  partIds?: string[] | undefined;
}

/** Its fields are stored as JSON, so `control` and `standing` keep their names. */
export type IncomingMessage = Message & {
  /** Replies may have been written, and ignored, before it made the bot follow its thread. */
  maybeOvertaken?: boolean;
  /** The bare word that it consists of. */
  control?: Command | undefined;
  /** A row of `web_entries` that shows the message. `accept` stores it in the same step, and drops this field. */
  echo?: (EntryWrite & Viewer) | undefined;
  /** Missing if it was put in its lane directly, as a scheduled one is. Its turn then judges it. */
  standing?: Admission | undefined;
  reserve?: Reservation | undefined;
  redo?: Redo;
  /** Of a deletion in web chat: the uploads that go with the message, unless another one holds them. */
  discards?: string[] | undefined;
  /** Of a retry, or an edit whose answer replaces the earlier ones: it tells this edit from the message's others. */
  asksAgain?: string | undefined;
  /** The tools with side effects that those earlier answers used. `*` where one was still under way. */
  tookEffect?: string[] | undefined;
  /** Of a post with an idempotency key: a digest of what was asked for, and a token of the call that stored it. */
  fingerprint?: string;
  attempt?: string;
  /** Of a schedule's occurrence. */
  cron?: string | null;
  timeZone?: string;
};

export type StoredMessage = IncomingMessage & {
  key: string;
  storedAt: number;
  /** It made the bot follow its thread. */
  opens: boolean;
  /** A stop or its deletion came before its turn did. */
  isCancelled?: boolean;
  /** It has no words, and only fetches the replies to a mention whose edit was answered in its place. */
  onlyCatchesUp?: boolean;
  /** An expiry that was brought forward, because a person withdrew its request. */
  isWithdrawal?: boolean;
  /** It joined a turn that was under way. With a handler, that has yet to see it, has passed it on, or has kept it. */
  correction?: "unhandled" | "passed" | "kept";
  /** It had to wait, and shows a sign that it was seen. */
  hasSign?: boolean;
  /** An expiry that was brought forward, because its job's result has come. */
  hasResult?: boolean;
};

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
  sentAt?: number | null;
  ageMs?: number;
  /** For an answer whose run was made by the sender of this turn. */
  results?: PastResult[] | null;
}

export type PromptEntry = HistoryEntry & { editedAt?: number | null };

/** A recipe, with what is left of all that it names. */
export interface Ingredients {
  recipe: Recipe;
  setup: string | null;
  own: string | null;
  summary: string | null;
  facts: Fact[];
  history: PromptEntry[];
  /** Those of earlier messages, if it named any, without their readings. */
  files: Attachment[];
  /** The turn's own messages and those that it read, and what joined its run later. */
  messages: (StoredMessage & PromptEntry)[];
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
    /** The channel that holds it, where `channelId` is a thread. */
    parentId?: string | null;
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
    /** The agent has called a person in, and the bot has not been mentioned since. */
    isHandedOff: boolean;
    /** How often in a row the agent has had nothing to say. */
    silences: number;
    pinnedAgent: string | null;
    /** The first person who spoke, and whether another has since. */
    speaker: string | null;
    isCrowded: boolean;
    /** Turns for other bots since a person last wrote. */
    botTurns: number;
  };
  /** Those of the sender, or of the conversation's owner. */
  facts: Fact[];
  openRequests: (Pick<RequestRecord, "id" | "kind" | "requester" | "askedAt"> & { isBotsJob: boolean })[];
  messages: [StoredMessage, ...StoredMessage[]];
  history: HistoryEntry[];
  /** The files of messages that are too old for `history`, oldest first, without their readings. */
  olderFiles?: Pick<HistoryEntry, "id" | "attachments">[] | null;
  /** For a mention in a thread, which may read that: earlier turns there may have left messages out. */
  hasPast?: boolean;
  /** The names of what is paused. */
  pauses: string[];
  /** What operators have set. */
  settings?: SettingsInForce | null;
  /** How many milliseconds each rate limit that an instance has met still holds. */
  limits?: Record<string, number> | null;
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
  /** The channel that holds the message's thread, where that is a channel of its own. */
  parentId?: string | undefined;
  /** Left out when resolvers will pick it. */
  resourceId?: string | undefined;
  alone: boolean;
  /** It is ignored unless the bot follows its thread. */
  onlyIfFollowed?: boolean;
  /** The bot follows its thread from here on. */
  follows?: boolean;
  /** If the bot follows its thread from a later message, it does so from this one instead. */
  followsFromHere?: boolean;
  /** It is kept out of prompts. So is the message that it changes. */
  hides?: boolean;
  /** It changes a stored message. With `asksAnew`, that may also become a question. */
  amends?: boolean;
  asksAnew?: boolean;
  /** The message that it changes may be for the bot, and still on its way. */
  mayBeAsked?: boolean;
  /** It was just read from the platform, so it has every edit that has arrived. */
  isCurrent?: boolean;
  /** It stops the conversation's running turn, if that began with an earlier message. */
  stopsTurn?: boolean;
  /** This instance has no room, so its turn is not claimed yet. */
  mustWait?: boolean;
  /** If it must wait, it is to show a sign that it was seen. */
  wantsSign?: boolean;
  /** The limits on messages that count it. */
  rates?: Accounts | undefined;
  message: IncomingMessage;
}

/** What a message has set going in a lane. */
export interface Effect<Granted = Claim> {
  claim?: Granted | undefined;
  /** The lane's running turn is to stop. */
  stops?: Fenced | null;
}

export interface Accepted<Granted = Claim> extends Effect<Granted> {
  outcome: "stored" | "duplicate" | "ignored";
  hasSign?: boolean;
  /** For an edit or a deletion: each other lane that it has reached, and that has work. */
  others?: Effect<Granted>[] | undefined;
}

/** A run that asks what its requester has written since. */
export interface Reader {
  runId: string;
  userId: string;
  /** Those of the messages that it has read. */
  versions: string[];
}

export interface Taking {
  reader: Reader;
  /** The waiting messages that join the turn, by key. */
  joins?: Record<string, "unhandled" | "passed">;
  /** What a handler made of one. */
  handled?: { key: string; isPassed: boolean; text: string | undefined; attachments: Attachment[] };
}

export interface Progress {
  reader?: Reader | undefined;
  checkpoint?: StoredCheckpoint;
  parts?: PartChanges;
  /** The checkpoint holds work that no later attempt will repeat, so attempts are counted afresh. */
  progressed?: boolean;
  /** Gives the turn up, to be taken again after this long. */
  releaseMs?: number;
  /** Meanwhile a click may pass it, and a stop brings it back. */
  yields?: boolean;
  /** The attempt is not counted. */
  blameless?: boolean;
}

export interface ConversationChanges {
  muted?: boolean;
  isHandedOff?: boolean;
  silences?: number;
  /** Empty removes the pin. */
  pinnedAgent?: string | undefined;
  /** Later prompts leave out all that came before. */
  forgets?: boolean;
  /** The ids of open requests to withdraw. */
  withdraws?: string[];
}

/** The audit record of an approval, a question or a job. */
export interface RequestRecord {
  id: string;
  kind: RequestKind;
  status: RequestStatus;
  requester: string;
  requesterName?: string | undefined;
  decidedBy: string | undefined;
  decidedByName?: string | undefined;
  decidedAt?: number | undefined;
  /** It is stored in `input`, which deletion, erasure and retention already look after. */
  answer?: string | undefined;
  result?: "succeeded" | "failed" | "unknown" | "not_run" | undefined;
  askedAt: number;
  expiresAt: number;
  toolName: string;
  input: unknown;
}

export interface RunEnding {
  id: string;
  /** Kept while the run waits. */
  state: object | undefined;
  requests: RequestRecord[];
  /** The message that each open request's expiry becomes. */
  expiry: Message;
}

/** Added to the trace of a run's first turn: the reference of its latest. */
export type TraceLink = { continuedIn?: string };

export interface Ending {
  status: Exclude<TurnStatus, "running">;
  /** Why it was refused, skipped or failed, for the operator. It never holds what people wrote. */
  reason?: string | undefined;
  /** What the policy settles when the turn ends. */
  spend?: Spend | undefined;
  trace?: object | undefined;
  prompt?: GivenPrompt | undefined;
  run?: RunEnding | undefined;
  changes?: ConversationChanges | undefined;
  /** Attachments with their readings, by their message's key. */
  files?: Pick<HistoryEntry, "key" | "attachments">[] | undefined;
  answer?: string | undefined;
  /** The calls behind the answer, and the one person whose prompts may hold their results. */
  results?: { userId: string; ids: string[] } | undefined;
  hideQuestion: boolean;
  /** Those of a click's turn are kept, though the click is not. */
  hidesCorrections?: boolean;
  /** What a handler passed to the agent in place of the person's words. */
  questionText?: string | undefined;
  author?: Author | undefined;
  context?: ContextMessage[] | undefined;
  shownIds: string[];
  timeline?: SavedTimeline;
  /** A whole answer that the platform did not show. */
  unseenAnswer?: string | undefined;
  /** The messages that show some of it. */
  partIds?: string[] | undefined;
  sideEffects?: string[] | undefined;
  /** The person who wrote its messages, and so has joined the conversation. */
  speaker?: string | undefined;
  /** Another bot wrote them. */
  countsBotTurn?: boolean;
  /** Cancels each waiting stop, and what its sender wrote before it. */
  servesStops?: boolean;
  /** Takes the text to post out of its message. */
  dropsPost?: boolean;
}

export interface OpenLane extends Fenced {
  dueInMs: number;
  /** Since the owner's last stamp. Null when it released the turn. */
  silentMs: number | null;
  userId: string;
  /** How many attempts at its turn were cut off since the last progress. */
  attempts: number;
}

export interface Moment {
  at: number;
  /** That of its message. */
  position: string;
}

/** A message that the bot's own code puts in a lane. */
export interface Post extends Arrival {
  /** The bot follows its thread from here on. */
  subscribes?: boolean;
  /** It is not stored if a limit on messages is full. */
  counts?: { accounts: Accounts; admission: Admission };
}

export interface NewSchedule extends Arrival {
  owner: string;
  /** How many its owner may have. */
  most: number;
  text: string;
  cron: string | null;
  timeZone: string;
  first: Moment;
}

export type Erasure = Pick<typeof erasures.$inferSelect, "kind" | "subject">;

export interface ErasureStep {
  id: number;
  /** From 0 to 1, at which all rows are gone. */
  progress: number;
  /** The turns that it took from their owners. */
  halted: Fenced[];
  isWaiting: boolean;
  /** For a person: it has come upon a message, a conversation or a membership of theirs. */
  isFound: boolean;
}

export interface ExportRecord {
  kind: string;
  at: string | null;
  /** Adapter, workspace, and channel or thread. */
  place: string | null;
  id: string | null;
  text: string | null;
  details: Record<string, unknown> | null;
}

export type ExportCursor = { source: number; cursor: unknown };

/** Works out where a message belongs and what it may do. */
export type ArrivalOf = (platform: Platform, message: IncomingMessage) => Promise<Arrival>;
