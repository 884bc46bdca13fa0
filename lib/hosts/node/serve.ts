import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { type Bot, openBot } from "../../bot.ts";
import type { BotOptions } from "../../config/options.ts";
import { ConfigError } from "../../contract/errors.ts";
import { lazily } from "../../support/cache.ts";
import { SHUTDOWN_GRACE_MS } from "../process-host.ts";
import { acceptFirst } from "./accept-first.ts";
import { type Instance, startInstance } from "./instance.ts";
import { withProjectKnowledge } from "./knowledge.ts";
import { nodeSurroundings } from "./process.ts";
import { ownProcess, stopOnSignals } from "./signals.ts";

/** Longer than a load balancer's own idle time, so that it never reuses a connection that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const FIRST_CHECK_MS = 1000;
const CHECK_CONNECTIONS_MS = 15_000;

interface Extras {
  writeLog?: ((line: string) => void) | undefined;
  /** More routes on the same port, which stop with the bot. */
  beside?(bot: Bot): Promise<Instance>;
}

async function listen(server: Server, port: number, host: string | undefined): Promise<number> {
  try {
    // A burst that overflows Node's default of 511 makes its senders wait a second to connect again.
    await once(server.listen({ port, host, backlog: 4096 }), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") throw new ConfigError(`PORT ${port} is in use. Stop what uses it, or set another PORT.`);
    throw new ConfigError(`Cannot listen on HOST ${host ?? "(all)"} and PORT ${port}: ${code}.`);
  }
}

async function startServer(options: BotOptions, { writeLog, beside }: Extras = {}) {
  const bot = await openBot(options, { ...nodeSurroundings(), ...(writeLog && { writeLog }) });
  const { environment, log } = bot;
  const { isDevelopment } = environment;
  const running: Instance[] = [];
  const shutDown = async (graceMs: number) => {
    await Promise.all(running.map((instance) => instance.stop(graceMs)));
    await bot.close();
  };

  try {
    const instance = await startInstance(bot);
    running.push(instance);
    const extra = await beside?.(bot);
    if (extra) {
      running.push(extra);
      instance.app.route("/", extra.app);
    }
    const server = createAdaptorServer({
      fetch: async (request, env) => {
        await whileAccepting();
        return instance.app.fetch(request, env);
      },
    }) as Server;
    const whileAccepting = acceptFirst(server);
    server.keepAliveTimeout = KEEP_ALIVE_MS;
    const port = await listen(server, environment.PORT, environment.HOST ?? (isDevelopment ? "127.0.0.1" : undefined));
    log.info("Threadline is listening", { port, adapters: [...bot.platforms.keys()] });

    // Not at once, so that the first reply has the process to itself.
    const firstCheck = setTimeout(bot.connections.refresh, FIRST_CHECK_MS);
    const checks = setInterval(bot.connections.refresh, CHECK_CONNECTIONS_MS);

    const stop = lazily(async () => {
      clearTimeout(firstCheck);
      clearInterval(checks);
      server.close();
      await shutDown(SHUTDOWN_GRACE_MS).finally(() => server.closeAllConnections());
    });
    return { bot, port, stop };
  } catch (error) {
    await shutDown(0);
    throw error;
  }
}

export interface BotServer {
  port: number;
  /** Hands running turns over, and closes the port and the stores. */
  stop(): Promise<void>;
}

/** Serves the bot until `stop()`, SIGTERM or SIGINT. The process stays the caller's. */
export async function serve(options: BotOptions): Promise<BotServer> {
  const server = await startServer(withProjectKnowledge(options));
  const stop = (): Promise<void> => server.stop().finally(stopListening);
  const stopListening = stopOnSignals(stop, server.bot.log);
  return { port: server.port, stop };
}

/** Serves the bot as the whole program, which ends with it. */
export async function serveAsProgram(options: BotOptions, extras?: Extras) {
  const { bot, port, stop } = await startServer(options, extras);
  return { bot, port, stop: ownProcess(stop, bot.log) };
}
