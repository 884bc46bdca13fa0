import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { freePort } from "../support/free-port.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Builds the server and starts it as a newcomer would have it: no model, no tokens, embedded stores. */
export async function startProduct() {
  // Inside the repository, where the server finds the packages that are not bundled.
  const outDir = join(root, "node_modules/.cache", `browser-${crypto.randomUUID()}`);
  await promisify(execFile)(process.execPath, ["scripts/build.ts", outDir], { cwd: root });
  const dataDir = await mkdtemp(join(tmpdir(), "threadline-browser-"));
  const env = { NODE_ENV: "development", PORT: String(await freePort()), DATA_DIR: dataDir };
  const guard = pathToFileURL(join(root, "testing/loopback-only.ts")).href;
  // Started outside the repository, so that it does not read a developer's own .env.
  const server = spawn(process.execPath, ["--import", guard, join(outDir, "server.js")], { cwd: dataDir, env });
  const exited = once(server, "exit");

  let output = "";
  const playgroundUrl = await new Promise<string>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const address = /http:\/\/\S+\/playground/.exec(output);
        if (address) resolve(address[0]);
      });
    }
    exited.then(() => reject(new Error(`The server ended before it printed its address:\n${output}`)), reject);
  });

  async function stop() {
    server.kill("SIGTERM");
    await exited;
    await Promise.all([dataDir, outDir].map((folder) => rm(folder, { recursive: true, force: true })));
  }

  return { playgroundUrl, stop };
}
