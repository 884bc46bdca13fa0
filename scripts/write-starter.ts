import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const USE_CACHE = 'process.getBuiltinModule("node:module").enableCompileCache(import.meta.dirname + "/cache");';

/** A missing export fails the link, which comes after compiling and before anything runs. */
const COMPILE_ONLY = `${USE_CACHE}
  await import('data:text/javascript,import { nothing } from "' + import.meta.resolve("./main.js") + '"').catch(() => {});`;

/**
 * Writes `server.js`, which runs `main.js` from code that V8 has compiled here. Under another Node or at another path,
 * it is compiled again.
 */
export async function writeStarter(outdir: string): Promise<void> {
  const starter = join(outdir, "server.js");
  await writeFile(starter, COMPILE_ONLY);
  await promisify(execFile)(process.execPath, [starter]);
  await writeFile(starter, `${USE_CACHE}\nawait import("./main.js");\n`);
}
