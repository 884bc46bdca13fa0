import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { context, type Plugin } from "esbuild";
import { configBuild, describeErrors } from "../config.ts";

export type Compiled = { source: string } | { error: string };

const isFolder = (path: string) => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());

/** An editor's swap files are left out. */
function knowledgePaths(): string[] {
  const root = resolve("knowledge");
  const names = isFolder(root) ? readdirSync(root, { recursive: true, encoding: "utf8" }) : [];
  return [root, ...names.filter((name) => !/(^|[\\/])\./.test(name)).map((name) => join(root, name))];
}

/** Compiles the configuration now, and after each change to it, its imports, `knowledge/` or the variables' file. */
export async function watchConfig(envFile: string, onCompiled: (compiled: Compiled) => void) {
  const watcher: Plugin = {
    name: "watcher",
    setup(bundler) {
      bundler.onResolve({ filter: /^watched:$/ }, ({ path }) => ({ path, namespace: "watched" }));
      bundler.onLoad({ filter: /./, namespace: "watched" }, () => {
        const [root = "", ...paths] = knowledgePaths();
        return {
          contents: "",
          watchFiles: [resolve(envFile), ...paths.filter((path) => !isFolder(path))],
          watchDirs: [root, ...paths.filter(isFolder)],
        };
      });
      bundler.onEnd(({ errors, outputFiles }) =>
        onCompiled(errors.length ? { error: describeErrors(errors) } : { source: outputFiles?.[0]?.text ?? "" }),
      );
    },
  };
  const { stdin, ...options } = configBuild(watcher);
  // An empty module carries the paths that nothing imports.
  const bundler = await context({ ...options, stdin: { ...stdin, contents: `${stdin.contents} import "watched:";` } });
  await bundler.watch();
  return () => bundler.dispose();
}
