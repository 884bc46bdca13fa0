import type { Context, Hono } from "hono";
import type { BotOptions, WaitUntil } from "../config/options.ts";
import type { Env, Host } from "../contract/host.ts";
import { createApp } from "../http/app.ts";
import { assertSetUp } from "../operate/health.ts";
import { listeningChannels } from "../inbox/listen.ts";
import { openRuntime, type Runtime, type Surroundings } from "../runtime.ts";
import { LOCK_MS } from "../store/coordinator.ts";
import { lazily } from "../support/lazily.ts";
import { wake } from "../turn/recovery.ts";
import { askCronToSweep, runCron } from "./cron.ts";
import { type ProcessHost, SHUTDOWN_GRACE_MS, startProcessHost } from "./process-host.ts";
import { resolveWaitUntil } from "./wait-until.ts";

const NO_WAKE_UPS =
  "Nothing here can resume an interrupted answer. Set CRON_SECRET, and call /api/wake with it as the bearer token every minute.";

const noSocket = ({ name }: { name: string }) =>
  `This host cannot hold the socket of "${name}", so its mentions and DMs do not arrive. Use threadline/node, threadline/vercel or threadline/cloudflare, or set the adapter's gateway option to false.`;

export interface HandlerOptions {
  /** Default: `process.env`, or else the bindings of the first request. */
  env?: Env;
}

/** A Hono app with the bot's routes under `/api`. */
export type BotHandler = Hono & {
  /** On a long-lived server: resumes open turns and opens sockets now, rather than at the first request. */
  start(): Promise<void>;
  /** Hands running turns over, and closes the stores. */
  stop(): Promise<void>;
};

export function handlerFor(options: BotOptions, surroundings: (bindings: unknown) => Surroundings): BotHandler {
  let opened: Awaited<ReturnType<typeof openRuntime>> | undefined;
  let longLived: ProcessHost | undefined;
  let sweptAt = Number.NEGATIVE_INFINITY;
  const open = lazily(async (bindings?: unknown) => {
    opened = await openRuntime(options, surroundings(bindings));
    return opened;
  });
  const processHost = (runtime: Runtime) => (longLived ??= startProcessHost(runtime));

  /** No timer outlives a request here, so requests take the place of wake-ups. */
  function requestHost({ bot }: Runtime, waitUntil: WaitUntil): Host {
    const host: Host = {
      waitUntil,
      signal: new AbortController().signal,
      async wakeIn(ms) {
        const asking = askCronToSweep(bot, Date.now() + ms);
        waitUntil(asking);
        if (performance.now() - sweptAt >= LOCK_MS) {
          sweptAt = performance.now();
          waitUntil(wake(bot, host));
        }
        await asking;
      },
    };
    return host;
  }

  function hostOf(c: Context, runtime: Runtime): Host {
    const waitUntil = resolveWaitUntil(options.channels, c);
    return waitUntil && !longLived ? requestHost(runtime, waitUntil) : processHost(runtime).forRequest(c);
  }

  const app = createApp(options, {
    runtime: (c) => open(c.env),
    host: hostOf,
    wake(c, runtime) {
      const host = hostOf(c, runtime);
      // A long-lived process keeps its wake-ups in timers, so Redis cannot say that none is wanted.
      return longLived ? wake(runtime.bot, host) : runCron(runtime.bot, host);
    },
    warnings: (_c, { bot }) => (longLived ? [] : listeningChannels(bot).map(noSocket)),
    problem(c, runtime) {
      if (!resolveWaitUntil(options.channels, c)) processHost(runtime);
      const { CRON_SECRET, isDevelopment } = runtime.services.environment;
      return longLived || CRON_SECRET || isDevelopment ? undefined : NO_WAKE_UPS;
    },
  });

  return Object.assign(app, {
    async start() {
      const runtime = await open();
      await assertSetUp(runtime.health);
      processHost(runtime);
    },
    async stop() {
      await longLived?.stop(SHUTDOWN_GRACE_MS);
      await opened?.close();
    },
  });
}

/** The bot's routes for any host that has Web APIs, on Neon and Upstash. */
export const createHandler = (options: BotOptions, { env }: HandlerOptions = {}): BotHandler =>
  handlerFor(options, (bindings) => ({
    env: env ?? { ...(bindings as Env), ...globalThis.process?.env },
    fetch: (input, init) => fetch(input, init),
  }));
