import { readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import remapping from "@jridgewell/remapping";
import type { Metafile } from "esbuild";
import { minify } from "oxc-minify";

/** The end of a quoted path to a chunk, which esbuild names by a hash. */
const CHUNK = /[A-Z0-9]{8}\.js(?:\.map)?"/g;

/**
 * Minifies esbuild's output once more, as Oxc reuses names in a way that gzips a twentieth smaller.
 * The chunks are numbered too, since a hundred of them import each other and a hash does not compress.
 */
export async function minifyAgain(metafile: Metafile, target: string): Promise<Metafile> {
  const scripts = Object.keys(metafile.outputs).filter((path) => path.endsWith(".js"));
  const numbers = new Map(scripts.map((path, n) => [basename(path, ".js"), String(n)]));
  const numbered = (name: string) => name.replace(/[A-Z0-9]{8}(?=\.js)/, (hash) => numbers.get(hash) ?? hash);

  async function rewrite(path: string) {
    const [source, sourceMap] = await Promise.all([readFile(path, "utf8"), readFile(`${path}.map`, "utf8")]);
    // The padding keeps the columns of esbuild's source map right.
    const renamed = source.replace(CHUNK, (name) => numbered(name).padEnd(name.length));
    const { code, map, errors } = await minify(path, renamed, { module: true, sourcemap: true, compress: { target } });
    if (errors[0] || !map) throw new Error(`${path} could not be minified: ${errors[0]?.message}`);
    await Promise.all([rm(path), rm(`${path}.map`)]);
    const file = numbered(path);
    await writeFile(file, `${code}\n//# sourceMappingURL=${basename(file)}.map`);
    await writeFile(`${file}.map`, remapping([JSON.stringify(map), sourceMap], () => null).toString());
  }

  await Promise.all(scripts.map(rewrite));
  return JSON.parse(JSON.stringify(metafile).replace(CHUNK, numbered));
}
