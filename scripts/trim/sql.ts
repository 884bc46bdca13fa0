import { dirname, join } from "node:path";
import type { Plugin } from "esbuild";
import { functionSchema } from "../../lib/store/sql/index.ts";

const FOLDER = join(import.meta.dirname, "../../lib/store/sql");

/** A Worker never installs the database's functions. It needs only their schema's name, which is a hash of their text. */
export const trimSql: Plugin = {
  name: "trim-sql",
  setup(bundler) {
    bundler.onLoad({ filter: /sql[\\/]index\.[jt]s$/ }, async ({ path }) =>
      dirname(path) === FOLDER
        ? { contents: `export const functionSchema = async () => "${await functionSchema()}";` }
        : undefined,
    );
  },
};
