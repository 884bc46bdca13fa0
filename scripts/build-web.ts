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
  const { metafile } = await build({
    entryPoints: [...entryPoints(), { in: join(WEB, "icon.svg"), out: "icon" }],
    outdir,
    bundle: true,
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    minify: true,
    metafile: true,
    format: "esm",
    target: "es2024",
    loader: { ".svg": "copy" },
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "warning",
  });
  for (const path of precompress ? Object.keys(metafile.outputs) : []) {
    await writeFile(`${path}.gz`, gzipSync(await readFile(path)));
  }
  return metafile;
}
