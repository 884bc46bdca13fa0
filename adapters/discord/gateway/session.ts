import type { GatewayCloseCodes, GatewaySendPayload } from "discord-api-types/v10";
import type { Some } from "../protocol.ts";
import { OP } from "../protocol.ts";
import type { Backlog } from "./backlog.ts";
import { connect, type Dispatch, type Ending } from "./connection.ts";
import type { Context } from "./context.ts";
import type { EventHandler } from "./events.ts";
import { halt } from "./identify-budget.ts";
import { contentSwitchedOn, intentsFor, mayAskForContent, noteContentRefused } from "./intents.ts";
import { FATAL_CLOSES, NO_CONTENT } from "./problems.ts";

const ENDS_SESSION = { NotAuthenticated: 4003, InvalidSeq: 4007, SessionTimedOut: 4009 } satisfies Some<
  typeof GatewayCloseCodes
>;
const DISALLOWED_INTENTS: GatewayCloseCodes.DisallowedIntents = 4014;
const PROPERTIES = { os: "web", browser: "threadline", device: "threadline" };

/** Resumes the session, or starts one, over one connection. Leaves in the state what the next try must know. */
export async function holdSession(context: Context, url: string, backlog: Backlog, handle: EventHandler) {
  const { state, botToken: token, log } = context;
  const { session } = state;
  const withContent = session ? !state.contentRefusal : mayAskForContent(state);
  const hangUp = new AbortController();
  const signal = AbortSignal.any([context.signal, hangUp.signal]);
  let liveSince: number | undefined;

  async function greeting(): Promise<GatewaySendPayload> {
    if (session) return { op: OP.Resume, d: { token, session_id: session.id, seq: session.seq } };
    // Saved first, so that a process that dies straight after it still holds its successor back.
    state.identifiedAt = Date.now();
    await context.saveNow();
    state.identifiedAt = Date.now();
    return {
      op: OP.Identify,
      d: { token, intents: intentsFor(withContent, context.admits.reactions), properties: PROPERTIES },
    };
  }

  function onLive(): void {
    liveSince = Date.now();
    if (withContent) state.contentRefusal = undefined;
    else
      contentSwitchedOn(context, signal).then(
        () => hangUp.abort(),
        () => {},
      );
    context.report(withContent ? undefined : NO_CONTENT);
    log.info(session ? "Resumed the Discord session" : "Connected to Discord");
    if (!session) void context.saveNow();
  }

  function onDispatch(dispatch: Dispatch): void {
    const isSound = handle(dispatch, liveSince === undefined);
    const isGreeting = dispatch.name === "READY" || dispatch.name === "RESUMED";
    if (isGreeting && isSound) onLive();
    // A socket cannot be paused. Discord keeps what follows for the resume.
    if (backlog.isFull() || (isGreeting && !isSound)) hangUp.abort();
  }

  function learnFrom({ reason, code = 0 }: Ending): void {
    const fatal = FATAL_CLOSES[code];
    if (fatal || reason === "invalid session" || Object.values<number>(ENDS_SESSION).includes(code))
      state.session = undefined;
    if (code === DISALLOWED_INTENTS && withContent) noteContentRefused(state);
    else if (fatal) halt(context, fatal);
  }

  try {
    const ending = await connect({ url, signal, log, greeting, onDispatch, lastSeq: () => state.session?.seq ?? null });
    learnFrom(ending);
    if (!context.signal.aborted) log.info("The Discord socket ended", { ...ending, isBacklogFull: backlog.isFull() });
    return { liveForMs: liveSince === undefined ? undefined : Date.now() - liveSince };
  } finally {
    hangUp.abort();
  }
}
