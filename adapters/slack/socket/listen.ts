import { codeOf, isLasting, rateLimitWaitMs, WebhookError } from "../../../lib/contract/errors.ts";
import type { Listening } from "../../../lib/contract/listener.ts";
import type { Received } from "../../../lib/contract/webhook.ts";
import { onlyChanges } from "../../../lib/support/only-changes.ts";
import { backoffMs, sleep, within } from "../../../lib/support/time.ts";
import { createSlackApi } from "../api.ts";
import { hurrying } from "../hurry.ts";
import type { PayloadReader } from "../payloads.ts";
import type { SlackPlace } from "../place.ts";
import type { App } from "../workspace.ts";
import { type Connection, connect, type Envelope, type Handle } from "./connection.ts";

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

const hurry = hurrying();

function readEnvelope(read: PayloadReader, { type, payload, retry_attempt: retry = 0 }: Envelope) {
  if (type === "events_api") return read.event(payload, retry, hurry);
  if (type === "slash_commands") return read.command(payload, hurry);
  return type === "interactive" ? read.interaction(payload, hurry) : ({} as Received<SlackPlace>);
}

/** Holds a Socket Mode connection until the signal aborts. Slack keeps no session: it retries what is not acknowledged. */
export async function listen(
  { apiUrl, fetch, log }: App,
  appToken: string,
  read: PayloadReader,
  listening: Listening<SlackPlace>,
) {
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
