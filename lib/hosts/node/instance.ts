import type { Hono } from "hono";
import { createApp } from "../../http/app.ts";
import { assertSetUp } from "../../http/health.ts";
import type { Runtime } from "../../runtime.ts";
import { startProcessHost } from "../process-host.ts";
import { pageFiles } from "./pages.ts";

export interface Instance {
  app: Hono;
  stop(graceMs: number): Promise<void>;
}

/** Runs a bot in this process. */
export async function startInstance(runtime: Runtime): Promise<Instance> {
  await assertSetUp(runtime.health);
  const host = startProcessHost(runtime);
  return {
    app: createApp({ runtime: () => runtime, host: (c) => host.forRequest(c), checksConnections: true }).route(
      "/",
      pageFiles,
    ),
    stop: host.stop,
  };
}
