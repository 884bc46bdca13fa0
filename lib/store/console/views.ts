// What the console's routes answer with. Times are milliseconds since 1970.
import type { TurnStatus } from "../timeline.ts";

/** Newest first. `next` is the `before` of the following page, and is missing on the last. */
export interface Page<Row> {
  rows: Row[];
  next?: string | undefined;
}

export interface Whereabouts {
  adapter: string;
  workspaceId: string;
  channelId: string;
  isDM: boolean;
  /** Its words are left out for now, as its platform could not be asked whether it is a group DM. */
  mayBeDM?: boolean | undefined;
}

export interface TurnRow extends Whereabouts {
  reference: string;
  conversationId: string;
  status: TurnStatus;
  /** It ended by asking a person, and no request of its run is open any more. */
  isSettled: boolean;
  reason: string | null;
  /** For a failure: the turn that made up for it, or `operator` if they dismissed it. */
  dealtWithBy: string | null;
  startedAt: number;
  finishedAt: number | null;
  tokens: number;
  costUsd: number | null;
  /** These describe its first message, and are null once that is gone. */
  kind: string | null;
  userId: string | null;
  userName: string | null;
  /** Its beginning. Null for a DM, unless the operator has switched that on. */
  text: string | null;
}

export interface RequestRow extends Whereabouts {
  id: string;
  /** That of the turn which asked. */
  reference: string;
  kind: "approval" | "question" | "job";
  toolName: string;
  /** JSON, which may be cut. Null for a DM, unless the operator has switched that on. */
  input: string | null;
  isInputCut: boolean;
  requester: string;
  status: "open" | "approved" | "denied" | "answered" | "expired" | "cancelled";
  decidedBy: string | null;
  /** As they were called then, where that was known. */
  requesterName: string | null;
  decidedByName: string | null;
  /** What was chosen or typed, for a question. It is left out as `input` is. */
  answer: string | null;
  /** What became of an approved call. Null while that is not recorded. */
  result: "succeeded" | "failed" | "unknown" | "not_run" | null;
  askedAt: number;
  expiresAt: number;
  decidedAt: number | null;
}

export interface ActionRow {
  id: number;
  at: number;
  /** In words. */
  action: string;
  method: string;
  path: string;
  status: number;
}

export interface Latency {
  medianMs: number;
  p95Ms: number;
}

export interface Figures {
  turns: number;
  answered: number;
  failed: number;
  /** Turns whose tokens `costUsd` leaves out, as their model has no known price. */
  unpriced: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
  /** How much of the tokens and the cost is in no turn: transcriptions and replays. */
  outsideTokens: number;
  outsideUsd: number;
  /** Of the answered turns, and missing when there were none. */
  firstText?: Latency | undefined;
  total?: Latency | undefined;
}

export type Range = "day" | "week" | "month";

export interface Overview {
  stepMs: number;
  /** Oldest first, with no gaps. The last is still filling. */
  points: (Figures & { at: number })[];
  sum: Figures;
  /** Some finished turns are not counted yet. Each request counts more of them. */
  isBehind: boolean;
}

export interface RatingRow extends Whereabouts {
  id: number;
  /** That of the turn which answered. */
  reference: string;
  agent: string | null;
  isGood: boolean;
  /** Who rated. */
  userId: string;
  ratedAt: number;
  answeredAt: number;
  /** These are null for a DM, unless the operator has switched that on. The last two may be cut. */
  comment: string | null;
  question: string | null;
  answer: string | null;
}

export interface Verdicts {
  good: number;
  bad: number;
}

export interface Feedback {
  stepMs: number;
  /** By when the answers were given. Oldest first, with no gaps. */
  points: (Verdicts & { at: number })[];
  sum: Verdicts;
  /** Those with the most bad ratings first. All of an adapter's DMs are one channel, with empty ids. */
  agents: (Verdicts & { agent: string | null })[];
  channels: (Verdicts & Whereabouts)[];
}

export interface Workload {
  running: number;
  queued: number;
  oldestQueuedAt: number | null;
  openRequests: number;
}

export interface GatewayState {
  /** `unreported`: no listener has connected yet, or Redis was emptied since its last beat. */
  status: "live" | "faulty" | "silent" | "unreported" | "unknown";
  problems: string[];
  /** The listener's last beat. */
  aliveAt?: number;
}

export interface AdapterState {
  name: string;
  /** Missing for an adapter that holds no socket. */
  gateway?: GatewayState | undefined;
}

export interface Setup {
  bot: string;
  name: string;
  showsDMs: boolean;
  adapters: string[];
  /** Those of the agents' own configuration. */
  tools: string[];
  /** The names of the configured models. */
  models: string[];
}

export interface Status extends Workload {
  adapters: AdapterState[];
}
