export interface StoryEvent {
  kind: "attempt" | "model" | "tool" | "delivery";
  name: string;
  /** Milliseconds since 1970. */
  at: number;
  /** Missing when its end was not recorded. */
  ms?: number | undefined;
  /** How many like it, in a row, it stands for. */
  count?: number | undefined;
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  /** How many of the input tokens the provider read from its cache. */
  cachedTokens?: number | undefined;
  costUsd?: number | undefined;
  /** The error's class, status and code. Never its message. */
  error?: string | undefined;
  /** How many events after it were left out, to bound their number. */
  omitted?: number | undefined;
}

/** The last two are no answers: an operator's resend, and a reaction or a click that no agent took up. */
export const TURN_STATUSES = [
  ...(["running", "answered", "waiting", "skipped", "stopped", "refused", "failed", "undeliverable"] as const),
  ...(["resent", "handled"] as const),
] as const;

export type TurnStatus = (typeof TURN_STATUSES)[number];

/** What a turn did, over all its attempts. It is stored with each checkpoint and with the turn's end. */
export interface SavedTimeline {
  events: StoryEvent[];
  attempts: number;
  /** The last fence that the events account for. */
  fence: number;
  inputTokens: number;
  outputTokens: number;
  /** Missing until a model call has used tokens, and in an earlier release's checkpoint. */
  cachedTokens?: number;
  /** Null once a model without a price has used tokens. */
  costUsd?: number | null;
  firstTextMs?: number;
}

export interface StepEnd {
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  cachedTokens?: number | undefined;
  costUsd?: number | undefined;
  error?: unknown;
}

/** Notes that a step of a turn begins, by the name of its model, tool or platform call. The result notes its end. */
export type Recorder = (kind: "model" | "tool" | "delivery", name: string) => (end?: StepEnd) => void;
