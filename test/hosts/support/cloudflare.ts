import { readFileSync } from "node:fs";
import { copyFile, readdir, readFile, rm, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";
import { lazily } from "../../../lib/support/cache.ts";
import { buildWeb } from "../../../scripts/build-web.ts";
import { bundleWorker } from "../../../scripts/bundle-worker.ts";
import { freePort } from "../../support/free-port.ts";
import { run, scratchFolder } from "../../support/server-process.ts";
import type { HostUnderTest } from "./host.ts";

Object.assign(process.env, { CLOUDFLARE_CF_FETCH_ENABLED: "false", WRANGLER_SEND_METRICS: "false" });

const LIMITED_ENTRY = `
  import { limitHandler, limitObject } from "./limits.js";
  import * as worker from "./worker.js";
  export default limitHandler(worker.default);
  export const Conversation = limitObject("Conversation", worker.Conversation);
  export const Listener = limitObject("Listener", worker.Listener);`;

/** Every request and socket of the Worker passes through this one. */
const LOOPBACK_ONLY = `
  export default {
    fetch(request) {
      if (new URL(request.url).hostname === "127.0.0.1") return fetch(request);
      console.log('platform {"kind":"violation","owner":"","message":"Only loopback may be reached."}');
      return Response.error();
    },
  };`;

/** Runs in a folder of its own, so that two builds can overlap and no `.env` of a developer is read. */
export async function dryRun(args = [], env = {}) {
  const cwd = await scratchFolder();
  try {
    await copyFile("wrangler.toml", join(cwd, "wrangler.toml"));
    for (const name of ["api", "scripts"]) await symlink(resolve(name), join(cwd, name), "junction");
    const command = [resolve("node_modules/wrangler/bin/wrangler.js"), "deploy", "--dry-run", ...args];
    return await run(process.execPath, command, { cwd, env: { ...process.env, DATABASE_URL: "", ...env } });
  } finally {
    await rm(cwd, { recursive: true });
  }
}

/** The scripts that `write` leaves in a folder, by name, with `worker.js` first. */
async function modulesOf(write): Promise<Record<string, string>> {
  const folder = await scratchFolder();
  try {
    await write(folder);
    const names = ["worker.js", ...(await readdir(folder)).filter((name) => name.endsWith(".js"))];
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** What `wrangler deploy` would upload. */
export const uploadedModules = lazily(() => modulesOf((folder) => dryRun(["--outdir", folder])));

export const bundledModules = (entry: URL) => modulesOf((folder) => bundleWorker(fileURLToPath(entry), folder));

/**
 * Runs a Worker in workerd, with what wrangler makes of wrangler.toml. Alarms are workerd's own, and outlive a kill.
 * `isLimited: false` leaves out the Free plan's limits and the reports, for measuring time.
 */
export async function deployWorker(env, { modules = undefined, without = "", isLimited = true } = {}) {
  const { workerOptions } = unstable_getMiniflareWorkerOptions("wrangler.toml");
  const { compatibilityDate, compatibilityFlags, cronTriggers, durableObjects } = workerOptions;
  const [folder, port] = await Promise.all([scratchFolder(), freePort()]);
  const url = `http://127.0.0.1:${port}`;
  const limits = await readFile(new URL("cloudflare-limits.js", import.meta.url), "utf8");
  const sources = {
    ...(isLimited && { "entry.js": LIMITED_ENTRY, "limits.js": limits }),
    ...(modules ?? (await uploadedModules())),
  };
  await buildWeb(join(folder, "assets", "threadline"));
  const lines = [];
  const reports = [];

  const options = (changes = {}) =>
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      port: port,
      cf: false,
      workers: [
        {
          name: "threadline",
          compatibilityDate,
          compatibilityFlags,
          durableObjects: Object.fromEntries(Object.entries(durableObjects).filter(([binding]) => binding !== without)),
          r2Buckets: ["THREADLINE_FILES"],
          images: { binding: "THREADLINE_IMAGES" },
          assets: { directory: join(folder, "assets"), routerConfig: { has_user_worker: true } },
          bindings: { ...env, ...changes },
          modulesRoot: folder,
          modules: Object.entries(sources).map(([name, contents]) => ({
            type: "ESModule",
            path: join(folder, name),
            contents,
          })),
          outboundService: "loopback-only",
        },
        { name: "loopback-only", compatibilityDate, modules: true, script: LOOPBACK_ONLY },
      ],
      resourcePersistencePath: join(folder, "state"),
      unsafeTriggerHandlers: true,
      handleStructuredLogs({ message }) {
        if (message.startsWith("platform ")) reports.push(JSON.parse(message.slice("platform ".length)));
        else lines.push(message);
      },
    });
  const miniflare = new Miniflare(options());
  await miniflare.ready;
  // Miniflare ends the old process with SIGKILL. On Cloudflare, too, a deploy gives an object no warning.
  const restart = (changes = {}) => miniflare.setOptions(options(changes));
  const violations = () => reports.filter(({ kind }) => kind === "violation").map(({ message }) => message);
  const command = (action, binding, name) =>
    fetch(`${url}/platform/${action}?${new URLSearchParams({ binding, name })}`);

  return {
    url,
    urls: [url, url],
    kill: restart,
    redeploy: restart,
    stop: () => miniflare.dispose().then(() => rm(folder, { recursive: true })),
    logs: () => [...lines, ...violations()].join("\n"),
    violations,
    /** What the limits reported: each "event", "subrequest" or "write", perhaps only of one owner. */
    reported: (kind, owner = "") => reports.filter((each) => each.kind === kind && each.owner.startsWith(owner)),
    /** Runs each cron trigger in wrangler.toml once. */
    async fireCrons() {
      for (const cron of cronTriggers) await fetch(`${url}/cdn-cgi/local/scheduled?${new URLSearchParams({ cron })}`);
    },
    object: (binding, name) => ({
      stored: async () => (await command("inspect", binding, name)).json(),
      evict: () => command("evict", binding, name),
      loseAlarm: () => command("lose-alarm", binding, name),
    }),
  };
}

export const cloudflareHost: HostUnderTest = {
  name: "Cloudflare",
  limitMs: 30_000,
  build: async () => void (await uploadedModules()),
  async deploy(env, { withJobs } = {}) {
    const modules = withJobs ? await bundledModules(new URL("jobs-worker.ts", import.meta.url)) : undefined;
    const deployment = await deployWorker(env, { modules });
    return {
      ...deployment,
      // The bot retries after a failed request, so a broken limit could otherwise go unseen.
      async stop() {
        await deployment.stop();
        if (deployment.violations().length) throw new Error(`Limits were broken: ${deployment.violations().join(" ")}`);
      },
    };
  },
};
