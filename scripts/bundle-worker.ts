import { rm } from "node:fs/promises";
import { builtinModules } from "node:module";
import { build } from "esbuild";
import { builtSchema } from "../lib/store/sql/index.ts";
import { embedKnowledge } from "./embed-knowledge.ts";
import { ownFile } from "./own-files.ts";

/** Bundles a Worker as `worker.js` and its chunks. Wrangler's own bundler makes one file, all of which loads at the start. */
export async function bundleWorker(entry: string, outdir: string) {
  await rm(outdir, { recursive: true, force: true });
  return build({
    entryPoints: { worker: entry },
    outdir,
    bundle: true,
    // workerd compiles a chunk only when it is imported, so a provider that is not in use costs nothing at start.
    splitting: true,
    chunkNames: "[hash]",
    minify: true,
    sourcemap: true,
    metafile: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser", "module"],
    external: ["cloudflare:*", "node:*", ...builtinModules],
    alias: { "discord.js": ownFile("lib/hosts/cloudflare/no-discord-js.ts") },
    define: { "process.env.NODE_ENV": '"production"', ...(await builtSchema()) },
    // For packages that `require` a module of Node's.
    banner: { js: "const require=(name)=>process.getBuiltinModule(name);" },
    plugins: [embedKnowledge],
    logLevel: "warning",
  });
}
