import type { Listening } from "../../../lib/contract/listener.ts";
import { onlyChanges } from "../../../lib/support/only-changes.ts";
import type { DiscordPlace } from "../place.ts";
import { createBacklog } from "./backlog.ts";
import type { Context, GatewayServices } from "./context.ts";
import { stayConnected } from "./reconnect.ts";
import { startSaver } from "./saver.ts";
import { restoreState } from "./state.ts";

/** Holds Discord's socket until the signal aborts, and then saves the session for the next listener. */
export async function listen(services: GatewayServices, listening: Listening<DiscordPlace>): Promise<void> {
  const state = await restoreState(listening.saved, services.botToken, services.admits.reactions);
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
