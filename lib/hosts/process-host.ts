import type { Context } from "hono";
import type { Bot } from "../bot.ts";
import type { Host } from "../contract/host.ts";
import { listen } from "../inbox/listen.ts";
import { createBackground } from "./background.ts";
import { SWEEP_ANYWAY_MS } from "./cron.ts";
import { configuredWaitUntil } from "./wait-until.ts";

/** Keeps pruning out of the way of a start. */
const PRUNE_AFTER_MS = 60_000;
/** A short reply is better finished here than generated again elsewhere. */
export const SHUTDOWN_GRACE_MS = 2000;

export interface ProcessHost extends Host {
  /** Also hands the request's work to a `waitUntil` that the configuration names. */
  forRequest(c: Context): Host;
  /** Lets running turns go on for `graceMs`, then hands the rest over. */
  stop(graceMs: number): Promise<void>;
}

/** Runs turns in this process. It sweeps at start, while anything is open, and when another instance was active. */
export function startProcessHost(bot: Bot): ProcessHost {
  const stopping = new AbortController();
  const background = createBackground(bot.log);
  let alarm: { at: number; timer: ReturnType<typeof setTimeout> } | undefined;
  let sweptAt = 0;
  const startedAt = performance.now();

  function sweep(): void {
    alarm = undefined;
    sweptAt = performance.now();
    host.waitUntil(bot.wake(host));
    if (sweptAt - startedAt > PRUNE_AFTER_MS) host.waitUntil(bot.pruneIfDue(host));
  }

  const watcher = setInterval(async () => {
    if (alarm && alarm.at < performance.now() + bot.settings.pollMs) return;
    const isDue = performance.now() - sweptAt > SWEEP_ANYWAY_MS;
    if (isDue || (await bot.coordinator.wasActive().catch(() => true))) host.wakeIn(0);
  }, bot.settings.pollMs);

  const host: ProcessHost = {
    forRequest(c) {
      const waitUntil = configuredWaitUntil(bot.options.channels, c);
      if (!waitUntil) return host;
      return { ...host, waitUntil: (work) => [host.waitUntil, waitUntil].forEach((keep) => void keep(work)) };
    },
    signal: background.signal,
    waitUntil: background.waitUntil,
    wakeIn(ms) {
      const at = performance.now() + ms;
      if (stopping.signal.aborted || (alarm && alarm.at <= at)) return;
      clearTimeout(alarm?.timer);
      alarm = { at, timer: setTimeout(sweep, Math.min(ms, SWEEP_ANYWAY_MS)) };
    },
    async stop(graceMs) {
      stopping.abort();
      clearInterval(watcher);
      clearTimeout(alarm?.timer);
      await background.stop(graceMs);
    },
  };
  sweep();
  if (bot.mcp) host.waitUntil(bot.mcp.warm());
  host.waitUntil(listen(bot, { inbox: bot.inbox, host, signal: stopping.signal }));
  return host;
}
