import { rateLimitWaitMs } from "../../../lib/contract/errors.ts";
import { type Listening, onlyChanges } from "../../../lib/contract/listener.ts";
import { backoffMs, sleep } from "../../../lib/support/time.ts";
import { hearsReactions } from "../events.ts";
import type { DiscordPlace } from "../place.ts";
import { type Backlog, createBacklog } from "./backlog.ts";
import type { Context, Services } from "./context.ts";
import { createEventHandler } from "./events.ts";
import { askGateway, permitIdentify, UNREACHABLE } from "./identify.ts";
import { holdSession } from "./session.ts";
import { restoreState, startSaver } from "./state.ts";

/** A connection that ends sooner does not reset the backoff. */
const STABLE_AFTER_MS = 10_000;
const MAIN_ADDRESS_EVERY = 4;
/** About a minute of them. */
const REPORT_AFTER_FAILURES = 12;

async function waitOutHalt({ state, report, saveNow, signal }: Context): Promise<void> {
  if (!state.halt) return;
  if (state.halt.until > Date.now()) {
    report(state.halt.problem);
    await saveNow();
    await sleep(state.halt.until - Date.now(), signal);
  }
  state.halt = undefined;
}

async function addressFor(context: Context, failures: number): Promise<string | undefined> {
  const { session } = context.state;
  if (!session) return permitIdentify(context);
  // The session's own server may be gone for good. The main one resumes it too, or says that it is over.
  const triesMain = failures > 0 && failures % MAIN_ADDRESS_EVERY === 0;
  return triesMain ? (await askGateway(context))?.url : session.url;
}

/** Connects again and again. Ends only by rejecting, when the signal aborts. */
async function stayConnected(context: Context, backlog: Backlog): Promise<never> {
  const { signal, log } = context;
  const handle = createEventHandler(context, backlog);
  /** Tries in a row that did not get a session, and tries in a row that did not keep one. */
  let [failures, shortTries] = [0, 0];

  for (;;) {
    await waitOutHalt(context);
    await backlog.room();
    let limitMs = 0;
    try {
      const url = await addressFor(context, failures);
      if (!url) continue;
      const { liveForMs } = await holdSession(context, url, backlog, handle);
      failures = liveForMs === undefined ? failures + 1 : 0;
      if (liveForMs !== undefined && liveForMs >= STABLE_AFTER_MS) shortTries = 0;
    } catch (error) {
      signal.throwIfAborted();
      log.warn("Discord's gateway could not be reached", { error });
      failures++;
      limitMs = rateLimitWaitMs(error) ?? 0;
    }
    if (context.state.halt) continue;
    if (failures >= REPORT_AFTER_FAILURES && !signal.aborted) context.report(UNREACHABLE);
    await sleep(Math.max(limitMs, backoffMs(shortTries++) * (1 + Math.random())), signal);
  }
}

/**
 * Holds Discord's socket until the signal aborts, and then saves the session for the next listener. The Chat SDK's
 * listener needs discord.js, which cannot run in a Worker, and starts a new session each time.
 */
export async function listen(services: Services, listening: Listening<DiscordPlace>): Promise<void> {
  const state = await restoreState(listening.saved, services.botToken, hearsReactions(services.admits));
  const ended = new AbortController();
  const signal = AbortSignal.any([listening.signal, ended.signal]);
  const backlog = createBacklog(state, signal);
  const { saveNow, stop } = startSaver(listening, backlog.storedState, services.log);
  const context: Context = { ...services, ...listening, signal, state, saveNow, report: onlyChanges(listening.report) };
  try {
    await stayConnected(context, backlog);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    ended.abort();
    await stop();
  }
}
