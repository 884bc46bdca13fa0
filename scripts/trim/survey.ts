import { readFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { type BuildOptions, build } from "esbuild";

const ROOT = join(import.meta.dirname, "../..");

export type Survey = Awaited<ReturnType<typeof survey>>;

/** Builds once without the given packages, to learn what the rest, a bot's own code included, asks of them. */
export async function survey(options: BuildOptions, packages: string[]) {
  const external = [...(options.external ?? []), ...packages];
  const { metafile } = await build({ ...options, external, write: false, metafile: true, sourcemap: false });
  const files = await Promise.all(
    Object.entries(metafile.inputs).map(async ([path, { imports }]) => ({
      path,
      imports: imports.map((each) => each.path),
      /** Threadline's, as against a bot's or another package's. */
      isOurs: /^(lib|adapters)[\\/]/.test(relative(ROOT, resolve(path))),
      // What a plugin makes up has no file.
      text: await readFile(path, "utf8").catch(() => ""),
    })),
  );
  return {
    files,
    isOursAlone: (name: string) =>
      files.every(({ isOurs, imports }) => isOurs || !imports.some((path) => `${path}/`.startsWith(`${name}/`))),
  };
}
