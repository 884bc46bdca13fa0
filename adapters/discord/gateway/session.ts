import type { ApplicationFlags, GatewayCloseCodes as Close, GatewaySendPayload } from "discord-api-types/v10";
import { sleep } from "../../../lib/support/time.ts";
import { hearsReactions } from "../events.ts";
import { INTENT, OP } from "../protocol.ts";
import type { Backlog } from "./backlog.ts";
import { connect, type Dispatch, type Ending } from "./connection.ts";
import type { Context } from "./context.ts";
import type { EventHandler } from "./events.ts";
import { FATAL_CLOSES, halt, NO_CONTENT } from "./identify.ts";

/** For apps that are too small to need review, which may switch it on themselves. */
export const LIMITED_CONTENT_FLAG = 524288 satisfies ApplicationFlags.GatewayMessageContentLimited;
export const CONTENT_FLAGS = (262144 satisfies ApplicationFlags.GatewayMessageContent) | LIMITED_CONTENT_FLAG;
const ASK_AGAIN_AFTER_MS = 3_600_000;
const CHECK_SWITCH_EVERY_MS = 5 * 60_000;

const intentsFor = (withContent: boolean, withReactions: boolean): number =>
  INTENT.Guilds |
  INTENT.GuildMessages |
  INTENT.DirectMessages |
  (withContent ? INTENT.MessageContent : 0) |
  (withReactions ? INTENT.GuildMessageReactions | INTENT.DirectMessageReactions : 0);

/**
 * Resolves when the operator has switched the intent on, with the state ready for a new identify.
 * A session keeps its intents through every resume, so even a restart would not pick the change up.
 */
async function contentSwitchedOn({ api, state }: Context, signal: AbortSignal): Promise<void> {
  for (; ; await sleep(CHECK_SWITCH_EVERY_MS, signal)) {
    const application = await api("GET /applications/@me", {}).catch(() => undefined);
    signal.throwIfAborted();
    if (!application || !state.contentRefusal) continue;
    // Only a change counts, or a switch that Discord does not honour would cost an identify at every check.
    const wasOn = state.contentRefusal.isSwitchedOn;
    state.contentRefusal.isSwitchedOn = ((application.flags ?? 0) & CONTENT_FLAGS) !== 0;
    if (wasOn || !state.contentRefusal.isSwitchedOn) continue;
    state.contentRefusal.retryAt = 0;
    state.session = undefined;
    return;
  }
}

const ENDS_SESSION: (Close.NotAuthenticated | Close.InvalidSeq | Close.SessionTimedOut)[] = [4003, 4007, 4009];
const DISALLOWED_INTENTS: Close.DisallowedIntents = 4014;
const PROPERTIES = { os: "web", browser: "threadline", device: "threadline" };

/** Resumes the session, or starts one, over one connection. Leaves in the state what the next try must know. */
export async function holdSession(context: Context, url: string, backlog: Backlog, handle: EventHandler) {
  const { state, botToken: token, log } = context;
  const { session } = state;
  const withContent = session ? !state.contentRefusal : Date.now() >= (state.contentRefusal?.retryAt ?? 0);
  const disconnect = new AbortController();
  const signal = AbortSignal.any([context.signal, disconnect.signal]);
  let liveSince: number | undefined;

  async function handshake(): Promise<GatewaySendPayload> {
    if (session) return { op: OP.Resume, d: { token, session_id: session.id, seq: session.seq } };
    // Saved first, so that a process that dies straight after it still holds its successor back.
    state.identifiedAt = Date.now();
    await context.saveNow();
    state.identifiedAt = Date.now();
    const intents = intentsFor(withContent, hearsReactions(context.admits));
    return { op: OP.Identify, d: { token, intents, properties: PROPERTIES } };
  }

  function onLive(): void {
    liveSince = Date.now();
    if (withContent) state.contentRefusal = undefined;
    else
      contentSwitchedOn(context, signal).then(
        () => disconnect.abort(),
        () => {},
      );
    context.report(withContent ? undefined : NO_CONTENT);
    log.info(session ? "Resumed the Discord session" : "Connected to Discord");
    if (!session) void context.saveNow();
  }

  function onDispatch(dispatch: Dispatch): void {
    const isValid = handle(dispatch, liveSince === undefined);
    const isReady = dispatch.name === "READY" || dispatch.name === "RESUMED";
    if (isReady && isValid) onLive();
    // A socket cannot be paused. Discord keeps what follows for the resume.
    if (backlog.isFull() || (isReady && !isValid)) disconnect.abort();
  }

  function learnFrom({ reason, code = 0 }: Ending): void {
    const fatal = FATAL_CLOSES[code];
    if (fatal || reason === "invalid session" || ENDS_SESSION.includes(code)) state.session = undefined;
    if (code === DISALLOWED_INTENTS && withContent)
      state.contentRefusal = { isSwitchedOn: false, ...state.contentRefusal, retryAt: Date.now() + ASK_AGAIN_AFTER_MS };
    else if (fatal) halt(context, fatal);
  }

  try {
    const lastSeq = () => state.session?.seq ?? null;
    const ending = await connect({ url, signal, log, handshake, onDispatch, lastSeq });
    learnFrom(ending);
    if (!context.signal.aborted) log.info("The Discord socket ended", { ...ending, isBacklogFull: backlog.isFull() });
    return { liveForMs: liveSince === undefined ? undefined : Date.now() - liveSince };
  } finally {
    disconnect.abort();
  }
}
