import type { Platform } from "../config/platforms.ts";
import type { Alerts, Host, Log } from "../contract/host.ts";
import type { Json, Message } from "../contract/message.ts";
import { messagesIn } from "../store/channel-messages.ts";
import type { Coordinator } from "../store/coordinator.ts";
import { messageKey } from "../store/keys.ts";
import type { Database } from "../store/postgres/index.ts";
import type { Store } from "../store/store.ts";
import { labelOf } from "../support/label.ts";
import { readJson } from "../support/parse.ts";
import { retrying, sleep } from "../support/time.ts";
import { BEAT_MS, KEEP_MS, listenerKey, reportGateway } from "./gateway-state.ts";
import type { Inbox } from "./inbox.ts";

const ALERT_AGAIN_MS = 24 * 3_600_000;
const RESTART_AFTER_MS = 5000;
/** Short, as nobody listens meanwhile. */
const WAIT_FOR_STATE_MS = 5000;
const READ_AGAIN_MS = 500;
/** Counted from when the message was sent, as a listener may not last this long. */
const OVERDUE_MS = 60_000;
const OVERDUE =
  'A message from the socket has not been stored for over a minute. See "A message was not stored" in the log.';

export interface SocketParts {
  coordinator: Coordinator;
  store: Pick<Store, "followed">;
  db: Database;
  alerts: Alerts;
  log: Log;
}

/** Where a socket's messages go, and where their work runs. */
export interface Outlet {
  inbox: Inbox;
  host: Host;
}

/** Redis's silence does not mean that nothing is saved, and a new session would replace one that can be resumed. */
async function readSaved({ coordinator, log }: SocketParts, platform: Platform, signal: AbortSignal) {
  const givesUpAt = Date.now() + WAIT_FOR_STATE_MS;
  const read = () => coordinator.read(listenerKey(platform, "state"));
  return retrying(read, () => (Date.now() < givesUpAt ? READ_AGAIN_MS : undefined), signal).catch((error: unknown) => {
    signal.throwIfAborted();
    log.warn("The saved session could not be read, so a new one is started", { adapter: platform.name, error });
  });
}

/** A lasting fault is reported anew by each listener, which on some hosts is every few minutes. */
async function alertOnce({ coordinator, alerts }: SocketParts, platform: Platform, problem: string, host: Host) {
  const key = listenerKey(platform, "alerted");
  if (((await coordinator.read(key).catch(() => undefined)) ?? "") === problem) return;
  if (problem) alerts.send("gateway", `The ${platform.label} gateway has a fault. ${problem}`, host);
  await coordinator.write(key, problem, ALERT_AGAIN_MS).catch(() => {});
}

async function holdSocket(parts: SocketParts, platform: Platform, { inbox, host }: Outlet, signal: AbortSignal) {
  const { coordinator, log } = parts;
  const saved = await readSaved(parts, platform, signal);
  const overdue = new Set<string>();
  let reported: string | undefined;
  let published: string | undefined;
  let nextBeat: ReturnType<typeof setTimeout> | undefined;
  let hasEnded = false;

  /** The beats begin with the adapter's first report, so that a listener which never connects does not look alive. */
  function publishProblems(): void {
    if (hasEnded) return;
    const problems = [...(reported ? [reported] : []), ...(overdue.size ? [OVERDUE] : [])];
    host.waitUntil(reportGateway(coordinator, platform, problems));
    const text = problems.join("\n");
    if (text !== published) host.waitUntil(alertOnce(parts, platform, text, host));
    published = text;
    clearTimeout(nextBeat);
    nextBeat = setTimeout(publishProblems, BEAT_MS);
  }

  function track(message: Message, isStored: boolean): void {
    const key = messageKey(platform, message);
    const wasOverdue = overdue.size > 0;
    if (isStored) overdue.delete(key);
    else if (Date.now() - message.sentAt > OVERDUE_MS) overdue.add(key);
    if (wasOverdue === overdue.size > 0) return;
    if (!wasOverdue) log.error(OVERDUE, { adapter: platform.name, key });
    publishProblems();
  }

  const listening = platform.adapter.socket?.listen({
    signal,
    saved: saved ? (readJson(saved) as Json) : undefined,
    save: (state) => coordinator.write(listenerKey(platform, "state"), JSON.stringify(state), KEEP_MS),
    async deliver(message, mayRepeat) {
      const { status } = await inbox(platform, { message, mayRepeat }, host);
      track(message, status === 200);
      if (status !== 200) throw new Error("The message was not stored");
    },
    accept: (received) => inbox(platform, received, host),
    followed: (limit) => parts.store.followed(platform.name, limit),
    messagesIn: (channel) => messagesIn(parts.db, platform, channel),
    report(problem) {
      if (problem) log.error(problem, { adapter: platform.name });
      reported = problem;
      publishProblems();
    },
  });
  await listening?.finally(() => {
    hasEnded = true;
    clearTimeout(nextBeat);
  });
}

/** Holds an adapter's socket until the signal aborts, and starts again if its listener fails. */
export async function keepSocket(
  parts: SocketParts,
  platform: Platform,
  options: Outlet,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await holdSocket(parts, platform, options, signal).catch((error: unknown) => {
      if (signal.aborted) return;
      parts.log.error("The listener failed and is started again", { adapter: platform.name, error });
      return alertOnce(parts, platform, `Its listener failed (${labelOf(error)}) and is started again.`, options.host);
    });
    await sleep(RESTART_AFTER_MS, signal).catch(() => {});
  }
}
