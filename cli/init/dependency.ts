import { constants, copyFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { OWN_ROOT, ownManifest } from "../../scripts/own-files.ts";
import { CommandError } from "../failure.ts";
import { withProgress } from "../terminal.ts";
import { npm } from "./npm.ts";

const TARBALL = /^(?:file:)?(?!\w{2,}:)(.*\.(?:tgz|tar\.gz))$/;

function readJsonFile(...path: string[]) {
  const file = join(...path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** How the package in `root` was asked for, by the project around it or by npx. A global install keeps no record. */
export function installedFrom(root: string): string | undefined {
  const holder = resolve(root, "../..");
  if (basename(resolve(root, "..")) !== "node_modules") return undefined;
  const { dependencies, devDependencies } = readJsonFile(holder, "package.json") ?? {};
  const asked: string | undefined = dependencies?.threadline ?? devDependencies?.threadline;
  if (!asked) return undefined;
  const path = TARBALL.exec(asked)?.[1];
  if (path) return existsSync(resolve(holder, path)) ? resolve(holder, path) : undefined;
  if (asked.startsWith("file:")) return undefined;
  // A branch moves on, and the project should start on the version that wrote it.
  const lock = readJsonFile(holder, "node_modules/.package-lock.json");
  const commit = /^git.*(#[\da-f]{40})$/.exec(lock?.packages?.["node_modules/threadline"]?.resolved ?? "")?.[1];
  return commit ? asked.replace(/#.*/, "") + commit : asked;
}

/** A tarball is kept in the project, as a host that builds it elsewhere has no other way to it. */
function vendor(tarball: string, folder: string): string {
  const path = `vendor/threadline-${ownManifest().version}.tgz`;
  mkdirSync(join(folder, "vendor"), { recursive: true });
  if (!existsSync(join(folder, path))) copyFileSync(tarball, join(folder, path), constants.COPYFILE_EXCL);
  return `file:${path}`;
}

/** The version of `threadline` for a new project's package.json. The registry does not have this package. */
export async function dependencyFor(folder: string, source = installedFrom(OWN_ROOT)): Promise<string> {
  const tarball = source && TARBALL.exec(source)?.[1];
  if (tarball && !statSync(tarball, { throwIfNoEntry: false })?.isFile()) {
    throw new CommandError(`There is no file ${tarball}.`, "usage");
  }
  if (source) return tarball ? vendor(tarball, folder) : source;
  const scratch = await mkdtemp(join(tmpdir(), "threadline-"));
  try {
    const packing = npm(OWN_ROOT, "pack --loglevel=error", { npm_config_pack_destination: scratch });
    await withProgress("Packing Threadline", packing);
    return vendor(join(scratch, `threadline-${ownManifest().version}.tgz`), folder);
  } finally {
    await rm(scratch, { recursive: true });
  }
}
