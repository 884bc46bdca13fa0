import * as z from "zod";
import { codeOf, isLasting, rateLimitWaitMs, WebhookError } from "../../lib/contract/errors.ts";
import { type Listening, onlyChanges } from "../../lib/contract/listener.ts";
import type { Received } from "../../lib/contract/webhook.ts";
import { loose } from "../../lib/support/fields.ts";
import { readJson } from "../../lib/support/parse.ts";
import { backoffMs, onAbort, sleep, within } from "../../lib/support/time.ts";
import { createSlackApi } from "./api.ts";
import { lookUpLimit } from "./directory.ts";
import type { SlackPlace } from "./place.ts";
import type { PayloadReader } from "./receive.ts";
import type { App } from "./workspace.ts";

const HELLO_WITHIN_MS = 15_000;

const frame = z.object({
  type: z.string(),
  reason: loose(z.string()),
  envelope_id: loose(z.string()),
  payload: z.unknown().optional(),
  retry_attempt: loose(z.number()),
  accepts_response_payload: loose(z.boolean()),
});

type Envelope = z.infer<typeof frame>;

/** Resolves to the acknowledgement, or to nothing if there must be none. It must not reject. */
type Handle = (envelope: Envelope) => Promise<{ payload?: object | undefined } | undefined>;

interface Connection {
  /** Why it has to be replaced. It may go on working for a while. */
  ending: Promise<string>;
  /** Waits for the acknowledgements that are owed. */
  close(): Promise<void>;
}

/** Opens a socket, and resolves at Slack's hello. The runtime answers Slack's pings by itself. */
function connect(url: string, handle: Handle, signal: AbortSignal): Promise<Connection> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const socket = new WebSocket(url);
    const ending = Promise.withResolvers<string>();
    const owed = new Set<Promise<void>>();
    let hasGreeted = false;
    let isClosing = false;

    async function close(): Promise<void> {
      clearTimeout(timer);
      stopWatching();
      await Promise.all(owed);
      // What arrived meanwhile is answered too. What arrives from now on is sent again by Slack.
      isClosing = true;
      await Promise.all(owed);
      try {
        socket.close(1000);
      } catch {
        // Some runtimes throw for a socket that never opened.
      }
    }

    function end(reason: string): void {
      ending.resolve(reason);
      if (hasGreeted) return;
      reject(new Error(`Slack's socket did not open: ${reason}`));
      void close();
    }

    async function answer(envelope: Envelope): Promise<void> {
      const ack = await handle(envelope);
      if (!ack || socket.readyState !== WebSocket.OPEN) return;
      const payload = envelope.accepts_response_payload ? ack.payload : undefined;
      socket.send(JSON.stringify({ envelope_id: envelope.envelope_id, payload }));
    }

    socket.addEventListener("message", ({ data }) => {
      const envelope = frame.safeParse(readJson(data)).data;
      if (!envelope || isClosing) return;
      if (envelope.type === "hello") {
        hasGreeted = true;
        clearTimeout(timer);
        resolve({ ending: ending.promise, close });
      } else if (envelope.type === "disconnect") end(envelope.reason ?? "disconnect");
      else if (envelope.envelope_id) {
        const answering = answer(envelope).finally(() => owed.delete(answering));
        owed.add(answering);
      }
    });
    socket.addEventListener("close", () => end("closed"));
    socket.addEventListener("error", () => end("closed"));
    const timer = setTimeout(() => end("no hello"), HELLO_WITHIN_MS);
    const stopWatching = onAbort(signal, () => end("let go"));
  });
}

/**
 * A WebSocket shows no pings, so a dead connection looks like a quiet one. Each is replaced after this long, which
 * is before Slack's last retry of anything that it missed.
 */
const RENEW_AFTER_MS = 240_000;
/** A connection that ends sooner than this counts as a failure. */
const STABLE_MS = 10_000;
const REFUSED_WAIT_MS = 30_000;
const FAILURES_TO_REPORT = 5;

const SWITCHED_OFF = "Socket Mode is switched off in the Slack app's settings. Switch it on, or unset SLACK_APP_TOKEN.";
const UNREACHABLE = "Slack's socket cannot be opened, so the bot hears nothing from Slack. See the log.";
const refusal = (error: unknown) =>
  `Slack refuses SLACK_APP_TOKEN: ${codeOf(error)}. It must be an app-level token with the scope connections:write.`;

const inTime = lookUpLimit();

function readEnvelope(read: PayloadReader, { type, payload, retry_attempt: retry = 0 }: Envelope) {
  if (type === "events_api") return read.event(payload, retry, inTime);
  if (type === "slash_commands") return read.command(payload, inTime);
  return type === "interactive" ? read.interaction(payload, inTime) : ({} as Received<SlackPlace>);
}

/**
 * Holds a Socket Mode connection until the signal aborts. Slack keeps no session: it retries what is not acknowledged.
 * The Chat SDK's listener acknowledges an event before it is stored.
 */
export async function listen(app: App, appToken: string, read: PayloadReader, listening: Listening<SlackPlace>) {
  const { apiUrl, fetch, log } = app;
  const { signal, accept } = listening;
  const api = createSlackApi(apiUrl, { current: () => appToken }, fetch);

  const handle: Handle = async (envelope) => {
    try {
      const { status, body } = await accept(await readEnvelope(read, envelope));
      return status === 200 ? { payload: body } : undefined;
    } catch (error) {
      const isMalformed = error instanceof WebhookError;
      log[isMalformed ? "warn" : "error"]("An envelope from Slack was not taken", { type: envelope.type, error });
      // It would be just as malformed the next time.
      return isMalformed ? {} : undefined;
    }
  };

  const report = onlyChanges(listening.report);

  let held: Connection | undefined;
  let failures = 0;

  /** Resolves to how long to wait before the next. */
  async function holdNext(): Promise<number> {
    const { url } = await api.call("apps.connections.open", {});
    // The old one is closed only now, so that there is always one for Slack to send to.
    const old = held;
    held = await connect(url, handle, signal);
    const openedAt = Date.now();
    report();
    await old?.close();
    const reason = await within(RENEW_AFTER_MS, "The socket", held.ending).catch(() => "renewal");
    log.debug("Slack's socket is replaced", { reason });
    if (reason === "link_disabled") {
      report(SWITCHED_OFF);
      return REFUSED_WAIT_MS;
    }
    failures = Date.now() - openedAt < STABLE_MS ? failures + 1 : 0;
    return failures > 1 ? backoffMs(failures) : 0;
  }

  function waitAfter(error: unknown): number {
    if (isLasting(error)) {
      report(refusal(error));
      return REFUSED_WAIT_MS;
    }
    if (++failures === 1) log.warn("Slack's socket did not open, and is tried again", { error });
    if (failures >= FAILURES_TO_REPORT) report(UNREACHABLE);
    return rateLimitWaitMs(error) ?? backoffMs(failures);
  }

  while (!signal.aborted) {
    const waitMs = await holdNext().catch((error: unknown) => (signal.aborted ? 0 : waitAfter(error)));
    await sleep(waitMs, signal).catch(() => {});
  }
  await held?.close();
}
