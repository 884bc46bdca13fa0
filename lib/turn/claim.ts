import { type Agents, defaultOf } from "../config/agents.ts";
import type { Platform } from "../config/platforms.ts";
import type { Settings } from "../config/settings.ts";
import { type Host, type Log, OutOfTime, Stopped } from "../contract/host.ts";
import type { Message } from "../contract/message.ts";
import { Delivery } from "../reply/delivery.ts";
import { REASONS } from "../reply/notices.ts";
import { PartsView } from "../reply/view/parts.ts";
import { PostsView } from "../reply/view/posts.ts";
import type { RunView } from "../reply/view/view.ts";
import type { Claim, StoredMessage } from "../store/records.ts";
import type { Run } from "../store/run.ts";
import type { Records } from "../store/run-records.ts";
import type { Grant } from "../support/limiter.ts";
import { PLATFORM_CALL_MS } from "../support/platform-client.ts";
import { onAbort } from "../support/time.ts";
import type { Seat } from "./capacity.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { JoinedHandlers } from "./joined-handlers.ts";
import { Journal } from "./journal.ts";
import { Lease, type LeaseStores, TRUST_MS } from "./lease.ts";
import { type Names, type People, peopleOf } from "./people.ts";
import { PostedStreams } from "./posted-streams.ts";
import { Timeline } from "./timeline.ts";

/** Messages can be found again on the platform, so recording their ids is in no hurry. */
const RECORD_MESSAGES_WITHIN_MS = 1500;

const ENDED = new Error("The turn has ended");

/** One attempt at a turn: what was claimed, and the means to record it and to show it. */
export interface Turn {
  claim: Claim;
  /** The turn's first message. All but its corrections have its sender and its place. */
  question: StoredMessage;
  platform: Platform;
  host: Host;
  seat: Seat;
  /** What it holds of the instance's capacity, which is given back when the attempt ends. */
  grants: Grant[];
  log: Log;
  people: People;
  journal: Journal;
  delivery: Delivery;
  timeline: Timeline;
  streams: PostedStreams;
  handlers: JoinedHandlers;
  /** Aborts when the turn is no longer this process's. */
  signal: AbortSignal;
  /** Also aborts when a person stops the agent, after which the turn still has something to deliver. */
  workSignal: AbortSignal;
  /** A `Stopped` aborts only the work. */
  abort(reason: Error): void;
  /** `prefix` keeps the posts of a posted stream apart from those of the turn's own run. */
  viewOf(run: Run, prefix?: string): RunView;
}

export interface ClaimParts extends LeaseStores {
  settings: Pick<Settings, "userName" | "placeholder">;
  agents: Agents;
  records: Pick<Records, "artifact">;
  names: Names;
}

export class Handover extends Error {
  override name = "Handover";
}

/** Hands the turn over here, between two steps, if its host is short of time. */
export function mayGoOn({ host, delivery, signal, abort }: Turn): void {
  delivery.failIfRefused();
  if (host.signal.aborted || host.isWindingDown?.()) abort(new Handover("The host is short of time"));
  signal.throwIfAborted();
}

/** Where a claim is run. */
export interface Placement {
  host: Host;
  seat: Seat;
  /** The previous attempt did not let go. */
  isContested: boolean;
}

