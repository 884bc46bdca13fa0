import { readFile } from "node:fs/promises";
import type { Plugin } from "esbuild";

export const AI_SDK_FILES = /node_modules[\\/](ai|@ai-sdk[\\/][\w-]+)[\\/]dist[\\/].*\.js$/;

export const withZodAsNamespace = (source: string) =>
  source.replace(/^import \{ z \} from ("zod(?:\/v4)?");/m, "import * as z from $1;");

/** The AI SDK imports Zod as one object, which keeps all of it in a bundle, with every translation of its messages. */
export const shakeZod: Plugin = {
  name: "shake-zod",
  setup(bundler) {
    bundler.onLoad({ filter: AI_SDK_FILES }, async ({ path }) => ({
      contents: withZodAsNamespace(await readFile(path, "utf8")),
    }));
    // A package that this misses still gets English alone.
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};
