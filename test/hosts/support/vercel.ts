import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { startFakeBlob } from "../../../testing/blob.ts";
import type { HostUnderTest } from "./host.ts";
import { buildOutput } from "./vercel-build.ts";
import { startInstance } from "./vercel-instance.ts";
import { serveOnLoopback, serveQStash } from "./vercel-qstash.ts";

export const LIMIT_MS = 20_000;
/** The real limit is five minutes, and the cron keeps that proportion. */
const MINUTES_IN_LIMIT = 5;
export const MINUTE_MS = LIMIT_MS / MINUTES_IN_LIMIT;
const MAX_BODY_BYTES = 4_500_000;
const LOOP_AT_HOP = 5;

/** Follows the built routes as far as this project uses them: files first, then the first rewrite that matches. */
function route({ folder, config }, path) {
  const file = join(folder, "static", path);
  if (existsSync(file) && statSync(file).isFile())
    return new Response(readFileSync(file), { headers: { "content-type": getMimeType(file) ?? "" } });
  const rewrites = config.routes.slice(
    1,
    config.routes.findIndex(({ handle }) => handle === "error"),
  );
  const dest = rewrites.find(({ src }) => new RegExp(`^${src}$`).test(path))?.dest;
  if (dest && existsSync(join(folder, "functions", dest, "index.func"))) return undefined;
  return new Response("NOT_FOUND", { status: 404 });
}

/**
 * Plays Vercel around the built output. `variables` override those that Vercel and its integrations set.
 * With `bypassSecret`, the deployment's own address is behind Deployment Protection.
 */
export async function deployToVercel(variables, options = {}) {
  const { hasQStash = true, hasMinuteCron = false, limitMs = LIMIT_MS, bypassSecret } = options;
  const output = await buildOutput();
  const qstash = await serveQStash();
  const cronSecret = randomUUID();
  const seen = { paths: [], timeouts: 0, longestChain: 0 };
  const all = [];
  let current = [];
  let release = randomUUID();
  let log = "";
  let isStopped = false;

  function instanceAt(index) {
    if (current[index]?.isAlive()) return current[index];
    const env = {
      VERCEL: "1",
      VERCEL_ENV: "production",
      VERCEL_DEPLOYMENT_ID: release,
      VERCEL_URL: new URL(own.url).host,
      VERCEL_PROJECT_PRODUCTION_URL: new URL(own.url).host,
      VERCEL_AUTOMATION_BYPASS_SECRET: bypassSecret,
      CRON_SECRET: cronSecret,
      ...(hasQStash && qstash.env),
      ...variables,
    };
    const onOutput = (text) => {
      log += text;
    };
    current[index] = startInstance(output, env, { onOutput, onTimeout: () => seen.timeouts++ });
    all.push(current[index]);
    return current[index];
  }

  function serve(request, index) {
    const path = new URL(request.url).pathname;
    const response = isStopped ? new Response(null, { status: 410 }) : route(output, path);
    if (response) return response;
    if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES)
      return new Response("FUNCTION_PAYLOAD_TOO_LARGE", { status: 413 });
    const chain = [...(request.headers.get("x-vercel-id")?.split("::") ?? []), randomUUID()];
    seen.longestChain = Math.max(seen.longestChain, chain.length);
    if (chain.length > LOOP_AT_HOP) return new Response("INFINITE_LOOP_DETECTED", { status: 508 });
    seen.paths.push(path);
    return instanceAt(index).invoke(request, chain.join("::"), limitMs);
  }

  const doors = await Promise.all([0, 1].map((index) => serveOnLoopback((request) => serve(request, index))));
  // The address that the deployment knows. Its requests go to each instance in turn.
  const own = await serveOnLoopback((request) =>
    bypassSecret && request.headers.get("x-vercel-protection-bypass") !== bypassSecret
      ? new Response("Authentication Required", { status: 401 })
      : serve(request, seen.paths.length % 2),
  );

  const [job] = output.config.crons;
  async function runCron(schedule = job.schedule) {
    const headers = { authorization: `Bearer ${cronSecret}`, "x-vercel-cron-schedule": schedule };
    return (await serve(new Request(own.url + job.path, { headers }), seen.paths.length % 2)).status;
  }
  const cron = hasMinuteCron ? setInterval(() => runCron("* * * * *"), limitMs / MINUTES_IN_LIMIT) : undefined;

  async function kill() {
    current = [];
    await Promise.all(all.map((instance) => instance.kill()));
  }

  return {
    urls: doors.map(({ url }) => url),
    wakeUrl: `${own.url}/api/wake`,
    cronSecret,
    qstash,
    seen,
    runCron,
    kill,
    isBusy: () => all.some((instance) => instance.isBusy()),
    cpuMs: () => all.reduce((sum, instance) => sum + instance.cpuMs(), 0),
    logs: () => log,
    /** New requests go to new instances. The old ones finish their invocations. */
    async redeploy() {
      current = [];
      release = randomUUID();
    },
    async stop() {
      isStopped = true;
      clearInterval(cron);
      for (const server of [qstash, own, ...doors]) server.close();
      await kill();
    },
  };
}

/** The Hobby plan: QStash, and no cron that fires while a test runs. */
export const vercelHost: HostUnderTest = {
  name: "Vercel",
  limitMs: LIMIT_MS,
  build: async () => void (await buildOutput()),
  async deploy(env, { withJobs } = {}) {
    const blob = await startFakeBlob();
    const deployment = await deployToVercel({ ...env, ...blob.env, ...(withJobs && { WITH_JOBS: "true" }) });
    return { ...deployment, stop: () => deployment.stop().finally(blob.stop) };
  },
};
