import type { Context, Hono } from "hono";
import { type Bot, openBot, type Surroundings } from "../bot.ts";
import type { BotOptions, WaitUntil } from "../config/options.ts";
import type { Env, Host } from "../contract/host.ts";
import { createApp } from "../http/app.ts";
import { listeningPlatforms } from "../inbox/listen.ts";
import { assertSetUp } from "../operate/health.ts";
import { LOCK_MS } from "../store/coordinator.ts";
import { lazily } from "../support/cache.ts";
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
  let opened: Awaited<ReturnType<typeof openBot>> | undefined;
  let longLived: ProcessHost | undefined;
  let sweptAt = Number.NEGATIVE_INFINITY;
  const open = lazily(async (bindings?: unknown) => {
    opened = await openBot(options, surroundings(bindings));
    return opened;
  });
  const processHost = (bot: Bot) => (longLived ??= startProcessHost(bot));

  /** No timer outlives a request here, so requests take the place of wake-ups. */
  function requestHost(bot: Bot, waitUntil: WaitUntil): Host {
    const host: Host = {
      waitUntil,
      signal: new AbortController().signal,
      async wakeIn(ms) {
        const asking = askCronToSweep(bot, Date.now() + ms);
        waitUntil(asking);
        if (performance.now() - sweptAt >= LOCK_MS) {
          sweptAt = performance.now();
          waitUntil(bot.wake(host));
        }
        await asking;
      },
    };
    return host;
  }

  function hostOf(c: Context, bot: Bot): Host {
    const waitUntil = resolveWaitUntil(options.channels, c);
    return waitUntil && !longLived ? requestHost(bot, waitUntil) : processHost(bot).forRequest(c);
  }

  const app = createApp(options, {
    bot: (c) => open(c.env),
    host: hostOf,
    wake(c, bot) {
      const host = hostOf(c, bot);
      // A long-lived process keeps its wake-ups in timers, so Redis cannot say that none is wanted.
      return longLived ? bot.wake(host) : runCron(bot, host);
    },
    warnings: (_c, bot) => (longLived ? [] : listeningPlatforms(bot.platforms).map(noSocket)),
    problem(c, bot) {
      if (!resolveWaitUntil(options.channels, c)) processHost(bot);
      const { CRON_SECRET, isDevelopment } = bot.environment;
      return longLived || CRON_SECRET || isDevelopment ? undefined : NO_WAKE_UPS;
    },
  });

  return Object.assign(app, {
    async start() {
      const bot = await open();
      await assertSetUp(bot.health);
      processHost(bot);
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
