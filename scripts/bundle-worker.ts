import { rm } from "node:fs/promises";
import { builtinModules } from "node:module";
import { type BuildOptions, build } from "esbuild";
import { embedKnowledge } from "./embed-knowledge.ts";
import { shakeZod } from "./shake-zod.ts";
import { withoutVercelIdentity } from "./trim/ai-sdk.ts";
import { trimmed } from "./trim/index.ts";
import { minifyAgain } from "./trim/minify.ts";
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
    plugins: [
      embedKnowledge,
      shakeZod,
      providersNamedIn(configuration),
      oneCopyOfHelpers,
      discordCardsOnly,
      withoutVercelIdentity,
    ],
    logLevel: "warning",
  } satisfies BuildOptions;
  const result = await build(await trimmed(options));
  return { ...result, metafile: await minifyAgain(result.metafile, options.target) };
}
