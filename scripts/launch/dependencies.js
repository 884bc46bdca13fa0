import { existsSync, readFileSync } from "node:fs";
import { withLock } from "./lock.js";
import { run } from "./run.js";

/** @typedef {{ version?: string, integrity?: string, optional?: boolean }} Entry */

/** @type {(file: string) => Record<string, Entry>} */
const readPackages = (file) => JSON.parse(readFileSync(file, "utf8")).packages;

/** npm writes this record at the end of every installation, whoever started it; an interrupted one leaves none. */
function readInstalled() {
  try {
    return readPackages("node_modules/.package-lock.json");
  } catch {
    return undefined;
  }
}

/** Compares contents, because modification times change with every checkout or copy. */
function matchesLockfile() {
  const installed = readInstalled();
  if (!installed) return false;
  return Object.entries(readPackages("package-lock.json")).every(([folder, wanted]) => {
    if (folder === "") return true;
    const found = installed[folder];
    if (!found || !existsSync(folder)) return Boolean(wanted.optional);
    return found.version === wanted.version && (!wanted.integrity || found.integrity === wanted.integrity);
  });
}

export async function ensureDependencies() {
  if (matchesLockfile()) return;
  // The lock cannot live in node_modules, which `npm ci` empties.
  await withLock(".threadline/install.lock", async () => {
    if (matchesLockfile()) return;
    console.error("Installing dependencies with npm ci.");
    const args = ["ci", "--no-audit", "--no-fund", "--include=dev"];
    // On Windows npm is a batch file, which only a shell can start.
    const shell = process.platform === "win32";
    await run(shell ? `npm ${args.join(" ")}` : "npm", shell ? [] : args, { shell, stdio: ["ignore", 2, 2] });
  });
}
