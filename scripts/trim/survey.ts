import { type BuildOptions, build } from "esbuild";

/** In minified code: `.name`, `name:` as in destructuring, and `"name"`. */
const PROPERTY = /(?<=\.)\w+|\b\w+(?=[:"'`])/g;

export type Survey = Awaited<ReturnType<typeof survey>>;

/** Builds a Worker once without the given packages, to learn what the rest, a bot's own code included, asks of them. */
export async function survey(options: BuildOptions, packages: string[]) {
  const { outputFiles, metafile } = await build({
    ...options,
    external: [...(options.external ?? []), ...packages],
    write: false,
    metafile: true,
    sourcemap: false,
  });
  const names = new Set(outputFiles.flatMap(({ text }) => text.match(PROPERTY) ?? []));
  return {
    isNamed: (property: string) => names.has(property),
    hasFile: (pattern: RegExp) => Object.keys(metafile.inputs).some((file) => pattern.test(file)),
    isImportedOnlyBy: (name: string, importers: RegExp) =>
      Object.entries(metafile.inputs).every(
        ([file, { imports }]) => importers.test(file) || imports.every(({ path }) => path !== name),
      ),
  };
}
