import type { Plugin } from "esbuild";
import { found, loadTrimmed, shakeable } from "./source.ts";

/** The package is one minified file, in which each function and class is given its name back by such a call. */
const NAMING = /^[\w$]+\(\s*[\w$]+,\s*"[^"]+"\s*\);?$/;
/** Workers have a Buffer of their own. */
const BUFFER_FALLBACK = /(?<=\?\s*globalThis\.\s*Buffer\s*:)\s*[\w$]+\(\s*\)\.\s*Buffer/;
const TYPES_THROUGH_PG = /(?<=var\s+export_types\s*=)\s*[\w$]+\.\s*types/;
const TYPES_INSIDE_PG = /this\.\s*types\s*=\s*([\w$]+\(\s*\))/;

function trim(source: string): string {
  found(BUFFER_FALLBACK.exec(source), "its fallback for Buffer");
  found(TYPES_THROUGH_PG.exec(source), "its export of types");
  const types = found(TYPES_INSIDE_PG.exec(source)?.[1], "pg's own types");
  return shakeable(
    source.replace(BUFFER_FALLBACK, "undefined").replace(TYPES_THROUGH_PG, () => types),
    NAMING,
  );
}

/** Leaves out Neon's copy of `pg` and its WebSocket client, unless something imports `Pool` or `Client`. */
export const trimNeon: Plugin = {
  name: "trim-neon",
  setup(bundler) {
    bundler.onLoad({ filter: /@neondatabase[\\/]serverless[\\/]index\.mjs$/ }, ({ path }) => loadTrimmed(path, trim));
  },
};