/** Step 1. Takes up a claim that the store has granted, with what an earlier attempt has saved. */
export function openTurn(
  parts: ClaimParts,
  platform: Platform,
  claim: Claim,
  { host, seat, isContested }: Placement,
  log: Log,
) {
  const { settings, agents } = parts;
  const { turn, conversation, fence, messages } = claim;
  const [question] = messages;
  const controller = new AbortController();
  const { signal } = controller;
  const work = new AbortController();
  const abort = (reason: Error) => {
    if (!(reason instanceof Stopped)) controller.abort(reason);
    work.abort(reason);
  };
  const stop = () => abort(new Stopped());
  if (turn.isStopped) stop();
  const saved = turn.checkpoint as Checkpoint | null;

  const workspace = `${platform.botId}/${platform.name}/${question.workspaceId}`;
  const onBeat = () => {
    seat.seenAt = performance.now();
  };
  const lease = new Lease(parts, claim, { workspace, isContested, log, signal, onLost: abort, onStop: stop, onBeat });
  const timeline = new Timeline(claim, saved?.timeline);
  const { lateWriteMs = PLATFORM_CALL_MS } = platform.adapter.traits ?? {};
  const calmAtAgeMs = isContested && lateWriteMs ? turn.ageMs + TRUST_MS + lateWriteMs : saved?.calmAtAgeMs;
  const state = { revision: 0, ...saved, timeline: timeline.saved, calmAtAgeMs };
  const journal = new Journal(state, lease, signal, log, () => delivery);
  const delivery: Delivery = new Delivery({
    adapter: platform.adapter,
    plain: platform.plain,
    feedback: platform.feedback,
    updateIntervalMs: platform.updateIntervalMs,
    search: { reference: turn.reference, after: conversation.shownUpTo },
    streamsAlone: platform.streaming && question.kind !== "reaction",
    isContested,
    saved: saved?.delivery ?? (claim.isResumed ? { posts: [] } : undefined),
    lateWritesUntil: calmAtAgeMs && calmAtAgeMs > turn.ageMs ? performance.now() + calmAtAgeMs - turn.ageMs : undefined,
    refusalNotice: REASONS.refused(settings.userName, turn.reference),
    question,
    fence,
    log,
    signal,
    mayWrite: lease.mayWrite,
    loadFile: parts.records.artifact,
    liveReplies: () => lease.liveReplies,
    onChange: () => journal.commitWithin(platform.adapter.traits?.cannotFind ? 0 : RECORD_MESSAGES_WITHIN_MS, false),
    storeNow: () => journal.commit(false),
    record: timeline.record,
    onWords: timeline.noteWords,
    // An answer that cannot be shown is still written to its end, so that the operator can resend it.
    unseenMs: defaultOf(agents).timeoutMs,
    onSetback() {
      // Attempts are counted to stop a turn that kills its process. This one only waits for the platform.
      if (turn.attempts > 1 && journal.state.outcome && !journal.hasProgressed) journal.commitWithin(0, true);
    },
    onFailure: abort,
  });
  const isOver = () => signal.aborted || Boolean(journal.state.outcome);
  const shown = {
    platform,
    delivery,
    question,
    reference: turn.reference,
    placeholder: settings.placeholder,
    log,
    isOver,
  };
  const View = platform.adapter.traits?.showsParts ? PartsView : PostsView;
  const stopWatching = onAbort(host.signal, (reason) =>
    abort(reason instanceof OutOfTime ? reason : new Handover("The host is stopping")),
  );
  const opened: Turn = {
    ...{ claim, question, platform, host, log, journal, delivery, timeline, signal, workSignal: work.signal, abort },
    seat,
    grants: [],
    streams: new PostedStreams(),
    handlers: new JoinedHandlers(),
    people: peopleOf(parts.names, platform, question.workspaceId, log),
    viewOf: (run, prefix = "") =>
      new View({ ...shown, prefix, contextWindow: agents.get(run.agent)?.contextWindow }, run),
  };
  function close(): void {
    stopWatching();
    abort(ENDED);
    lease.stop();
    journal.cancel();
    delivery.abandon();
    for (const grant of opened.grants) grant.release();
  }
  return { turn: opened, close };
}

/** The person on whose behalf the turn works. After an approval that is not the person who clicked. */
export function requesterMessage({ question, journal }: Turn): Message {
  const { run } = journal.state;
  if (!run) return question;
  if (run.requester.userId !== question.author.userId)
    return { ...question, author: run.requester, place: { ...question.place, secret: undefined } };
  // Their click does not say where they are, as their message did.
  const { timeZone = run.requester.timeZone } = question.author;
  return timeZone ? { ...question, author: { ...question.author, timeZone } } : question;
}

export async function whisper(turn: Turn, text: string): Promise<void> {
  const { adapter, label } = turn.platform;
  if (!adapter.actions?.whisper) throw new Error(`${label} has no private messages here.`);
  await adapter.actions.whisper(requesterMessage(turn), text);
}
