import type { Hono } from "hono";
import { warmTools } from "../../agent/ready.ts";
import type { Bot } from "../../bot.ts";
import type { Host } from "../../contract/host.ts";
import { createApp, type Hosting } from "../../http/app.ts";
import { assertSetUp } from "../../operate/health.ts";
import { sleep } from "../../support/time.ts";
import { startProcessHost } from "../process-host.ts";
import { pageFiles } from "./pages.ts";

const WARM_AFTER_MS = 2;

export interface Instance {
  app: Hono;
  stop(graceMs: number): Promise<void>;
}

/** Runs a bot in this process. */
export async function startInstance(bot: Bot): Promise<Instance & { host: Host }> {
  // The pause lets the query leave first, so that the work is done while Postgres answers.
  await Promise.all([assertSetUp(bot.health), sleep(WARM_AFTER_MS).then(warmTools)]);
  const host = startProcessHost(bot);
  const hosting: Hosting = { bot: () => bot, host: (c) => host.forRequest(c), checksConnections: true };
  return { app: createApp(bot.options, hosting).route("/", pageFiles), host, stop: host.stop };
}
