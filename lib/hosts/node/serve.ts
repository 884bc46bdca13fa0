import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { BotOptions } from "../../config/options.ts";
import { ConfigError } from "../../contract/errors.ts";
import { openRuntime, type Runtime } from "../../runtime.ts";
import { lazily } from "../../support/lazily.ts";
import { SHUTDOWN_GRACE_MS } from "../process-host.ts";
import { acceptFirst } from "./accept-first.ts";
import { type Instance, startInstance } from "./instance.ts";
import { nodeSurroundings } from "./process.ts";
import { stayWarm } from "./stay-warm.ts";

/** Longer than a load balancer's own idle time, so that it never reuses a connection that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const FIRST_CHECK_MS = 1000;
const STAY_WARM_AFTER_MS = 5000;
const CHECK_CONNECTIONS_MS = 15_000;

interface Extras {
  writeLog?: ((line: string) => void) | undefined;
  /** More routes on the same port, which stop with the bot. */
  beside?(runtime: Runtime): Promise<Instance>;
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

export async function startServer(options: BotOptions, { writeLog, beside }: Extras = {}) {
  const runtime = await openRuntime(options, { ...nodeSurroundings(), ...(writeLog && { writeLog }) });
  const { environment, log } = runtime.services;
  const { isDevelopment } = environment;
  const running: Instance[] = [];
  const shutDown = async (graceMs: number) => {
    await Promise.all(running.map((instance) => instance.stop(graceMs)));
    await runtime.close();
  };

  try {
    const instance = await startInstance(runtime);
    running.push(instance);
    const extra = await beside?.(runtime);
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
    log.info("Threadline is listening", { port, adapters: [...runtime.bot.channels.keys()] });

    // Not at once, so that the first reply has the process to itself.
    setTimeout(runtime.connections.refresh, FIRST_CHECK_MS);
    setTimeout(stayWarm, STAY_WARM_AFTER_MS);
    setInterval(runtime.connections.refresh, CHECK_CONNECTIONS_MS);

    const stop = lazily(async () => {
      server.close();
      await shutDown(SHUTDOWN_GRACE_MS);
      process.exit(0);
    });
    process.on("SIGTERM", stop).on("SIGINT", stop);
    // A stray rejection in a handler or a tool must not cut off every other reply in the process.
    process.on("unhandledRejection", (error) => log.error("A promise was rejected and nobody was waiting", { error }));
    return { runtime, port, stop };
  } catch (error) {
    await shutDown(0);
    throw error;
  }
}

/** Serves the bot until SIGTERM or SIGINT, which hand its running turns over. */
export async function serve(options: BotOptions): Promise<void> {
  await startServer(options);
}
