import { existsSync, readdirSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const WEB = fileURLToPath(new URL("../web", import.meta.url));

/** `web/NAME/main.tsx` and `main.css` become `NAME.js` and `NAME.css`. */
const entryPoints = () =>
  readdirSync(WEB)
    .flatMap((name) => ["main.tsx", "main.css"].map((file) => ({ in: join(WEB, name, file), out: name })))
    .filter((entry) => existsSync(entry.in));

/** Builds every page's files into one folder, which a host serves under `/threadline/`. */
export async function buildWeb(outdir: string, { precompress = false } = {}) {
  await rm(outdir, { recursive: true, force: true });
  const shared = { outdir, bundle: true, minify: true, metafile: true, target: "es2024", logLevel: "warning" } as const;
  // A classic script, as a module would need CORS to load on another site.
  const embed = await build({ ...shared, entryPoints: { embed: join(WEB, "embed/index.ts") }, format: "iife" });
  const { metafile } = await build({
    ...shared,
    entryPoints: [...entryPoints(), { in: join(WEB, "icon.svg"), out: "icon" }],
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    format: "esm",
    assetNames: "chunks/[name]-[hash]",
    // Every browser takes the first of a font's formats.
    loader: { ".svg": "copy", ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
    define: { "process.env.NODE_ENV": '"production"' },
  });
  for (const path of precompress ? Object.keys({ ...metafile.outputs, ...embed.metafile.outputs }) : []) {
    await writeFile(`${path}.gz`, gzipSync(await readFile(path)));
  }
  return metafile;
}
