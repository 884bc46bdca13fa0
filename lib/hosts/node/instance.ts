import type { Hono } from "hono";
import { createApp, type Hosting } from "../../http/app.ts";
import { assertSetUp } from "../../operate/health.ts";
import type { Runtime } from "../../runtime.ts";
import { sleep } from "../../support/time.ts";
import { warmTools } from "../../agent/ready.ts";
import { startProcessHost } from "../process-host.ts";
import { pageFiles } from "./pages.ts";

const WARM_AFTER_MS = 2;

export interface Instance {
  app: Hono;
  stop(graceMs: number): Promise<void>;
}

/** Runs a bot in this process. */
export async function startInstance(runtime: Runtime): Promise<Instance> {
  // The pause lets the query leave first, so that the work is done while Postgres answers.
  await Promise.all([assertSetUp(runtime.health), sleep(WARM_AFTER_MS).then(() => warmTools(runtime.bot))]);
  const host = startProcessHost(runtime);
  const hosting: Hosting = { runtime: () => runtime, host: (c) => host.forRequest(c), checksConnections: true };
  return { app: createApp(runtime.bot.options, hosting).route("/", pageFiles), stop: host.stop };
}
