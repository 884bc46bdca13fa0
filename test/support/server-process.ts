import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

export const LOOPBACK_ONLY = ["--import", pathToFileURL(resolve("testing/loopback-only.ts")).href];

export const run = promisify(execFile);

export const scratchFolder = () => mkdtemp(join(tmpdir(), "threadline-"));

/** Runs a server's script in `cwd`, which should be a scratch folder so that no `.env` of a developer is read. */
export function spawnServer(script, env, cwd) {
  const child = spawn(process.execPath, [...LOOPBACK_ONLY, script].flat(), {
    cwd,
    env: { HOST: "127.0.0.1", PORT: "0", ...env },
  });
  let output = "";
  const exited = once(child, "close").then(([code]) => code);
  const ready = new Promise((resolve, reject) => {
    const collect = (chunk) => {
      output += chunk;
      const port = /"port":(\d+)/.exec(output)?.[1];
      if (port) resolve(`http://127.0.0.1:${port}`);
    };
    child.stdout.on("data", collect);
    child.stderr.on("data", collect);
    exited.then(() => reject(new Error(`The server ended:\n${output}`)));
  });
  ready.catch(() => {});
  return {
    ready,
    exited,
    output: () => output,
    signal(name) {
      child.kill(name);
      return exited;
    },
  };
}
