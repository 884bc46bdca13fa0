import { execFile } from "node:child_process";
import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { BuildOptions } from "esbuild";
import { bundleServer } from "./bundle-server.ts";
import { ownFile } from "./own-files.ts";
import { placePages } from "./place-pages.ts";

const USE_CACHE = 'process.getBuiltinModule("node:module").enableCompileCache(import.meta.dirname + "/cache");';

/** A missing export fails the link, which comes after compiling and before anything runs. */
const COMPILE_ONLY = `${USE_CACHE}
  await import('data:text/javascript,import { nothing } from "' + import.meta.resolve("./main.js") + '"').catch(() => {});`;

/**
 * Writes `server.js`, which runs `main.js` from code that V8 has compiled here. Under another Node or at another path,
 * it is compiled again.
 */
async function writeStarter(outdir: string): Promise<void> {
  const starter = join(outdir, "server.js");
  await writeFile(starter, COMPILE_ONLY);
  await promisify(execFile)(process.execPath, [starter]);
  await writeFile(starter, `${USE_CACHE}\nawait import("./main.js");\n`);
}

/** Builds a Node server with its migrations and pages. The entry must be called `main`. */
export async function buildServer(outdir: string, entry: BuildOptions): Promise<void> {
  // These load files of their own at run time, or are large and rarely needed.
  const external = ["@electric-sql/pglite", "js-redis-server", "@chat-adapter/discord", "pg", "@redis/client"];
  await Promise.all([
    bundleServer(outdir, { external, ...entry }),
    cp(ownFile("lib/store/migrations"), `${outdir}/migrations`, { recursive: true }),
    placePages(`${outdir}/pages`, { precompress: true }),
  ]);
  await writeStarter(outdir);
}
