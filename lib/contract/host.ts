export type Env = Record<string, string | undefined>;

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export type LogLevel = "debug" | "info" | "warn" | "error";

export type Log = Record<LogLevel, (message: string, fields?: Record<string, unknown>) => void>;

/** What the place where the bot runs does for one request or wake-up. */
export interface Host {
  /** Keeps the process alive until the work settles. */
  waitUntil(work: Promise<unknown>): void;
  /** Arranges a wake-up no later than `ms` from now. Work in another conversation than the caller's names it. */
  wakeIn(ms: number, conversationId?: string): Promise<void> | void;
  /** Aborts when running turns must be handed over at once. At a time limit, its reason is an `OutOfTime`. */
  signal: AbortSignal;
  /** Little time is left, so a turn is handed over at its next checkpoint rather than begin another step. */
  isWindingDown?(): boolean;
  /** The only conversation whose turns it runs, on a host that keeps an alarm for each. */
  conversationId?: string | undefined;
}

/** The host's time limit is near. Running the same step again would meet it again, so its text is kept. */
export class OutOfTime extends Error {
  override name = "OutOfTime";
}

export type AlertKind = "failed" | "undeliverable" | "budget" | "gateway";

export interface Alerts {
  /** Tells `ALERT_CHANNEL`. `text` never holds what people wrote. It neither waits nor throws. */
  send(kind: AlertKind, text: string, host: Host): void;
}

/** A person has stopped the agent. The turn still has something to deliver. */
export class Stopped extends Error {
  override name = "Stopped";
  override message = "A person stopped the turn";
}

/** What is known of a service's rate limits, by any name for each. All turns and instances share it. */
export interface RateLimits {
  /** Zero while it is open. */
  waitMs(name: string): number;
  /** Zero if a request may go now. After a refusal they go one by one, and each of the others is given its own wait. */
  pass(name: string): number;
  /** The service says that it would refuse a request before then. */
  close(name: string, ms: number): void;
  /** The service has refused a request, and asks for this wait. */
  refused(name: string, ms: number): void;
  /** The limits of one part, such as a workspace. */
  of(part: string): RateLimits;
}
