// Compiles the published package into build/. It is plain JavaScript because npm runs it on whatever Node
// installs the package from git, and after every install in a clone.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { ensureNode } from "./launch/node.js";
import { reportFailure } from "./launch/run.js";

const COMPILER = "node_modules/typescript/bin/tsc";
const PROJECT = "tsconfig.package.json";

/** The pages' builder is TypeScript, which an old Node cannot run. Like its source, its bundle lies one folder deep. */
async function buildPages() {
  const outfile = "build/build-web.js";
  const { build } = await import("esbuild");
  await build({ entryPoints: ["scripts/build-web.ts"], outfile, bundle: true, packages: "external", format: "esm" });
  const { buildWeb } = await import(`../${outfile}`);
  await buildWeb("build/lib/hosts/node/pages", { precompress: true });
  for (const file of [outfile, "build/scripts/build-web.js", "build/scripts/build-web.d.ts"]) rmSync(file);
}

/** npm installs nothing before it packs, so a fresh clone has no compiler yet. */
async function installTools() {
  const { ensureDependencies } = await import("./launch/dependencies.js");
  await ensureNode();
  // `npm pack --dry-run` would pass its flag on to the installation.
  process.env.npm_config_dry_run = "false";
  await ensureDependencies();
}

async function buildPackage() {
  if (["pack", "publish"].includes(process.env.npm_command ?? "")) await installTools();
  // An install without dev dependencies serves a built server, and needs no package.
  if (!existsSync(COMPILER)) return;
  rmSync("build", { recursive: true, force: true });
  execFileSync(process.execPath, [COMPILER, "--project", PROJECT], { stdio: "inherit" });
  cpSync("lib/store/migrations", "build/lib/store/migrations", { recursive: true });
  await buildPages();
}

// An installed package is built already.
if (existsSync(PROJECT)) await buildPackage().catch(reportFailure);
