import { readFile, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import remapping from "@jridgewell/remapping";
import { minify } from "oxc-minify";

/** Minifies esbuild's output once more, in place. Oxc reuses names in a way that gzips a twentieth smaller. */
export async function minifyAgain(path: string, target: string): Promise<void> {
  const [source, sourceMap] = await Promise.all([readFile(path, "utf8"), readFile(`${path}.map`, "utf8")]);
  const { code, map, errors } = await minify(path, source, { module: true, sourcemap: true, compress: { target } });
  if (errors[0] || !map) throw new Error(`${path} could not be minified: ${errors[0]?.message}`);
  await Promise.all([
    writeFile(path, `${code}\n//# sourceMappingURL=${basename(path)}.map`),
    writeFile(`${path}.map`, remapping([JSON.stringify(map), sourceMap], () => null).toString()),
  ]);
}
