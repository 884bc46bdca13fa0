import type { Json } from "../contract/message.ts";
import type { Span } from "../files/spans.ts";
import type { SavedDelivery } from "../reply/delivery.ts";
import type { StoredCheckpoint } from "../store/checkpoints.ts";
import { encode } from "../store/postgres/index.ts";
import type { ConversationChanges, Ending } from "../store/records.ts";
import type { Call, Run, ToolStep } from "../store/run.ts";

export type StoredOutcome = Pick<
  Ending,
  "status" | "answer" | "hideQuestion" | "trace" | "reason" | "results" | "prompt"
>;

/** What a handler passed to the agent. */
export interface Handoff {
  text?: string | undefined;
  requestContext: [string, Json | undefined][];
  /** The ids of the files that it did not pass on. */
  withheld?: string[] | undefined;
}

/** What another process needs in order to go on with a turn. */
export interface Checkpoint extends StoredCheckpoint {
  /** A custom handler passed the message to the agent, so recovery skips that handler. */
  handoff?: Handoff;
  /** What the agent or its tools have read of files, beyond the prompt. */
  spans?: Span[];
  /** The text of each stream that was posted whole, by its post. */
  streamed?: Record<string, string>;
  context?: Ending["context"];
  run?: Run;
  files?: Ending["files"];
  changes?: ConversationChanges | undefined;
  /** All that the turn will say is decided, and only delivery is left. */
  outcome?: StoredOutcome;
  delivery?: SavedDelivery;
  /** The replies that overtook its mention are stored. */
  hasCaughtUp?: boolean;
  /** It is being put off, since it was this old. `limit` names a rate limit that keeps it from trying. */
  waiting?:
    | { sinceAgeMs: number; doubtedAtAgeMs?: number | undefined; cause?: string; limit?: string | undefined }
    | undefined;
  /** The turn's age after which no write of an ousted owner can still land. */
  calmAtAgeMs?: number | undefined;
}

/** Takes out the lists that grow with a run. Without tool calls they stay short, and one row costs less. */
export function splitParts(whole: Checkpoint): { head: Checkpoint; parts: Map<string, string> } {
  const parts = new Map<string, string>();
  const { run, timeline, delivery } = whole;
  const head = { ...whole };
  if (!run?.steps.length) return { head, parts };

  function takeOut<Item extends object>(path: string, items: Item[], slim = (_at: string, item: Item) => item): [] {
    for (const [index, item] of items.entries()) parts.set(`${path}.${index}`, encode(slim(`${path}.${index}`, item)));
    return [];
  }
  const slimStep = (at: string, step: ToolStep) => ({ ...step, calls: takeOut(`${at}.calls`, step.calls, slimCall) });
  const slimCall = (at: string, { delegate, ...call }: Call): Call => ({
    ...call,
    ...(delegate && { delegate: { ...delegate, steps: takeOut(`${at}.delegate.steps`, delegate.steps, slimStep) } }),
  });

  head.run = { ...run, steps: takeOut("run.steps", run.steps, slimStep) };
  if (timeline) head.timeline = { ...timeline, events: takeOut("timeline.events", timeline.events) };
  if (delivery) head.delivery = { ...delivery, posts: takeOut("delivery.posts", delivery.posts) };
  return { head, parts };
}
