import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { withLock } from "./lock.js";
import { Failure, run } from "./run.js";

const WINDOWS = process.platform === "win32";

/** @param {string} version */
export function isSupported(version) {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  // Early releases of 23 cannot run TypeScript files.
  return major >= 24 || (major === 23 && minor >= 6) || (major === 22 && minor >= 19);
}

function cacheFolder() {
  const configured = WINDOWS ? process.env.LOCALAPPDATA : process.env.XDG_CACHE_HOME;
  return path.resolve(configured || path.join(homedir(), ".cache"), "threadline");
}

/** @returns {Promise<string>} The path of a Node that can run the project: this one, or one from conda-forge. */
async function findNode() {
  const { node: version } = process.versions;
  if (isSupported(version)) return process.execPath;

  const prefix = path.join(cacheFolder(), `node-24-${process.arch}`);
  const node = path.join(prefix, WINDOWS ? "node.exe" : "bin/node");
  // Written last, so that an interrupted installation is never taken for a whole one.
  const seal = path.join(prefix, ".complete");
  const installed = () => existsSync(seal) && existsSync(node);
  if (installed()) return node;

  if (spawnSync("micromamba", ["--version"]).status !== 0) {
    throw new Failure(`Threadline needs a newer Node than ${version}: install Node 24 from https://nodejs.org.`);
  }
  await withLock(`${prefix}.lock`, async () => {
    if (installed()) return;
    console.error(`Node ${version} is too old for Threadline. Installing Node 24 from conda-forge into ${prefix}.`);
    rmSync(prefix, { recursive: true, force: true });
    const source = ["--override-channels", "--channel", "conda-forge", "nodejs=24"];
    await run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...source], { stdio: ["ignore", 2, 2] });
    writeFileSync(seal, "");
  });
  return node;
}

/** Finds that Node, and makes `node` and `npm` mean it in every process below this one. */
export async function ensureNode() {
  const node = await findNode();
  process.env.PATH = [path.dirname(node), process.env.PATH].filter(Boolean).join(path.delimiter);
  return node;
}
