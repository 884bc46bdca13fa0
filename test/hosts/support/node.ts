import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { lazily } from "../../../lib/support/cache.ts";
import { buildServer } from "../../../scripts/build-server.ts";
import { freePort } from "../../support/free-port.ts";
import { run, scratchFolder, spawnServer } from "../../support/server-process.ts";
import type { HostUnderTest } from "./host.ts";

const OUT = "node_modules/.cache/threadline-hosts/node";

async function buildWithJobs() {
  const out = `${OUT}-jobs`;
  await rm(out, { recursive: true, force: true });
  await buildServer(out, { entryPoints: { main: "test/hosts/support/jobs-server.ts" } });
  return out;
}

/** Two processes of the built server, under a supervisor that restarts them. */
export const nodeHost: HostUnderTest = {
  name: "Node",
  // Node has no limit. This is long enough for the lock and the stamp to need renewing.
  limitMs: 15_000,
  build: lazily(async () => void (await run(process.execPath, ["scripts/build.ts", OUT]))),
  async deploy(env, { withJobs } = {}) {
    const program = resolve(withJobs ? await buildWithJobs() : OUT, "server.js");
    const cwd = await scratchFolder();
    const ports = [await freePort(), await freePort()];
    const all = [];
    const running = [];
    async function start(index) {
      running[index] = spawnServer(program, { ...env, FILES_DIR: cwd, PORT: ports[index] }, cwd);
      all.push(running[index]);
      return running[index].ready;
    }
    const killAll = () => Promise.all(running.map((server) => server.signal("SIGKILL")));

    return {
      urls: await Promise.all([start(0), start(1)]),
      async kill() {
        await killAll();
        await Promise.all([start(0), start(1)]);
      },
      async redeploy() {
        for (const index of [0, 1]) {
          await running[index].signal("SIGTERM");
          await start(index);
        }
      },
      stop: () => killAll().then(() => rm(cwd, { recursive: true })),
      logs: () => all.map((server) => server.output()).join("\n"),
    };
  },
};
