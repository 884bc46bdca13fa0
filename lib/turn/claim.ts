import type { Request } from "../store/run.ts";
import type { Bot, Channel } from "../config/bot.ts";
import type { Host, Log } from "../contract/host.ts";
import type { Recorder } from "../operate/index.ts";
import { Timeline } from "./timeline.ts";
import { Delivery } from "../reply/delivery.ts";
import type { Claim, StoredMessage } from "../store/records.ts";
import { PLATFORM_CALL_MS } from "../support/platform-client.ts";
import { requestKey } from "../reply/view/cards.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Readied } from "../agent/ready.ts";
import { Journal } from "./journal.ts";
import { Lease, TRUST_MS } from "./lease.ts";
import { REASONS } from "../reply/notices.ts";

/** Messages can be found again on the platform, so recording their ids is in no hurry. */
const RECORD_MESSAGES_WITHIN_MS = 1500;

/** For the bot's own code: resolvers, a handler before and after the agent's part, and a stream that is silent. */
export const HANDLER_TIMEOUT_MS = 300_000;

/** One attempt at a turn, with the parts that its steps share. */
export interface Turn {
  bot: Bot;
  channel: Channel;
  claim: Claim;
  /** The turn's first message. All of them have its sender and its place. */
  question: StoredMessage;
  host: Host;
  log: Log;
  lease: Lease;
  journal: Journal;
  delivery: Delivery;
  timeline: Timeline;
  record: Recorder;
  signal: AbortSignal;
  abort(reason: Error): void;
  /** Also aborts when a person stops the agent, after which the turn still has something to deliver. */
  workSignal: AbortSignal;
  stop(): void;
  waitUntil: Host["waitUntil"];
  wakeIn: Host["wakeIn"];
  /** Lets this turn edit the card that an earlier one posted. */
  adoptCard(request: Request): void;
  /** Hands the turn over here, between two steps, if its host is short of time. */
  mayGoOn(): void;
  /** The streams that the bot's own code has posted, and whether a plain post has followed each. */
  streams: { shown: Promise<void>; isFollowed?: boolean }[];
  /** The agent that has answered, with the prompt that the provider now has in its cache. */
  answeredBy?: Readied;
}

export class Stopped extends Error {
  override name = "Stopped";
}

export class Handover extends Error {
  override name = "Handover";
}

export function openTurn(bot: Bot, channel: Channel, claim: Claim, host: Host, log: Log, isContested: boolean): Turn {
  const { turn, conversation, fence, messages } = claim;
  const [question] = messages;
  const controller = new AbortController();
  const { signal } = controller;
  const work = new AbortController();
  const abort = (reason: Error) => {
    controller.abort(reason);
    work.abort(reason);
  };
  const stop = () => work.abort(new Stopped("A person stopped the turn"));
  if (turn.isStopped) stop();
  const saved = turn.checkpoint as Checkpoint | null;

  const workspace = `${bot.id}/${channel.name}/${question.workspaceId}`;
  const lease = new Lease(bot, claim, { workspace, isContested, log, signal, onLost: abort, onStop: stop });
  const timeline = new Timeline(claim, saved?.timeline);
  const { lateWriteMs = PLATFORM_CALL_MS } = channel.adapter.traits ?? {};
  const calmAtAgeMs = isContested && lateWriteMs ? turn.ageMs + TRUST_MS + lateWriteMs : saved?.calmAtAgeMs;
  const state = { revision: 0, ...saved, timeline: timeline.saved, calmAtAgeMs };
  const journal = new Journal(state, lease, signal, log, () => delivery);
  const delivery: Delivery = new Delivery({
    adapter: channel.adapter,
    plain: channel.plain,
    updateIntervalMs: channel.updateIntervalMs,
    search: { reference: turn.reference, after: conversation.shownUpTo },
    streamsAlone: channel.streaming && question.kind !== "reaction",
    isContested,
    saved: saved?.delivery ?? (claim.isResumed ? { posts: [] } : undefined),
    straysUntil: calmAtAgeMs && calmAtAgeMs > turn.ageMs ? performance.now() + calmAtAgeMs - turn.ageMs : undefined,
    refusalNotice: REASONS.refused(bot.userName, turn.reference),
    question,
    fence,
    log,
    signal,
    mayWrite: lease.mayWrite,
    loadFile: bot.records.artifact,
    liveReplies: () => lease.liveReplies,
    onChange: () => journal.commitWithin(channel.adapter.traits?.cannotFind ? 0 : RECORD_MESSAGES_WITHIN_MS, false),
    storeNow: () => journal.commit(),
    record: timeline.record,
    onWords: timeline.noteWords,
    // An answer that cannot be shown is still written to its end, so that the operator can resend it.
    unseenMs: bot.defaultAgent.timeoutMs,
    onSetback() {
      // Attempts are counted to stop a turn that kills its process. This one only waits for the platform.
      if (turn.attempts > 1 && journal.state.outcome && !journal.hasProgressed) journal.commitWithin(0, true);
    },
    onFailure: abort,
  });
  const mayGoOn = () => {
    delivery.failIfRefused();
    if (host.signal.aborted || host.isWindingDown?.()) abort(new Handover("The host is short of time"));
    signal.throwIfAborted();
  };
  const adoptCard = ({ id, cardId }: Request) => {
    if (cardId) delivery.adopt(requestKey(id), cardId);
  };
  const parts = { bot, channel, claim, question, host, log, lease, journal, delivery, timeline };
  return {
    ...parts,
    record: timeline.record,
    signal,
    abort,
    workSignal: work.signal,
    stop,
    waitUntil: (task) => host.waitUntil(task),
    wakeIn: (...args) => host.wakeIn(...args),
    mayGoOn,
    adoptCard,
    streams: [],
  };
}
