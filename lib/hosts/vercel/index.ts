import { waitUntil } from "@vercel/functions";
import { type Context, Hono } from "hono";
import type { BotOptions } from "../../config/options.ts";
import { assertToolsFit } from "../../config/tool-time.ts";
import { createApp, leadHome } from "../../http/app.ts";
import { lazily } from "../../support/cache.ts";
import { runCron } from "../cron.ts";
import { configuredWaitUntil } from "../wait-until.ts";
import { type Deployment, openDeployment } from "./deployment.ts";
import { recordProbe, wakeUpProblem } from "./health.ts";
import { createHost } from "./host.ts";
import { Invocation } from "./invocation.ts";
import { createListener } from "./listener.ts";
import { readTask } from "./task.ts";

export interface VercelOptions {
  /** The function's time limit in seconds, used only where Vercel gives no deadline. Default: 300. */
  maxDuration?: number;
}

export interface VercelHandler {
  fetch(request: Request): Promise<Response>;
}

function join(deployment: Deployment, invocation: Invocation) {
  const host = createHost(deployment, invocation);
  return { deployment, invocation, host, listener: createListener(deployment, invocation, host) };
}

type Visit = ReturnType<typeof join>;

async function onWake(c: Context, { deployment, invocation, host, listener }: Visit): Promise<void> {
  const task = readTask(await c.req.text());
  invocation.hops = task?.hops ?? 0;
  switch (task?.name) {
    case "sweep":
      return deployment.bot.wake(host);
    case "listen":
      return listener.workShiftAt(task.at ?? 0);
    case "probe":
      return recordProbe(deployment, task.release);
    default:
      await Promise.all([runCron(deployment.bot, host, c.req.header("x-vercel-cron-schedule")), listener.onCron()]);
  }
}

/** Serves a bot under `/api/` from a Vercel function. The bot starts at the first request. */
export function createVercelHandler(options: BotOptions, { maxDuration = 300 }: VercelOptions = {}): VercelHandler {
  const open = lazily(async ({ limitMs }: Invocation) => {
    assertToolsFit(options, limitMs);
    return openDeployment(options);
  });
  const visitOf = (c: Context): Visit => c.get("visit");

  const routes = createApp(options, {
    async bot(c) {
      c.set("visit", join(await open(c.get("invocation")), c.get("invocation")));
      return visitOf(c).deployment.bot;
    },
    host: (c) => visitOf(c).host,
    problem: (c) => wakeUpProblem(visitOf(c).deployment),
    wake: (c) => onWake(c, visitOf(c)),
    async isSignedWake(c) {
      const { qstash } = visitOf(c).deployment;
      const signature = c.req.header("upstash-signature");
      return Boolean(signature && (await qstash?.isSigned(signature, await c.req.text())));
    },
  });

  const app = new Hono<{ Variables: { invocation: Invocation; visit?: Visit } }>();
  app.use(async (c, next) => {
    const invocation = new Invocation(maxDuration * 1000);
    c.set("invocation", invocation);
    await next();
    const visit = c.get("visit");
    if (c.res.status !== 401) visit?.host.waitUntil(visit.listener.fillIn());
    // One promise for everything, as work that is added later may run outside this request's context.
    const ended = invocation.end();
    waitUntil(ended);
    configuredWaitUntil(options.channels, c)?.(ended);
  });
  app.route("/", routes);
  app.get("/", async (c) => leadHome(c, (await open(c.get("invocation"))).bot));
  return { fetch: async (request) => app.fetch(request) };
}
