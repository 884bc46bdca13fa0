import { writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { ConfigError } from "../lib/contract/errors.ts";
import { builtSchema } from "../lib/store/sql/index.ts";
import { embedKnowledge } from "./embed-knowledge.ts";
import { findConfig, ownFile } from "./own-files.ts";

export const ownImport = (path: string): string => JSON.stringify(ownFile(path));

/** An entry that the project need not hold itself. `write` gets the quoted path of its configuration. */
export function writtenEntry(entryNames: string, write: (config: string) => string): BuildOptions {
  const config = findConfig();
  if (!config) throw new ConfigError(`There is no bot.config.ts in ${process.cwd()}.`);
  return { entryNames, stdin: { contents: write(JSON.stringify(config)), resolveDir: process.cwd() } };
}

/** An import from outside would move to the top of the bundle and load at every start. A `require` stays where it is. */
const requiredOnUse = (packages: string[] = []): Plugin => ({
  name: "required-on-use",
  setup(bundler) {
    const namespace = "required";
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === "import-statement" && (isBuiltin(path) || packages.includes(path)) ? { path, namespace } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
});

/** Large, and needed only for some files. They stay in node_modules, so that they cost a start nothing. */
const FILE_READERS = ["jschardet", "iconv-lite", "officeparser", "unpdf", "sharp", "heic-decode"];

const bundleConverter = (outdir: string) =>
  build({
    outdir,
    entryPoints: [ownFile("lib/files/convert/file-converter.ts")],
    platform: "node",
    format: "esm",
    bundle: true,
    splitting: true,
    chunkNames: "file-converter-[hash]",
    external: FILE_READERS,
  });

/** Bundles the bot for a host that runs Node. */
export async function bundleServer(outdir: string, options: BuildOptions): Promise<void> {
  await bundleConverter(outdir);
  await build({
    outdir,
    platform: "node",
    target: "node22",
    format: "esm",
    bundle: true,
    minify: true,
    sourcemap: true,
    legalComments: "linked",
    // One file, as Node loads a hundred chunks slowly. What is imported dynamically is still evaluated only then.
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
    define: await builtSchema(),
    plugins: [requiredOnUse(options.external), embedKnowledge],
    logLevel: "warning",
    ...options,
    external: [...FILE_READERS, ...(options.external ?? [])],
  }).catch((error) => {
    // esbuild has printed its errors already, with the lines that caused them.
    throw error.errors ? new ConfigError("The build failed.") : error;
  });
  // The project around it may be CommonJS.
  await writeFile(join(outdir, "package.json"), '{ "type": "module" }\n');
}
