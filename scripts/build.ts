import { cp, rm } from "node:fs/promises";
import { build } from "esbuild";
import { buildWeb } from "./build-web.ts";
import { embedKnowledge } from "./embed-knowledge.ts";
import { shakeZod } from "./shake-zod.ts";

const outdir = process.argv[2] ?? "dist";

await rm(outdir, { recursive: true, force: true });
await Promise.all([
  build({
    entryPoints: { server: "api/_server.ts" },
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    sourcemap: true,
    format: "esm",
    platform: "node",
    target: "node22",
    // These load files of their own at run time, or are large and rarely needed.
    external: ["@electric-sql/pglite", "js-redis-server", "@chat-adapter/discord", "pg", "@redis/client"],
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
    plugins: [embedKnowledge, shakeZod],
    logLevel: "warning",
  }),
  cp("lib/store/migrations", `${outdir}/migrations`, { recursive: true }),
  buildWeb(`${outdir}/pages`, { precompress: true }),
]).catch((error) => {
  // esbuild has printed its errors already, with the lines that caused them.
  if (!error.errors) throw error;
  process.exit(1);
});
