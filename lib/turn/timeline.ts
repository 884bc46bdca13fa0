import type { Claim, Ending } from "../store/records.ts";
import type { Recorder, SavedTimeline, StepEnd, StoryEvent } from "../store/timeline.ts";
import { labelOf } from "../support/label.ts";
import { clip } from "../support/text.ts";
import { startSpans } from "./spans.ts";

export const MAX_EVENTS = 200;
const MAX_NAME_CHARS = 120;
/** Far below what the column holds. A provider may report anything, and a turn must still be able to end. */
const MAX_COUNT = 1e9;

const CUT_OFF = "Cut off: its process ended or lost the turn";
const UNFINISHED = Object.assign(new Error("The attempt ended first"), { name: "Unfinished" });

const counted = (value: number) => Math.min(MAX_COUNT, Math.max(0, Math.round(value) || 0));

/** The first and the latest events say most, so those in the middle give way. Many go at once, as the rest are stored anew. */
function add(events: StoryEvent[], event: StoryEvent): StoryEvent {
  events.push(event);
  const lastKept = events[MAX_EVENTS / 2 - 1];
  if (events.length > MAX_EVENTS && lastKept) {
    const dropped = events.splice(MAX_EVENTS / 2, MAX_EVENTS / 4);
    lastKept.omitted = dropped.reduce((sum, { count = 1 }) => sum + count, lastKept.omitted ?? 0);
  }
  return event;
}

const addAttempt = (saved: SavedTimeline, at: number) =>
  add(saved.events, { kind: "attempt", name: `attempt ${++saved.attempts}`, at });

/**
 * The timeline as it stands when an attempt begins at `now`. Each claim raises the fence, so one that is further
 * ahead than the events account for shows attempts that died without a checkpoint. Their times are not known.
 */
export function withAttempt(
  stored: SavedTimeline | undefined,
  { fence, turn }: { fence: number; turn: { attempts: number; startedAt: number } },
  now: number,
): SavedTimeline {
  const saved = stored ?? { events: [], attempts: 0, fence: -Infinity, inputTokens: 0, outputTokens: 0 };
  for (const event of saved.events) if (event.kind === "attempt" && event.ms === undefined) event.error = CUT_OFF;
  for (let unseen = Math.min(turn.attempts - 1, fence - saved.fence - 1); unseen > 0; unseen--) {
    addAttempt(saved, saved.events.at(-1)?.at ?? turn.startedAt).error = CUT_OFF;
  }
  addAttempt(saved, now);
  saved.fence = fence;
  return saved;
}

/** Records one attempt, as events and as spans. */
export class Timeline {
  readonly saved: SavedTimeline;
  readonly #claim: Claim;
  readonly #attempt: StoryEvent | undefined;
  readonly #spans: ReturnType<typeof startSpans>;
  /** What ends each step that is under way. */
  readonly #open = new Set<(end: StepEnd) => void>();
  #isOver = false;

  constructor(claim: Claim, stored: SavedTimeline | undefined) {
    this.#claim = claim;
    this.saved = withAttempt(stored, claim, this.#now());
    this.#attempt = this.saved.events.at(-1);
    this.#spans = startSpans(claim, this.saved.attempts);
  }

  record: Recorder = (kind, name) => {
    if (this.#isOver) return () => {};
    const event = add(this.saved.events, { kind, name: clip(name, MAX_NAME_CHARS), at: this.#now() });
    const endSpan = this.#spans?.step(event);
    const end = (result: StepEnd = {}) => {
      if (!this.#open.delete(end)) return;
      event.ms = this.#now() - event.at;
      if (result.error !== undefined) event.error = labelOf(result.error);
      if (kind === "model") this.#count(event, result);
      endSpan?.();
      if (kind === "delivery") this.#fold(event);
    };
    this.#open.add(end);
    return end;
  };

  noteWords = (): void => {
    this.saved.firstTextMs ??= counted(this.#now() - this.#claim.turn.startedAt);
  };

  /** Runs the attempt, so that the spans of tools and of HTTP clients fall under its own. */
  within<T>(work: () => T): T {
    return this.#spans ? this.#spans.within(work) : work();
  }

  end(status: Ending["status"]): void {
    this.#close(status, undefined, status === "failed" || status === "undeliverable" ? status : undefined);
  }

  /** The attempt gives the turn up on purpose, which raises the fence. */
  release(why: Error): void {
    this.saved.fence++;
    this.#close("released", labelOf(why));
  }

  interrupt(error: unknown): void {
    this.#close("interrupted", labelOf(error), labelOf(error));
  }

  #close(status: string, why: string | undefined, errorType?: string): void {
    if (this.#isOver || !this.#attempt) return;
    this.#isOver = true;
    for (const end of this.#open) end({ error: UNFINISHED });
    this.#attempt.ms = this.#now() - this.#attempt.at;
    this.#attempt.error = why;
    this.#spans?.end(status, errorType);
  }

  /** By the database's clock, so that the attempts of different machines line up. */
  #now(): number {
    const { turn, askedAt } = this.#claim;
    return turn.startedAt + turn.ageMs + Math.round(performance.now() - askedAt);
  }

  #count(event: StoryEvent, { inputTokens = 0, outputTokens = 0, cachedTokens = 0, costUsd }: StepEnd): void {
    const { saved } = this;
    if (!inputTokens && !outputTokens && !costUsd) return;
    Object.assign(event, { inputTokens: counted(inputTokens), outputTokens: counted(outputTokens), costUsd });
    event.cachedTokens = counted(cachedTokens);
    saved.inputTokens = counted(saved.inputTokens + counted(inputTokens));
    saved.outputTokens = counted(saved.outputTokens + counted(outputTokens));
    saved.cachedTokens = counted((saved.cachedTokens ?? 0) + event.cachedTokens);
    saved.costUsd = costUsd === undefined || saved.costUsd === null ? null : (saved.costUsd ?? 0) + costUsd;
  }

  /** Like calls in a row, such as a stream's updates, become one event that spans them all. */
  #fold(event: StoryEvent): void {
    const { events } = this.saved;
    const index = events.lastIndexOf(event);
    const previous = events[index - 1];
    if (previous?.kind !== event.kind || previous.name !== event.name || previous.error !== event.error) return;
    if (previous.omitted || event.omitted) return;
    previous.count = (previous.count ?? 1) + 1;
    previous.ms = event.at + (event.ms ?? 0) - previous.at;
    events.splice(index, 1);
  }
}
