import { spawn } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../free-port.ts";
import type { Service } from "./service.ts";

const START_TIMEOUT_MS = 30_000;

interface Sandbox {
  cwd: string;
  uid?: number;
  gid?: number;
}

interface Daemon {
  program: string;
  /** The user and group to run as, if not the current ones. */
  owner?: number;
  prepare?(sandbox: Sandbox): Promise<unknown>;
  args(port: number): string[];
  /** Rejects until the server answers. */
  ping(port: number): Promise<unknown>;
  stopSignal: NodeJS.Signals;
}

export function findProgram(name: string, debianPackage: string, extraFolders: string[] = []): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...extraFolders];
  const found = folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
  if (found) return found;
  throw new Error(`The real-store tests need ${name} on PATH. On Debian, run: apt-get install ${debianPackage}`);
}

/** Starts a server on a free port in a temporary folder, and resolves once it answers. */
export async function startDaemon(daemon: Daemon): Promise<Service> {
  const { program, owner, stopSignal } = daemon;
  const sandbox = { cwd: mkdtempSync(join(tmpdir(), "threadline-store-")), uid: owner, gid: owner };
  const remove = () => {
    // `rmSync` gives up silently when a server that is still exiting deletes one of the files first.
    for (let pass = 0; pass < 3; pass++) rmSync(sandbox.cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    if (owner !== undefined) chownSync(sandbox.cwd, owner, owner);
    await daemon.prepare?.(sandbox);
  } catch (error) {
    remove();
    throw error;
  }

  const port = await freePort();
  const child = spawn(program, daemon.args(port), { ...sandbox, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  const record = (text: unknown) => {
    log = `${log}${text}`.slice(-4000);
  };
  child.on("error", record);
  for (const stream of [child.stdout, child.stderr]) stream.on("data", record);
  const closed = new Promise((resolve) => child.on("close", resolve));

  // Vitest skips the teardown when it is interrupted.
  const abandon = () => {
    child.kill(stopSignal);
    remove();
  };
  process.once("exit", abandon);
  const stop = async () => {
    process.off("exit", abandon);
    child.kill(stopSignal);
    await closed;
    remove();
  };

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    try {
      await daemon.ping(port);
      return { port, stop };
    } catch {
      await sleep(50);
    }
  }
  await stop();
  throw new Error(`${program} did not start:\n${log}`);
}
