import { basename, dirname, join } from "node:path";
import type { Plugin } from "esbuild";
import { functionSchema } from "../../lib/store/sql/index.ts";

const FOLDER = join(import.meta.dirname, "../../lib/store/sql");
const namespace = "function-schema";

/** Only a migration needs the database's functions. All else needs their schema's name, which is a hash of their text. */
export const trimSql: Plugin = {
  name: "trim-sql",
  setup(bundler) {
    bundler.onResolve({ filter: /sql\/index\.[jt]s$/ }, ({ path, resolveDir, importer }) =>
      dirname(join(resolveDir, path)) === FOLDER && !basename(importer).startsWith("migrate.")
        ? { path: "name", namespace }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, async () => ({
      contents: `export const functionSchema = async () => "${await functionSchema()}";`,
    }));
  },
};
