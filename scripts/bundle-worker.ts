import { rm } from "node:fs/promises";
import { builtinModules } from "node:module";
import { type BuildOptions, build } from "esbuild";
import { embedKnowledge } from "./embed-knowledge.ts";
import { shakeZod } from "./shake-zod.ts";
import { SURVEYED_PACKAGES, trimAiSdk } from "./trim/ai-sdk.ts";
import { minifyAgain } from "./trim/minify.ts";
import { trimNeon } from "./trim/neon.ts";
import { trimSql } from "./trim/sql.ts";
import { survey } from "./trim/survey.ts";
import { trimUpstash } from "./trim/upstash.ts";
import { discordCardsOnly, oneCopyOfHelpers, providersNamedIn } from "./worker-plugins.ts";

/** Bundles a Worker as `worker.js` and its chunks. Wrangler's own bundler takes no plugins, and triples the size. */
export async function bundleWorker(entry: string, outdir: string, configuration: string) {
  await rm(outdir, { recursive: true, force: true });
  const options = {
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
    define: { "process.env.NODE_ENV": '"production"' },
    // For packages that `require` a module of Node's.
    banner: { js: "const require=(name)=>process.getBuiltinModule(name);" },
    plugins: [embedKnowledge, shakeZod, providersNamedIn(configuration), oneCopyOfHelpers, discordCardsOnly],
    logLevel: "warning",
  } satisfies BuildOptions;
  const uses = await survey(options, ["@upstash/redis", ...SURVEYED_PACKAGES]);
  const plugins = [trimAiSdk(uses), trimNeon, trimSql, trimUpstash(uses), ...options.plugins];
  const result = await build({ ...options, plugins });
  return { ...result, metafile: await minifyAgain(result.metafile, options.target) };
}
